#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/small_block.hpp>

namespace breccia {

/// An array of blocks of B rows and `Width` columns. A CPU keeps each block together, by columns. A
/// GPU keeps each component together, so that threads on neighbouring rows read neighbouring words.
template <class Real, int B, int Width = B>
struct BlockArray {
  Real* data;
  std::int64_t count;

  /// `storage` comes from `allocate_blocks`.
  explicit BlockArray(const Vector<Real>& storage)
      : data(storage.data()), count((storage.size() - lane_slack) / (B * Width)) {}

  KOKKOS_FORCEINLINE_FUNCTION Real* address(int k, int row = 0, int column = 0) const {
    return data + (on_gpu ? (column * B + row) * count + k : (std::int64_t(k) * Width + column) * B + row);
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes<Real, B> load_column(int k, int column) const {
    if (!on_gpu) return Lanes<Real, B>::load(address(k, 0, column));
    Lanes<Real, B> values;
    BRECCIA_UNROLL
    for (int row = 0; row < B; ++row) values.at[row] = *address(k, row, column);
    return values;
  }

  KOKKOS_FORCEINLINE_FUNCTION Block<Real, B> load(int k) const {
    Block<Real, B> block;
    BRECCIA_UNROLL
    for (int column = 0; column < B; ++column) block.columns[column] = load_column(k, column);
    return block;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int k, const Block<Real, B>& block) const {
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) *address(k, e % B, e / B) = block(e % B, e / B);
  }
};

template <class Real>
Vector<Real> allocate_blocks(const std::string& label, std::size_t count, int values_each) {
  return allocate<Real>(label, count * values_each + lane_slack);
}

}  // namespace breccia
