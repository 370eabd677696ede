#pragma once

#include <breccia/solvers/batched/krylov_methods.hpp>

namespace breccia::batched {

/// The arguments of one call. `guess` and `weights` may be null.
template <class Scalar>
struct KrylovTask {
  const Scalar *matrices, *b, *guess, *weights;
  Scalar *x, *residual_norms;
  int* iterations;
  Status* status;
  Scalar tolerance, absolute_tolerance;
  int max_iterations, restart;
};

/// B = W A (W D)^-1, for weights W. D is the diagonal, with a row's 1-norm in place of a zero.
template <class Crew>
class ScaledMatrix {
 public:
  using Scalar = typename Crew::Scalar;
  using Real = typename Crew::Real;
  using Column = typename Crew::Column;

  KOKKOS_FORCEINLINE_FUNCTION ScaledMatrix(const Crew& crew, const Scalar* matrices, const Scalar* weights)
      : crew_(crew), matrices_(matrices) {
    Column row_norm, diagonal;
    for (int r = 0; r < crew.rows(); ++r) row_norm[r] = diagonal[r] = weight_[r] = Real{};
    for_each_column([&](int j) {
      Column& column = columns_[held ? j : 0];
      crew.read_column(matrices, j, column);
      for (int half = 2 * j; half < 2 * j + 2; ++half) crew.look_ahead(matrices, half);
      for (int r = 0; r < crew.rows(); ++r) {
        row_norm[r] += Crew::abs(column[r]);
        if (crew.row(r) == j) diagonal[r] = column[r];
      }
    });
    if (weights != nullptr) crew.read(weights, weight_);
    for (int r = 0; r < crew.rows(); ++r) {
      if (weights == nullptr || crew.row(r) >= crew.size()) weight_[r] = Real{} + 1;
      const Real size = Crew::abs(diagonal[r]) > 0 ? diagonal[r] : row_norm[r];
      unscale_[r] = 1 / (weight_[r] * (Crew::abs(size) > 0 ? size : 1));
      non_finite_ = non_finite_ || !finite<Crew>(row_norm[r]) || !finite<Crew>(unscale_[r]);
    }
    non_finite_ = crew.any_member(non_finite_);
  }

  KOKKOS_FORCEINLINE_FUNCTION typename Crew::Mask non_finite() const { return non_finite_; }
  KOKKOS_FORCEINLINE_FUNCTION Real weight(int r) const { return weight_[r]; }
  /// A row's factor in (W D)^-1.
  KOKKOS_FORCEINLINE_FUNCTION Real unscale(int r) const { return unscale_[r]; }

  /// r = W (b - A x), moved away from zero by its own rounding error, so that no x seems better than it is.
  KOKKOS_FORCEINLINE_FUNCTION void residual(const Column& b, const Column& x, Column& r) const {
    Column terms;
    for (int i = 0; i < crew_.rows(); ++i) r[i] = b[i], terms[i] = Real{};
    for_each_entry(x, [&](int i, Real a, Real factor) {
      r[i] -= a * factor;
      terms[i] += Crew::abs(a) * Crew::abs(factor);
    });
    for (int i = 0; i < crew_.rows(); ++i)
      r[i] = (r[i] + (r[i] < 0 ? -terms[i] : terms[i]) * (epsilon<Scalar> / 2)) * weight_[i];
  }
  /// y = B x
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Column& x, Column& y) const {
    Column unscaled;
    for (int r = 0; r < crew_.rows(); ++r) unscaled[r] = x[r] * unscale_[r], y[r] = Real{};
    for_each_entry(unscaled, [&](int r, Real a, Real factor) { y[r] += a * factor; });
    for (int r = 0; r < crew_.rows(); ++r) y[r] *= weight_[r];
  }

