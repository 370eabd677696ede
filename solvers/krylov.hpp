// Krylov methods, and the outer loop that holds them to the true residual.
#pragma once

#include <breccia/core/operator.hpp>
#include <breccia/core/status.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <functional>
#include <memory>

namespace breccia {

/// When a solve ends: once ||b - A x|| is at most `tolerance` ||b||, or `absolute_tolerance`.
struct Criteria {
  double tolerance = 0;
  double absolute_tolerance = 0;
  int max_iterations = 0;
  /// Hears each iteration's estimate of the relative residual, and says whether to go on.
  std::function<bool(double)> monitor;
};

struct Convergence {
  Status status = Status::converged;
  int iterations = 0;
  double initial_residual = 0;  ///< Relative, of the guess that was used.
  double residual = 0;          ///< Relative and true, of `solution()`.
};

/// A right-preconditioned method. It runs in cycles: each starts from the true residual, and its
/// result is kept only if the true residual fell. Residuals are scaled so that b is of order 1,
/// whatever its units. The operator must outlive it.
template <class Scalar>
class Krylov {
 public:
  virtual ~Krylov() = default;

  /// Holds the guess before a solve and the best iterate after it, in its first `size()` entries.
  /// A solve may replace the View.
  const Vector<Scalar>& solution() const { return x_; }

  /// A guess that is worse than zero is dropped.
  Convergence solve(Preconditioner<Scalar>& preconditioner, const Vector<const Scalar>& b, const Criteria& criteria);
  /// Sets `solution()` to M r, with r in the range that a solve keeps to. Says whether that is finite.
  bool precondition(Preconditioner<Scalar>& preconditioner, const Vector<const Scalar>& r);

 protected:
  using Term = typename VectorKernels<Scalar>::Term;

  struct Goal {
    double norm;          ///< Of r_, at the start of the cycle.
    double target;        ///< The norm to reach.
    double unit;          ///< What 1 in r_ is in the units of b.
    int iterations_done;  ///< In earlier cycles.
    /// Counts an iteration that left a residual of that norm, and says whether another may follow.
    std::function<bool(double)> count;
  };

  explicit Krylov(const Operator<Scalar>& a);
  Vector<Scalar> new_vector(const char* label) const { return allocate<Scalar>(label, a_.ghosted_size()); }

  /// Sets next_ = x_ + unit d, where d approximates the solution of A d = r_. It may overwrite r_.
  /// It counts at least one iteration.
  virtual void cycle(Preconditioner<Scalar>& preconditioner, const Goal& goal) = 0;

  const Operator<Scalar>& a_;
  VectorKernels<Scalar> kernels_;
  Vector<Scalar> x_;
  Vector<Scalar> next_;
  Vector<Scalar> r_;

 private:
  double true_residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale);
};

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>& a);

/// Flexible conjugate gradients, for a symmetric definite operator.
template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_cg(const Operator<Scalar>& a);

/// Flexible GMRES. It restarts after `restart` iterations, or, if `early`, sooner while it converges well.
template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_gmres(const Operator<Scalar>& a, int restart, bool early);

}  // namespace breccia
