#include <breccia/interop/trilinos/block_pattern.hpp>
#include <limits>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace breccia::trilinos {

namespace {

/// An entry in one of this rank's rows.
struct Entry {
  int row;
  Owner column;
};

/// Calls `visit(row, column)` for each entry, in order.
template <class Visit>
void for_each_entry(const PlacedGraph& graph, const Visit& visit) {
  for (std::size_t i = 0; i < graph.rows.size(); ++i)
    for (int k = graph.offsets[i]; k < graph.offsets[i + 1]; ++k) visit(graph.rows[i], graph.columns[graph.entries[k]]);
}

/// The indices of the entries, grouped by block row, and where each group starts.
std::pair<std::vector<int>, std::vector<int>> by_block_row(const std::vector<Entry>& entries, int block_rows, int ids) {
  std::vector<int> starts(block_rows + 1), order(entries.size());
  for (const Entry& entry : entries) ++starts[entry.row / ids + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  for (std::size_t e = 0; e < entries.size(); ++e) order[next[entries[e].row / ids]++] = int(e);
  return {std::move(order), std::move(starts)};
}

/// Fills in the pattern's blocks and ghosts, and returns each entry's place.
std::vector<int> find_blocks(const std::vector<Entry>& entries, int rank, int block_rows, int ids,
                             BlockPattern& pattern) {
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

  const auto [order, starts] = by_block_row(entries, block_rows, ids);
  std::vector<int> places(entries.size());
  for (int i = 0; i < block_rows; ++i) {
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      const auto [row, column] = entries[order[k]];
      const std::int64_t block = block_in_this_row(local_column(column.rank, column.row / ids));
      places[order[k]] = int((block * ids + row % ids) * ids + column.row % ids);
    }
    block_in_this_row(i);
    pattern.offsets.push_back(int(pattern.columns.size()));
  }
  return places;
}

void check_count(const Communicator& communicator, std::size_t count) {
  const double most = communicator.max(double(count));
  if (most > std::numeric_limits<int>::max())
    fail("a rank needs room for ", std::int64_t(most), " entries, but the limit is 2^31 - 1");
}

}  // namespace

BlockPattern::BlockPattern(const Communicator& communicator, int block_rows, const PlacedGraph& graph) {
  const int rank = communicator.rank(), ranks = communicator.size(), ids = graph.ids_per_block;

  // Each entry goes to the owner of its row, which finds its place and answers with that.
  std::vector<Entry> entries;
  entries.reserve(graph.entries.size());
  std::vector<std::vector<int>> lists(ranks);
  for_each_entry(graph, [&](Owner row, Owner column) {
    if (row.rank == rank) return entries.push_back({row.row, column});
    lists[row.rank].insert(lists[row.rank].end(), {row.row, column.rank, column.row});
  });
  const std::size_t own_entries = entries.size(), sent = graph.entries.size() - own_entries;
  lists = communicator.all_to_all(std::move(lists));
  for (const std::vector<int>& list : lists)
    for (std::size_t k = 0; k < list.size(); k += 3) entries.push_back({list[k], {list[k + 1], list[k + 2]}});

  check_count(communicator, entries.size() + block_rows);
  const std::vector<int> found = find_blocks(entries, rank, block_rows, ids, *this);
  check_count(communicator, columns.size() * ids * ids + sent);

  auto answer = found.begin() + own_entries;
  for (std::vector<int>& list : lists) {
    list.assign(answer, answer + list.size() / 3);
    answer += list.size();
  }
  lists = communicator.all_to_all(std::move(lists));
  std::vector<int> taken(ranks);
  places.reserve(graph.entries.size());
  for_each_entry(graph, [&](Owner row, Owner /*column*/) {
    places.push_back({row.rank, (row.rank == rank ? found : lists[row.rank])[taken[row.rank]++]});
  });
}

}  // namespace breccia::trilinos
