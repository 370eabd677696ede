// Reads each format's arrays on the host, by the layout that its header states.
#pragma once

#include <breccia/formats/formats.hpp>
#include <breccia/tests/formats/random_matrix.hpp>
#include <breccia/tests/support/device.hpp>

namespace breccia::test {

/// The row and the column of each value; -1 for the column of padding.
using Layout = std::vector<std::pair<int, int>>;

template <class T>
std::vector<T> host(const Vector<T>& vector) {
  return to_host(ExecutionSpace(), vector);
}

inline Layout layout(const Pattern& blocks, int size = 1, const std::vector<std::uint8_t>& stored = {}) {
  const std::vector<int> offsets = host(blocks.offsets), columns = host(blocks.columns);
  Layout places;
  for (int row = 0; row < blocks.rows; ++row)
    for (int k = offsets[row]; k < offsets[row + 1]; ++k)
      for (int i = 0; i < size; ++i)
        for (int j = 0; j < size; ++j)
          places.emplace_back(row * size + i,
                              stored.empty() || (stored[k * size + i] >> j & 1) != 0 ? columns[k] * size + j : -1);
  return places;
}

inline Layout layout(const BsrPattern& bsr) { return layout(bsr.blocks, bsr.block_size, host(bsr.stored)); }

inline Layout layout(const CooPattern& coo) {
  const std::vector<int> rows = host(coo.rows), columns = host(coo.columns);
  Layout places(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) places[k] = {rows[k], columns[k]};
  return places;
}

inline Layout layout(const EllPattern& ell) {
  Layout places;
  for (const int column : host(ell.columns)) places.emplace_back(places.size() % ell.height, column);
  return places;
}

inline Layout layout(const DiaPattern& dia) {
  const std::vector<int> diagonals = host(dia.diagonals);
  const std::vector<std::uint8_t> stored = host(dia.stored);
  Layout places;
  for (std::size_t d = 0; d < diagonals.size(); ++d)
    for (int i = 0; i < dia.height; ++i)
      places.emplace_back(i, (stored[d / 8 * dia.height + i] >> d % 8 & 1) != 0 ? i + diagonals[d] : -1);
  return places;
}

/// Adds the matrix's entries to `places`, and then fills its padding with NaN, which nothing may use.
template <class Matrix>
void take_entries(Matrix matrix, Places& places) {
  const Layout where = layout(matrix.pattern());
  auto values = host(matrix.values());
  ASSERT_EQ(where.size(), values.size());
  std::int64_t entries = 0;
  for (std::size_t k = 0; k < where.size(); ++k) {
    if (where[k].second < 0) {
      values[k] = NAN;
    } else {
      places[where[k]] += values[k];
      ++entries;
    }
  }
  EXPECT_EQ(matrix.entries(), entries);
  matrix.set_values(values);
}

template <class Scalar>
void take_entries(Hyb<Scalar> matrix, Places& places) {
  take_entries(matrix.ell(), places);
  take_entries(matrix.rest(), places);
}

}  // namespace breccia::test
