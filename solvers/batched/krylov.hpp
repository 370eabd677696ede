#pragma once

#include <breccia/solvers/batched/batch.hpp>
#include <optional>

namespace breccia::batched {

enum class Method { gmres, bicgstab };

/// The longest cycle of GMRES.
inline constexpr int max_restart = 32;

/// A system has converged once ||b - A x|| <= max(tolerance ||b||, absolute_tolerance).
struct KrylovOptions {
  Method method = Method::gmres;
  /// Unset, it is 1e-8 in double and 1e-3 in float.
  std::optional<double> tolerance;
  double absolute_tolerance = 0;
  /// For each system. An iteration is one product for GMRES, and two for BiCGStab.
  int max_iterations = 500;
  int restart = max_restart;
  /// Whether to start from zero without reading x.
  bool zero_guess = false;
};

/// GMRES or BiCGStab, preconditioned by the diagonal, for each system of a batch. Each system stops
/// by itself, and its result does not depend on the others.
///
/// A system's status is `converged` only if its recomputed residual meets the tolerance. After
/// `iteration_limit` or `breakdown`, x is the best that was found. After `non_finite`, it is NaN.
template <class Scalar>
class Krylov : public Batch<Scalar> {
 public:
  explicit Krylov(const Shape& shape, const KrylovOptions& options = {}, const ExecutionSpace& space = {});

  const KrylovOptions& options() const { return options_; }
  /// Throws if a field is out of range.
  void set_options(const KrylovOptions& options);

  /// x holds the first guess, which is dropped if it is no better than zero; it may be b. `weights`
  /// has a positive number for each row, which multiplies that row of b and of the residual in all norms.
  void solve(Span<const Scalar> matrices, Span<const Scalar> b, Span<Scalar> x,
             const std::optional<Span<const Scalar>>& weights = {});

  /// What each system of the last solve took, and its ||b - A x||. They are kept as `status` is.
  const Vector<int>& iterations() const { return iterations_; }
  const Vector<Scalar>& residual_norms() const { return residual_norms_; }

 private:
  KrylovOptions options_;
  typename Batch<Scalar>::Argument weights_;
  Vector<int> iterations_;
  Vector<Scalar> residual_norms_;
};

}  // namespace breccia::batched
