#include <breccia/formats/row_kernels.hpp>
#include <breccia/perf/formats/matrices.hpp>
#include <cmath>
#include <numeric>

namespace breccia::perf {

namespace {

using detail::Entry;

// A number in (0, 1] that depends on all bits of the seed.
KOKKOS_INLINE_FUNCTION double uniform(std::uint64_t seed) {
  for (int round = 0; round < 3; ++round) seed = (seed ^ seed >> 31) * 0x9E3779B97F4A7C15U + 1;
  return double((seed >> 11) + 1) / double(std::uint64_t(1) << 53);
}

struct Stencil {
  int side;
  int reach;  // along how many axes at once
  int block_size;

  // Returns the row's length, and writes its columns unless they are null.
  KOKKOS_INLINE_FUNCTION int operator()(int row, int* columns = nullptr) const {
    const int cell = row / block_size;
    int length = 0;
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      int other = cell, axes = 0;
      for (int digit = 1, stride = 1; digit < 27; digit *= 3, stride *= side) {
        const int step = neighbour / digit % 3 - 1, at = cell / stride % side + step;
        axes += at < 0 || at >= side ? 4 : step * step;
        other += step * stride;
      }
      for (int j = 0; axes <= reach && j < block_size; ++j, ++length)
        if (columns != nullptr) columns[length] = other * block_size + j;
    }
    return length;
  }
};

template <class Length>
CompressedRows square_rows(int rows, const Length& length) {
  const auto [offsets, entries] = detail::count_entries("perf::lengths", ExecutionSpace(), rows, length);
  return {{rows, rows, offsets, detail::allocate_large<int>("columns", entries)}, true, {}};
}

CompressedRows stencil(double entries, int reach, int block_size) {
  const int side = 6 * int(std::ceil(std::cbrt(entries / (reach == 1 ? 7 : 27) / (block_size * block_size)) / 6));
  const Stencil rule{side, reach, block_size};
  CompressedRows rows = square_rows(side * side * side * block_size, rule);
  const Pattern& pattern = rows;
  for_each(
      "perf::stencil", ExecutionSpace(), rows.rows,
      KOKKOS_LAMBDA(int row) { rule(row, pattern.columns.data() + pattern.offsets(row)); });
  return rows;
}

CompressedRows power_law(double entries) {
  const int size = 6 * int(std::ceil(entries / 16 / 6));
  CompressedRows rows = square_rows(
      size, KOKKOS_LAMBDA(int row) { return int(smaller(4 * pow(uniform(row), -1 / 1.3), size / 4.0)); });
  const Pattern& pattern = rows;
  detail::for_each_entry(
      "perf::power_law", ExecutionSpace(), rows, KOKKOS_LAMBDA(Entry entry) {
        const std::int64_t length = pattern.offsets(entry.row + 1) - pattern.offsets(entry.row);
        const auto begin = int(entry.place * std::int64_t(size) / length),
                   end = int((entry.place + 1) * std::int64_t(size) / length);
        pattern.columns(entry.index) = begin + int((1 - uniform(~std::uint64_t(entry.index))) * (end - begin));
      });
  return rows;
}

}  // namespace

Csr<double> make_matrix(const std::string& kind, double entries) {
  CompressedRows rows;
  if (kind == "7-point" || kind == "27-point" || kind == "blocks") {
    rows = stencil(entries, kind == "27-point" ? 3 : 1, kind == "blocks" ? 3 : 1);
  } else if (kind == "power-law") {
    rows = power_law(entries);
  } else {
    fail("there is no matrix '", kind, "'");
  }
  return {ExecutionSpace(), rows, random_values(rows.entries())};
}

Coo<double> shuffled(const Coo<double>& sorted) {
  const std::int64_t count = sorted.entries();
  auto step = std::int64_t(0.618034 * double(count));
  while (std::gcd(step, count) != 1) ++step;
  const Indices rows = sorted.pattern().rows, columns = sorted.pattern().columns;
  const Indices new_rows = allocate<int>("rows", count), new_columns = allocate<int>("columns", count);
  const Vector<double>& values = sorted.values();
  const Vector<double> new_values = allocate<double>("values", count);
  for_each(
      "perf::shuffle", sorted.space(), count, KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t source = k * step % count;
        new_rows(k) = rows(source);
        new_columns(k) = columns(source);
        new_values(k) = values(source);
      });
  return {sorted.height(), sorted.width(), new_rows, new_columns, new_values};
}

Vector<double> random_values(std::size_t count) {
  Vector<double> values = detail::allocate_large<double>("values", std::int64_t(count));
  for_each(
      "perf::values", ExecutionSpace(), std::int64_t(count),
      KOKKOS_LAMBDA(std::int64_t i) { values(i) = uniform(i + count); });
  return values;
}

void copy(const Vector<double>& from, const Vector<double>& to) {
  detail::stream(
      "perf::copy", ExecutionSpace(), int(to.size()), KOKKOS_LAMBDA(int i) { return from(i); },
      KOKKOS_LAMBDA(int i, double value) { to(i) = value; });
}

}  // namespace breccia::perf
