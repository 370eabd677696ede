// Arithmetic on blocks small enough for registers. Every index is a constant once the loops are
// unrolled, pivoting included.
#pragma once

#include <breccia/core/backend.hpp>
#include <breccia/core/lanes.hpp>
#include <breccia/core/parallel.hpp>
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace breccia {

template <class T>
inline constexpr T epsilon = std::is_same_v<T, float> ? T(FLT_EPSILON) : T(DBL_EPSILON);
template <class T>
inline constexpr T smallest_normal = std::is_same_v<T, float> ? T(FLT_MIN) : T(DBL_MIN);

KOKKOS_FORCEINLINE_FUNCTION float magnitude(float x) { return ::fabsf(x); }
KOKKOS_FORCEINLINE_FUNCTION double magnitude(double x) { return ::fabs(x); }
KOKKOS_FORCEINLINE_FUNCTION float square_root(float x) { return ::sqrtf(x); }
KOKKOS_FORCEINLINE_FUNCTION double square_root(double x) { return ::sqrt(x); }
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(float x) { return magnitude(x) <= FLT_MAX; }
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(double x) { return magnitude(x) <= DBL_MAX; }

template <class T, int Size>
struct SmallVector {
  T at[Size];
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int i) { return at[i]; }
  KOKKOS_FORCEINLINE_FUNCTION const T& operator[](int i) const { return at[i]; }
};

/// A B x B matrix, held by columns so that a product runs down the vector lanes of a CPU.
template <class T, int B>
struct Block {
  Lanes<T, B> columns[B];
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int row, int column) const { return columns[column][row]; }
  KOKKOS_FORCEINLINE_FUNCTION void set(int row, int column, T value) { columns[column].at[row] = value; }
};

/// Block `k` of an array of row-major blocks, converted to T.
template <class T, int B, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Block<T, B> read_block(const Scalar* values, std::int64_t k) {
  Block<T, B> a{};
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) a.set(e / B, e % B, T(values[k * B * B + e]));
  return a;
}

/// y += a x, for any x that can be indexed.
template <class T, int B, class X>
KOKKOS_FORCEINLINE_FUNCTION void add_product(Lanes<T, B>& y, const Block<T, B>& a, const X& x) {
  BRECCIA_UNROLL
  for (int j = 0; j < B; ++j) y.add(a.columns[j], x[j]);
}

/// c += a b
template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION void add_product(Block<T, B>& c, const Block<T, B>& a, const Block<T, B>& b) {
  BRECCIA_UNROLL
  for (int j = 0; j < B; ++j) add_product(c.columns[j], a, b.columns[j]);
}

/// Gauss-Jordan elimination of the first `Steps` columns of `rows`, with scaled partial pivoting:
/// a pivot is judged against the largest of those entries in its row. Row k ends with 1 in column
/// k and 0 in the others, which are left unwritten. A zero pivot leaves non-finite entries.
template <int Steps, class T, int Rows, int Columns>
KOKKOS_FORCEINLINE_FUNCTION void eliminate(T (&rows)[Rows][Columns]) {
  T size[Rows];
  BRECCIA_UNROLL
  for (int i = 0; i < Rows; ++i) {
    size[i] = 0;
    BRECCIA_UNROLL
    for (int j = 0; j < Steps; ++j) size[i] = larger(size[i], magnitude(rows[i][j]));
    size[i] = size[i] > 0 ? 1 / size[i] : 0;
  }
  BRECCIA_UNROLL
  for (int k = 0; k < Steps; ++k) {
    BRECCIA_UNROLL
    for (int i = k + 1; i < Rows; ++i)
      if (magnitude(rows[i][k]) * size[i] > magnitude(rows[k][k]) * size[k]) {
        BRECCIA_UNROLL
        for (int j = k; j < Columns; ++j) exchange(rows[i][j], rows[k][j]);
        exchange(size[i], size[k]);
      }
    const T reciprocal = 1 / rows[k][k];
    BRECCIA_UNROLL
    for (int j = k + 1; j < Columns; ++j) {
      rows[k][j] *= reciprocal;
      BRECCIA_UNROLL
      for (int i = 0; i < Rows; ++i)
        if (i != k) rows[i][j] -= rows[i][k] * rows[k][j];
    }
  }
}

/// Inverts `a`, or returns false if it is singular to working precision or not finite. The test is
/// on sum |a_ij inverse_ji|, the condition number of the determinant, which no scaling of rows or
/// columns changes.
template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION bool invert(const Block<T, B>& a, Block<T, B>& inverse) {
  T rows[B][2 * B];
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) {
    rows[e / B][e % B] = a(e / B, e % B);
    rows[e / B][B + e % B] = e / B == e % B ? 1 : 0;
  }
  eliminate<B>(rows);
  inverse = {};
  T condition = 0;
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) {
    inverse.set(e / B, e % B, rows[e / B][B + e % B]);
    condition += magnitude(a(e % B, e / B) * rows[e / B][B + e % B]);
  }
  return condition * epsilon<T> < T(0.25);
}

}  // namespace breccia
