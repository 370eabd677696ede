#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <breccia/precond/amg.hpp>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/precond/pressure_system.hpp>

namespace breccia {

namespace {

/// The power of two that brings the largest entry of A to about 1.
template <class Scalar>
double unit_scale(const BlockMatrix<Scalar>& a) {
  const VectorKernels<Scalar> kernels(a.space(), a.halo(), a.values().size());
  return scale_to_unit(kernels.largest(a.values().data(), a.values().data())[0]);
}

/// Moves a vector into the order and precision of the factors.
template <class Scalar, class Real, int B>
struct Scatter {
  const Scalar* r;
  const int* positions;
  Real* permuted;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) permuted[std::int64_t(positions[i]) * B + c] = Real(r[i * B + c]);
  }
};

/// z = scale (relaxation * the factors' result + the pressure correction), where either may be absent.
template <class Scalar, class Real, int B>
struct Collect {
  const Real* permuted;
  const int* positions;
  double relaxation;
  const Real* pressure;
  int pressure_index;
  double scale;
  Scalar* z;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    const double correction = pressure != nullptr ? pressure[i] : 0;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) {
      const double smoothed = permuted != nullptr ? permuted[std::int64_t(positions[i]) * B + c] : 0;
      z[i * B + c] = Scalar(scale * (relaxation * smoothed + (c == pressure_index ? correction : 0)));
    }
  }
};

/// The transpose of the pressure stage: it reads the pressure's equation, and spreads by the weights.
template <class Scalar, class Real>
void apply_transposed(const BlockMatrix<Scalar>& a, Amg<Real>& amg, int index, const Real* weights, double scale,
                      const Scalar* r, Scalar* z) {
  const int b = a.block_size();
  Real* const rhs = amg.rhs().data();
  const Real* const y = amg.solution().data();
  for_each(
      "breccia::cpr_pick_pressure", a.space(), std::int64_t(a.block_rows()),
      KOKKOS_LAMBDA(std::int64_t i) { rhs[i] = Real(r[i * b + index]); });
  amg.cycle();
  for_each(
      "breccia::cpr_spread_pressure", a.space(), std::int64_t(a.block_rows()), KOKKOS_LAMBDA(std::int64_t i) {
        for (int c = 0; c < b; ++c) z[i * b + c] = Scalar(scale * weights[i * b + c] * y[i]);
      });
}

template <class Scalar, class Real>
class Staged final : public Preconditioner<Scalar> {
 public:
  Staged(const System<Scalar>& system, const Stages<Scalar>& stages) : system_(system), stages_(stages) {
    if (stages.factors)
      factors_.emplace(system.space(), stages.factors->pattern, system.block_size(), stages.factors->updates);
    constexpr Step pressure_alone{true, false}, factors_alone{false, true}, both{true, true};
    const int after = factors_ ? stages.steps_after : 0;
    // The pressure system knows the residual that it leaves, for less than a product costs.
    const bool fused = after > 0 && stages.pressure && !stages.pressure->cycle.transposed;
    steps_.assign(factors_ ? stages.steps_before : 0, factors_alone);
    if (stages.pressure) steps_.push_back(fused ? both : pressure_alone);
    steps_.insert(steps_.end(), fused ? after - 1 : after, factors_alone);
    if (steps_.size() == 1) return;
    sum_ = allocate<Scalar>("precond_sum", system.ghosted_size());
    left_ = allocate<Scalar>("precond_residual", system.size());
  }

