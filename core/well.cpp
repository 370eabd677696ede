#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/core/well.hpp>
#include <cmath>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

constexpr int most_unknowns = 1 << 24;

void check_offsets(const std::vector<int>& offsets, std::size_t total, const char* name, const char* items) {
  if (offsets.front() != 0 || !std::is_sorted(offsets.begin(), offsets.end()))
    fail(name, " must start at 0 and never fall");
  if (std::size_t(offsets.back()) != total) fail(name, " end at ", offsets.back(), ", but there are ", total, items);
}

void check_sparse_d(const Well& well) {
  const int n = well.unknowns();
  if (well.inverted) fail("a multisegment well's D cannot be given inverted");
  if (well.d_offsets.size() != std::size_t(n) + 1)
    fail("D has ", well.d_offsets.size(), " column offsets, but ", n, " unknowns need one more than that");
  check_offsets(well.d_offsets, well.d_rows.size(), "the column offsets of D", " row indices");
  if (well.d.size() != well.d_rows.size())
    fail("D has ", well.d.size(), " values for ", well.d_rows.size(), " indices");
  std::vector<int> last_column(n, -1);
  well.for_each_in_d([&](int i, int j, double /*value*/) {
    if (i < 0 || i >= n) fail("column ", j, " of D has row ", i, ", outside 0 to ", n - 1);
    if (std::exchange(last_column[i], j) == j) fail("column ", j, " of D has row ", i, " twice");
  });
}

void check(const Well& well, int block_size, int block_rows) {
  if (well.equations < 1 || well.segments() < 1 || well.segments() > most_unknowns / well.equations)
    fail("it has ", well.segments(), " segments of ", well.equations, " equations; a well has 1 to ", most_unknowns,
         " unknowns");
  if (well.id < -1 || well.id > Well::most_id) fail("its id is ", well.id, ", outside -1 to 2^53");
  const std::size_t values = well.cells.size() * well.equations * block_size;
  if (well.b.size() != values || well.c.size() != values)
    fail("B and C have ", well.b.size(), " and ", well.c.size(), " values, but ", well.cells.size(), " blocks of ",
         well.equations, " x ", block_size, " hold ", values);
  for (std::size_t p = 0; p < well.cells.size(); ++p)
    if (well.cells[p] < 0 || well.cells[p] >= block_rows)
      fail("perforation ", p, " is in cell ", well.cells[p], ", outside 0 to ", block_rows - 1);
  if (well.multisegment()) {
    check_offsets(well.segment_offsets, well.cells.size(), "the segment offsets", " perforations");
    check_sparse_d(well);
  } else if (!well.d_offsets.empty() || !well.d_rows.empty()) {
    fail("it has a sparse D, but no segment offsets");
  } else if (well.d.size() != std::size_t(well.equations) * well.equations) {
    fail("D has ", well.d.size(), " values, but must be ", well.equations, " x ", well.equations);
  }
}

}  // namespace

void check_well(const Well& well, int index, int block_size, int block_rows) {
  try {
    check(well, block_size, block_rows);
  } catch (const Error& error) {
    fail("well ", index, ": ", error.what());
  }
}

bool is_finite(const Well& well) {
  const auto finite = [](const std::vector<double>& values) {
    return std::count_if(values.begin(), values.end(), [](double value) { return !std::isfinite(value); }) == 0;
  };
  return finite(well.b) && finite(well.c) && finite(well.d);
}

Well transposed(const Well& well) {
  Well result = well;
  std::swap(result.b, result.c);
  if (!well.multisegment()) {
    well.for_each_in_d([&](int i, int j, double value) { result.d[std::size_t(j) * well.equations + i] = value; });
    return result;
  }
  std::fill(result.d_offsets.begin(), result.d_offsets.end(), 0);
  for (const int row : well.d_rows) ++result.d_offsets[row + 1];
  std::partial_sum(result.d_offsets.begin(), result.d_offsets.end(), result.d_offsets.begin());
  std::vector<int> next = result.d_offsets;
  well.for_each_in_d([&](int i, int j, double value) {
    result.d_rows[next[i]] = j;
    result.d[next[i]++] = value;
  });
  return result;
}

}  // namespace breccia
