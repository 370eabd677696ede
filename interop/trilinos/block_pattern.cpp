#include <breccia/interop/trilinos/block_pattern.hpp>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace breccia::trilinos {

namespace {

using Lists = std::vector<std::vector<int>>;  // one for each rank

void check_room(const Communicator& communicator, std::size_t entries) {
  const double most = communicator.max(double(entries));
  if (most > std::numeric_limits<int>::max())
    fail("a rank needs room for ", std::int64_t(most), " entries, but the limit is 2^31 - 1");
}

/// The rows that belong to other ranks, each as its place, its length and its columns' places.
Lists pack_foreign_rows(const PlacedGraph& graph, int rank, int ranks) {
  Lists lists(ranks);
  for (std::size_t i = 0; i < graph.rows.size(); ++i) {
    if (graph.rows[i].rank == rank) continue;
    std::vector<int>& list = lists[graph.rows[i].rank];
    list.insert(list.end(), {graph.rows[i].row, graph.offsets[i + 1] - graph.offsets[i]});
    for (int k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k)
      list.insert(list.end(), {graph.columns[graph.entries[k]].rank, graph.columns[graph.entries[k]].row});
  }
  return lists;
}

void append_rows(const std::vector<int>& list, int rank, PlacedGraph& graph) {
  for (auto next = list.begin(); next != list.end();) {
    graph.rows.push_back({rank, *next++});
    for (int length = *next++; length > 0; --length, next += 2) {
      graph.entries.push_back(int(graph.columns.size()));
      graph.columns.push_back({next[0], next[1]});
    }
    graph.offsets.push_back(int(graph.entries.size()));
  }
}

/// The graph's rows that belong to this rank, grouped by block row, and where each group starts.
std::pair<std::vector<int>, std::vector<int>> by_block_row(const PlacedGraph& graph, int rank, int block_rows) {
  std::vector<int> starts(block_rows + 1);
  for (const Owner& row : graph.rows)
    if (row.rank == rank) ++starts[row.row / graph.ids_per_block + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts, order(starts.back());
  for (int i = 0; i < int(graph.rows.size()); ++i)
    if (graph.rows[i].rank == rank) order[next[graph.rows[i].row / graph.ids_per_block]++] = i;
  return {std::move(order), std::move(starts)};
}

/// Fills in the pattern's blocks and ghosts, and the places of the entries in this rank's rows.
void find_blocks(const PlacedGraph& graph, int rank, int block_rows, BlockPattern& pattern) {
  std::vector<int> latest(block_rows, -1);  // the last block made in each column
  std::unordered_map<std::int64_t, int> ghost_columns;
  const auto local_column = [&](int owner, int block) {
    if (owner == rank) return block;
    const auto [ghost, added] = ghost_columns.try_emplace(std::int64_t(owner) << 32 | block, int(latest.size()));
    if (added) {
      pattern.ghosts.push_back({owner, block});
      latest.push_back(-1);
    }
    return ghost->second;
  };
  const auto block_in_this_row = [&](int column) {
    if (latest[column] < pattern.offsets.back()) {
      latest[column] = int(pattern.columns.size());
      pattern.columns.push_back(column);
    }
    return std::int64_t(latest[column]);
  };

  const int ids = graph.ids_per_block;
  const auto [order, starts] = by_block_row(graph, rank, block_rows);
  pattern.places.resize(graph.entries.size());
  for (int block_row = 0; block_row < block_rows; ++block_row) {
    for (int member = starts[block_row]; member < starts[block_row + 1]; ++member) {
      const int i = order[member], within = graph.rows[i].row % ids;
      for (int k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) {
        const Owner column = graph.columns[graph.entries[k]];
        const std::int64_t block = block_in_this_row(local_column(column.rank, column.row / ids));
        pattern.places[k] = {rank, int((block * ids + within) * ids + column.row % ids)};
      }
    }
    block_in_this_row(block_row);
    pattern.offsets.push_back(int(pattern.columns.size()));
  }
}

}  // namespace

// Each row goes to its owner, which finds the places of its entries and answers with those.
BlockPattern::BlockPattern(const Communicator& communicator, int block_rows, PlacedGraph graph) {
  const int rank = communicator.rank(), ranks = communicator.size(), area = graph.ids_per_block * graph.ids_per_block;
  const std::size_t given_rows = graph.rows.size(), given_entries = graph.entries.size();
  check_room(communicator, std::size_t(block_rows) * area);

  Lists lists = pack_foreign_rows(graph, rank, ranks);
  const auto pairs = [](std::size_t sum, const std::vector<int>& list) { return sum + list.size() / 2; };
  const std::size_t sent = std::accumulate(lists.begin(), lists.end(), std::size_t(0), pairs);
  lists = communicator.all_to_all(std::move(lists));
  check_room(communicator, std::accumulate(lists.begin(), lists.end(), given_entries + block_rows, pairs));

  std::vector<std::size_t> starts{given_entries};  // of each rank's entries
  communicator.together([&] {
    for (const std::vector<int>& list : lists) {
      append_rows(list, rank, graph);
      starts.push_back(graph.entries.size());
    }
    find_blocks(graph, rank, block_rows, *this);
  });
  check_room(communicator, columns.size() * area + sent);

  for (int source = 0; source < ranks; ++source) {
    lists[source].clear();
    for (std::size_t k = starts[source]; k < starts[source + 1]; ++k) lists[source].push_back(places[k].row);
  }
  lists = communicator.all_to_all(std::move(lists));
  places.resize(given_entries);
  std::vector<int> taken(ranks);
  for (std::size_t i = 0; i < given_rows; ++i) {
    const int owner = graph.rows[i].rank;
    if (owner == rank) continue;
    for (int k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) places[k] = {owner, lists[owner][taken[owner]++]};
  }
}

}  // namespace breccia::trilinos