 private:
  /// Whether the crew keeps A. A larger one is read from the caller's array each time.
  static constexpr bool held = Crew::capacity <= 32;

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(const Body& body) const {
    if constexpr (held && on_gpu) {
      BRECCIA_UNROLL
      for (int j = 0; j < Crew::capacity; ++j) body(j);
    } else {
      for (int j = 0; j < crew_.size(); ++j) body(j);
    }
  }
  /// Calls `body(r, entry, x_j)` on the member's entries of each column j.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Column& x, const Body& body) const {
    for_each_column([&](int j) {
      const Real factor = crew_.get(x, j);
      for (int r = 0; r < crew_.rows(); ++r) {
        if constexpr (held) {
          body(r, columns_[j][r], factor);
        } else {
          body(r, crew_.entry(matrices_, r, j), factor);
        }
      }
    });
  }

  Crew crew_;
  const Scalar* matrices_;
  Column columns_[held ? Crew::capacity : 1], weight_, unscale_;
  typename Crew::Mask non_finite_{};
};

/// Runs cycles of `Iteration`, each from the true residual, and keeps a cycle's result only if that fell.
template <class Crew, class Iteration>
struct KrylovKernel {
  using Scalar = typename Crew::Scalar;
  using Real = typename Crew::Real;
  using Index = typename Crew::Index;
  using Mask = typename Crew::Mask;
  using Column = typename Crew::Column;

  static constexpr int registers = sizeof(ScaledMatrix<Crew>) / 4 + 48;

  KrylovTask<Scalar> task;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew) const {
    const ScaledMatrix<Crew> a(crew, task.matrices, task.weights);
    Column b, x, r, trial;
    crew.read(task.b, b);
    for (int i = 0; i < crew.rows(); ++i) x[i] = Real{}, r[i] = b[i] * a.weight(i);
    Real norm = normalise(crew, r);
    const Mask non_finite = a.non_finite() || !finite<Crew>(norm);
    const Real relative = task.tolerance * norm;
    const Real target = relative > task.absolute_tolerance ? relative : task.absolute_tolerance;

    Cycle<Crew> cycle{Mask{}, Real{}, Index{}, task.max_iterations, task.restart};
    // The guess is tried as a cycle's result is.
    bool guessing = task.guess != nullptr;
    if (guessing) crew.read(task.guess, trial);
    for (Mask hopeful = !non_finite;; guessing = false) {
      if (!guessing) {
        hopeful = hopeful && norm > target && cycle.iterations < task.max_iterations;
        if (!crew.any_system(hopeful)) break;
        cycle.running = hopeful;
        cycle.goal = target / norm;
        for (int i = 0; i < crew.rows(); ++i) trial[i] = Real{};
        Iteration::run(crew, a, cycle, r, trial);
        for (int i = 0; i < crew.rows(); ++i) trial[i] = x[i] + trial[i] * norm * a.unscale(i);
      }
      Column residual;
      a.residual(b, trial, residual);
      const Real trial_norm = normalise(crew, residual);
      const Mask better = hopeful && trial_norm < norm;
      for (int i = 0; i < crew.rows(); ++i) {
        x[i] = better ? trial[i] : x[i];
        r[i] = better ? residual[i] : r[i];
      }
      norm = better ? trial_norm : norm;
      if (!guessing) hopeful = better;
    }

    Index status =
        cycle.iterations < task.max_iterations ? int(Status::breakdown) : Index{} + int(Status::iteration_limit);
    status = norm <= target ? int(Status::converged) : status;
    for (int i = 0; i < crew.rows(); ++i) x[i] = non_finite ? Scalar(NAN) : x[i];
    crew.write(task.x, x);
    crew.write_one(task.status, non_finite ? int(Status::non_finite) : status);
    crew.write_one(task.iterations, cycle.iterations);
    crew.write_one(task.residual_norms, non_finite ? Scalar(NAN) : norm);
  }

  /// Divides x by its 2-norm, which it returns. No square overflows or vanishes.
  KOKKOS_FORCEINLINE_FUNCTION static Real normalise(const Crew& crew, Column& x) {
    Real size = Real{} + smallest_normal<Scalar>;
    for (int i = 0; i < crew.rows(); ++i) size = Crew::abs(x[i]) > size ? Crew::abs(x[i]) : size;
    size = crew.template reduce<Combine::max>(size);
    const Real shrink = 1 / size;
    for (int i = 0; i < crew.rows(); ++i) x[i] *= shrink;
    const Real length = Crew::root(dot(crew, x, x)), to_unit = 1 / length;
    for (int i = 0; i < crew.rows(); ++i) x[i] *= to_unit;
    return size * length;
  }
};

}  // namespace breccia::batched
