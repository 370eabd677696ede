// Arithmetic on blocks small enough for registers. Every index is a constant once the loops are
// unrolled, pivoting included.
#pragma once

#include <breccia/core/backend.hpp>
#include <breccia/core/parallel.hpp>
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace breccia {

template <class T>
inline constexpr T epsilon = std::is_same_v<T, float> ? T(FLT_EPSILON) : T(DBL_EPSILON);

KOKKOS_FORCEINLINE_FUNCTION float magnitude(float x) { return ::fabsf(x); }
KOKKOS_FORCEINLINE_FUNCTION double magnitude(double x) { return ::fabs(x); }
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
  T at[B * B];
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int row, int column) { return at[column * B + row]; }
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(int row, int column) const { return at[column * B + row]; }
};

/// Block `k` of an array of row-major blocks, times `scale`, rounded to T.
template <class T, int B, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Block<T, B> read_block(const Scalar* values, std::int64_t k, double scale = 1) {
  Block<T, B> a;
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) a(e / B, e % B) = T(scale * values[k * B * B + e]);
  return a;
}

/// y -= a x
template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION void subtract_product(SmallVector<T, B>& y, const Block<T, B>& a,
                                                  const SmallVector<T, B>& x) {
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) y[e % B] -= a.at[e] * x[e / B];
}

template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION SmallVector<T, B> operator*(const Block<T, B>& a, const SmallVector<T, B>& x) {
  SmallVector<T, B> y;
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) y[e % B] = e < B ? a.at[e] * x[0] : y[e % B] + a.at[e] * x[e / B];
  return y;
}

template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION Block<T, B> operator*(const Block<T, B>& a, const Block<T, B>& b) {
  Block<T, B> c;
  BRECCIA_UNROLL
  for (int j = 0; j < B; ++j) {
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) c(e % B, j) = e < B ? a.at[e] * b(0, j) : c(e % B, j) + a.at[e] * b(e / B, j);
  }
  return c;
}

template <class T, int B>
KOKKOS_FORCEINLINE_FUNCTION Block<T, B> operator-(Block<T, B> a, const Block<T, B>& b) {
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) a.at[e] -= b.at[e];
  return a;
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
  T condition = 0;
  BRECCIA_UNROLL
  for (int e = 0; e < B * B; ++e) {
    inverse(e / B, e % B) = rows[e / B][B + e % B];
    condition += magnitude(a(e % B, e / B) * rows[e / B][B + e % B]);
  }
  return condition * epsilon<T> < T(0.25);
}

}  // namespace breccia
