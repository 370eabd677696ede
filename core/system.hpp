#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <breccia/core/wells.hpp>

namespace breccia {

/// The operator that is solved: A - C^T inv(D) B, with the caller's map in place of A if there is one.
template <class Scalar>
class System final : public Operator<Scalar> {
 public:
  explicit System(const BlockMatrix<Scalar>& a);
  System(const System&) = delete;  // methods and preconditioners refer to it
  System& operator=(const System&) = delete;

  const ExecutionSpace& space() const override { return matrix.space(); }
  const Halo& halo() const override { return matrix.halo(); }
  int block_size() const override { return matrix.block_size(); }
  void apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const override;
  void residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                const Vector<Scalar>& r) const override;
  /// Calls one of the caller's maps on the owned entries, once they are there.
  void call(const LinearMap<Scalar>& callers, const Scalar* input, Scalar* output) const;

  const BlockMatrix<Scalar> matrix;
  const VectorKernels<Scalar> kernels;  ///< On the owned entries.
  Wells wells;
  LinearMap<Scalar> map;
};

}  // namespace breccia
