#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/krylov.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace breccia {

namespace {

// A method has stalled once this many cycles in a row have each left more than this share of the
// residual.
constexpr int stalled_cycles = 3;
constexpr double stalled_share = 0.999;

}  // namespace

template <class Scalar>
Krylov<Scalar>::Krylov(const Operator<Scalar>& a)
    : a_(a),
      kernels_(a.space(), a.halo(), a.size()),
      x_(filled(a.space(), "x", a.ghosted_size(), Scalar(0))),
      next_(new_vector("next_x")),
      r_(new_vector("r")) {}

template <class Scalar>
double Krylov<Scalar>::true_residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale) {
  a_.residual(b, x, scale, r_);
  return std::sqrt(kernels_.dot(r_.data(), r_.data()));
}

template <class Scalar>
Convergence Krylov<Scalar>::solve(Preconditioner<Scalar>& preconditioner, const Vector<const Scalar>& b,
                                  const Criteria& criteria) {
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  const auto [b_size, x_size] = kernels_.largest(b.data(), x_.data());
  if (!std::isfinite(b_size)) return {Status::non_finite, 0, not_a_number, not_a_number};
  if (b_size == 0) {
    fill(a_.space(), x_, 0);
    return {};
  }

  const double scale = scale_to_unit(b_size);
  const double b_norm = kernels_.combine_norm(r_.data(), {{scale, b.data()}});
  double norm = x_size > 0 ? true_residual(b, x_, scale) : b_norm;
  if (!(norm <= b_norm)) {
    fill(a_.space(), x_, 0);
    norm = kernels_.combine_norm(r_.data(), {{scale, b.data()}});
  }

  Convergence state{Status::converged, 0, norm / b_norm, norm / b_norm};
  const auto stop = [&](Status status) {
    return Convergence{status, state.iterations, state.initial_residual, state.residual};
  };
  const double tolerance = std::max(criteria.tolerance, criteria.absolute_tolerance * scale / b_norm);
  bool stopped = false;
  const auto may_go_on = [&] { return !stopped && state.iterations < criteria.max_iterations; };
  const auto count = [&](double estimate) {
    ++state.iterations;
    stopped = criteria.monitor && !criteria.monitor(estimate / b_norm);
    return may_go_on();
  };
  const auto cut_short = [&] { return stop(stopped ? Status::stopped : Status::iteration_limit); };
  for (int slow_cycles = 0; state.residual > tolerance;) {
    if (!may_go_on()) return cut_short();
    if (slow_cycles == stalled_cycles) return stop(Status::breakdown);
    cycle(preconditioner, {norm, tolerance * b_norm, 1 / scale, state.iterations, std::ref(count)});
    const double next_norm = true_residual(b, next_, scale);
    if (!std::isfinite(next_norm)) return stop(stopped ? Status::stopped : Status::breakdown);
    if (next_norm >= norm) return may_go_on() ? stop(Status::breakdown) : cut_short();
    slow_cycles = next_norm > stalled_share * norm ? slow_cycles + 1 : 0;
    std::swap(x_, next_);
    norm = next_norm;
    state.residual = norm / b_norm;
  }
  return state;
}

template <class Scalar>
bool Krylov<Scalar>::precondition(Preconditioner<Scalar>& preconditioner, const Vector<const Scalar>& r) {
  const double size = kernels_.largest(r.data(), r.data())[0];
  if (!std::isfinite(size)) return false;
  const double scale = scale_to_unit(size);
  kernels_.combine(r_.data(), {{scale, r.data()}});
  preconditioner.apply(r_, x_);
  kernels_.combine(x_.data(), {{1 / scale, x_.data()}});
  return std::isfinite(kernels_.largest(x_.data(), x_.data())[0]);
}

#define BRECCIA_INSTANTIATE(Scalar) template class Krylov<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