  Setup update(Reuse reuse) override {
    const std::optional<PressureStage<Scalar>>& stage = stages_.pressure;
    if (stage && layout_ != stage->system->wells.layout()) {
      reuse = Reuse::nothing;
      amg_.reset();
      pressure_.emplace(*stage->system, stage->pressure, stage->column_sums, stage->weights);
      layout_ = stage->system->wells.layout();
    }
    if (reuse != Reuse::nothing && stage) {
      pressure_->update(scale_);
      reuse = amg_->update(reuse);
    }
    if (reuse == Reuse::nothing) {
      scale_ = unit_scale(stage ? system_.matrix : stages_.factors->matrix);
      amg_.reset();
      if (stage) {
        pressure_->update(scale_);
        amg_.emplace(system_.space(), pressure_->matrix(), pressure_->halo(), stage->cycle,
                     factors_ ? factors_->storage() : Vector<Real>(),
                     Descent{0, 1, int(stage->system->wells.list().size())});
      }
    }
    return {stage ? reuse : std::min(reuse, Reuse::structure),
            factors_ ? factors_->update(stages_.factors->matrix, scale_) : std::nullopt};
  }

  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    take(steps_.front(), r.data(), (steps_.size() == 1 ? z : sum_).data());
    for (std::size_t s = 1; s < steps_.size(); ++s) {
      system_.residual(r, sum_, 1, left_);
      take(steps_[s], left_.data(), left_.data());
      system_.kernels.combine((s + 1 == steps_.size() ? z : sum_).data(), {{1, sum_.data()}, {1, left_.data()}});
    }
  }

  std::vector<AmgLevel> hierarchy() const override { return amg_ ? amg_->hierarchy() : std::vector<AmgLevel>(); }

 private:
  struct Step {
    bool pressure;
    bool factors;
  };

  void take(const Step& step, const Scalar* r, Scalar* z) {
    const ExecutionSpace& space = system_.space();
    const int index = step.pressure ? stages_.pressure->pressure.index : 0;
    if (step.pressure && stages_.pressure->cycle.transposed)
      return apply_transposed(system_.matrix, *amg_, index, pressure_->weights().data(), scale_, r, z);

    const std::int64_t rows = system_.matrix.block_rows();
    Real* const permuted = step.factors ? factors_->vector().data() : nullptr;
    const int* const positions = step.factors ? factors_->positions().data() : nullptr;
    const double relaxation = step.factors ? stages_.factors->relaxation : 0;
    Real* const pressure = step.pressure ? amg_->solution().data() : nullptr;
    with_block_size(system_.block_size(), [&](auto size) {
      constexpr int b = decltype(size)::value;
      if (step.pressure) {
        pressure_->restrict_to_pressure(r, amg_->rhs().data());
        amg_->cycle();
        if (step.factors) pressure_->subtract_pressure(r, pressure, positions, permuted);
      } else {
        for_each("breccia::scatter", space, rows, Scatter<Scalar, Real, b>{r, positions, permuted}, b);
      }
      if (step.factors) factors_->solve(space);
      for_each("breccia::collect", space, rows,
               Collect<Scalar, Real, b>{permuted, positions, relaxation, pressure, index, scale_, z}, b);
    });
  }

  const System<Scalar>& system_;
  Stages<Scalar> stages_;
  std::vector<Step> steps_;
  Vector<Scalar> sum_, left_;  // of the steps so far, and the residual that they leave
  double scale_ = 1;
  std::shared_ptr<const WellLayout> layout_;  // that pressure_ was made for
  std::optional<PressureSystem<Scalar, Real>> pressure_;
  std::optional<Amg<Real>> amg_;
  std::optional<Factorisation<Real>> factors_;
};

/// No preconditioning, but for a scaling that keeps a Krylov method's products in range.
template <class Scalar>
class Scaling final : public Preconditioner<Scalar> {
 public:
  explicit Scaling(const System<Scalar>& system) : system_(system) {}

  Setup update(Reuse reuse) override {
    if (reuse == Reuse::nothing) scale_ = unit_scale(system_.matrix);
    return {std::min(reuse, Reuse::structure), std::nullopt};
  }
  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    system_.kernels.combine(z.data(), {{scale_, r.data()}});
  }

 private:
  const System<Scalar>& system_;
  double scale_ = 1;
};

}  // namespace

template <class Scalar, class Real>
std::unique_ptr<Preconditioner<Scalar>> make_preconditioner(const System<Scalar>& system,
                                                            const Stages<Scalar>& stages) {
  if (!stages.pressure && !stages.factors) return std::make_unique<Scaling<Scalar>>(system);
  return std::make_unique<Staged<Scalar, Real>>(system, stages);
}

#define BRECCIA_INSTANTIATE(Scalar, Real)                                                                   \
  template std::unique_ptr<Preconditioner<Scalar>> make_preconditioner<Scalar, Real>(const System<Scalar>&, \
                                                                                     const Stages<Scalar>&);
BRECCIA_FOR_PRECISIONS(BRECCIA_INSTANTIATE)

}  // namespace breccia
