#include <metis.h>

#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/mpi/partition.hpp>
#include <cmath>
#include <limits>
#include <new>
#include <numeric>

namespace breccia {

namespace {

constexpr int least_part_rows = 16;
// The weight of a coupling that is all of its row, and of a step along a well, where the weakest has 1.
constexpr double strongest = 200;
constexpr double well_strength = 20;

struct Edge {
  idx_t to;
  float strength;
};

/// Each block's share of its row: the mean of its entries' shares of their own sums, which no
/// choice of units changes.
std::vector<float> strengths(const HostMatrix& a) {
  const std::size_t area = std::size_t(a.block_size) * a.block_size;
  std::vector<float> shares(a.columns.size());
  for (int i = 0; i < a.block_rows(); ++i)
    for (std::size_t e = 0; e < area; ++e) {
      double sum = 0;
      for (int k = a.row_offsets[i]; k < a.row_offsets[i + 1]; ++k) sum += std::abs(a.values[k * area + e]);
      for (int k = a.row_offsets[i]; k < a.row_offsets[i + 1] && sum > 0 && std::isfinite(sum); ++k)
        shares[k] += float(std::abs(a.values[k * area + e]) / sum / double(area));
    }
  return shares;
}

/// METIS's symmetric graph, without loops or repeated edges.
struct Graph {
  std::vector<idx_t> offsets{0}, neighbours, weights;

  Graph(const HostMatrix& a, const std::vector<Well>& wells) {
    const std::vector<float> shares = strengths(a);
    const auto for_each_edge = [&](const auto& visit) {
      const auto both_ways = [&](int i, int j, float strength) {
        if (i == j) return;
        visit(i, Edge{j, strength});
        visit(j, Edge{i, strength});
      };
      for (int i = 0; i < a.block_rows(); ++i)
        for (int k = a.row_offsets[i]; k < a.row_offsets[i + 1]; ++k) both_ways(i, a.columns[k], shares[k]);
      for (const Well& well : wells)
        for (std::size_t p = 1; p < well.cells.size(); ++p) both_ways(well.cells[p - 1], well.cells[p], well_strength);
    };
    std::vector<std::size_t> starts(a.block_rows() + 1);
    double total = 0;
    for_each_edge([&](int i, Edge edge) { ++starts[i + 1], total += edge.strength; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const double room = double(std::numeric_limits<idx_t>::max()) / 2 - double(starts.back());
    if (room < 0)
      fail("the matrix has ", a.columns.size(), " blocks, too many for this METIS's ", IDXTYPEWIDTH, " bits");
    const double unit = std::min(strongest, room / std::max(total, 1.0));

    std::vector<Edge> edges(starts.back());
    std::vector<std::size_t> next = starts;
    for_each_edge([&](int i, Edge edge) { edges[next[i]++] = edge; });
    for (int i = 0; i < a.block_rows(); ++i) {
      std::sort(edges.data() + starts[i], edges.data() + starts[i + 1], [](Edge e, Edge f) { return e.to < f.to; });
      for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) {
        if (k == starts[i] || edges[k].to != edges[k - 1].to) {
          neighbours.push_back(edges[k].to);
          weights.push_back(1);
        }
        weights.back() += idx_t(unit * edges[k].strength);
      }
      offsets.push_back(idx_t(neighbours.size()));
    }
  }
};

}  // namespace

std::vector<int> partition(const HostMatrix& matrix, int parts, const std::vector<Well>& wells) {
  if (parts < 1) fail("a partition cannot have ", parts, " parts");
  for (std::size_t w = 0; w < wells.size(); ++w) check_well(wells[w], int(w), matrix.block_size, matrix.block_rows());
  idx_t rows = matrix.block_rows(), count = std::min<idx_t>(parts, rows / least_part_rows), constraints = 1, cut = 0;
  std::vector<idx_t> part(rows);
  if (count > 1) {
    Graph graph(matrix, wells);
    // A cap keeps one dense row from outweighing a whole part.
    const idx_t most_work = std::max<idx_t>(1, idx_t(4 * matrix.columns.size() / rows));
    std::vector<idx_t> work(rows);
    for (int i = 0; i < rows; ++i)
      work[i] = std::clamp<idx_t>(matrix.row_offsets[i + 1] - matrix.row_offsets[i], 1, most_work);
    const int code =
        METIS_PartGraphKway(&rows, &constraints, graph.offsets.data(), graph.neighbours.data(), work.data(), nullptr,
                            graph.weights.data(), &count, nullptr, nullptr, nullptr, &cut, part.data());
    if (code == METIS_ERROR_MEMORY) throw std::bad_alloc();
    if (code != METIS_OK) fail("METIS failed with code ", code);
  }
  return {part.begin(), part.end()};
}

}  // namespace breccia
