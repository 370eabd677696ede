#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/operator.hpp>
#include <breccia/core/reducer.hpp>
#include <cstdint>
#include <vector>

namespace breccia {

/// The power of two that brings `size` to about 1, or 1 if it is zero or not finite. Multiplying
/// by it rounds nothing.
double scale_to_unit(double size);

/// Fused kernels on the first `size` entries of distributed vectors, evaluated in double. Up to
/// eight vectors take one pass. Those that return a number are collective, and fence.
template <class Scalar>
class VectorKernels {
 public:
  struct Term {
    double coefficient;
    const Scalar* vector;
  };

  VectorKernels(const ExecutionSpace& space, const Halo& halo, std::int64_t size);

  /// y = the sum of the `count` terms. Only the first may be y itself.
  void combine(Scalar* y, const Term* terms, int count) const;
  void combine(Scalar* y, std::initializer_list<Term> terms) const { combine(y, terms.begin(), int(terms.size())); }
  /// The same, returning the 2-norm of y.
  double combine_norm(Scalar* y, const Term* terms, int count) const;
  double combine_norm(Scalar* y, std::initializer_list<Term> terms) const {
    return combine_norm(y, terms.begin(), int(terms.size()));
  }

  /// products[j] = vectors[j] . y
  void dots(const Scalar* y, const Scalar* const* vectors, int count, double* products) const;
  double dot(const Scalar* x, const Scalar* y) const;
  /// The largest magnitude in each of x and y, a NaN counting as infinite.
  std::array<double, 2> largest(const Scalar* x, const Scalar* y) const;

 private:
  double combine(Scalar* y, const Term* terms, int count, bool norm) const;

  ExecutionSpace space_;
  std::int64_t size_;
  Reducer reducer_;
};

}  // namespace breccia
