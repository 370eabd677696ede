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

/// z = scale (the factors' result + the pressure correction), where either may be absent.
template <class Scalar, class Real, int B>
struct Collect {
  const Real* permuted;
  const int* positions;
  const Real* pressure;
  int pressure_index;
  double scale;
  Scalar* z;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    const double correction = pressure != nullptr ? pressure[i] : 0;
    BRECCIA_UNROLL
    for (int c = 0; c < B; ++c) {
      const double smoothed = permuted != nullptr ? permuted[std::int64_t(positions[i]) * B + c] : 0;
      z[i * B + c] = Scalar(scale * (smoothed + (c == pressure_index ? correction : 0)));
    }
  }
};

template <class Scalar, class Real>
class Staged final : public Preconditioner<Scalar> {
 public:
  Staged(const BlockMatrix<Scalar>& a, const Stages& stages) : a_(a) {
    if (stages.factors) factors_.emplace(a.space(), stages.factors->pattern, a.block_size(), stages.factors->updates);
    if (stages.pressure) {
      pressure_index_ = stages.pressure->index;
      pressure_.emplace(a, *stages.pressure);
    }
  }

  Setup update(Reuse reuse) override {
    if (reuse != Reuse::nothing && pressure_) {
      pressure_->update(scale_);
      reuse = amg_->update(reuse);
    }
    if (reuse == Reuse::nothing) {
      scale_ = unit_scale(a_);
      amg_.reset();
      if (pressure_) {
        pressure_->update(scale_);
        amg_.emplace(a_.space(), pressure_->matrix(), a_.halo(), factors_.has_value(),
                     factors_ ? factors_->storage() : Vector<Real>());
      }
    }
    return {pressure_ ? reuse : std::min(reuse, Reuse::structure),
            factors_ ? factors_->update(a_, scale_) : std::nullopt};
  }

  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    const ExecutionSpace& space = a_.space();
    const std::int64_t rows = a_.block_rows();
    Real* const permuted = factors_ ? factors_->vector().data() : nullptr;
    const int* const positions = factors_ ? factors_->positions().data() : nullptr;
    const Real* const pressure = amg_ ? amg_->solution().data() : nullptr;
    with_block_size(a_.block_size(), [&](auto size) {
      constexpr int b = decltype(size)::value;
      if (amg_) {
        pressure_->restrict_to_pressure(r.data(), amg_->rhs().data());
        amg_->cycle();
        if (factors_) pressure_->subtract_pressure(r.data(), pressure, positions, permuted);
      } else {
        for_each("breccia::scatter", space, rows, Scatter<Scalar, Real, b>{r.data(), positions, permuted}, b);
      }
      if (factors_) factors_->solve(space);
      for_each("breccia::collect", space, rows,
               Collect<Scalar, Real, b>{permuted, positions, pressure, pressure_index_, scale_, z.data()}, b);
    });
  }

 private:
  BlockMatrix<Scalar> a_;
  double scale_ = 1;
  int pressure_index_ = 0;
  std::optional<PressureSystem<Scalar, Real>> pressure_;
  std::optional<Amg<Real>> amg_;
  std::optional<Factorisation<Real>> factors_;
};

/// No preconditioning, but for a scaling that keeps a Krylov method's products in range.
template <class Scalar>
class Scaling final : public Preconditioner<Scalar> {
 public:
  explicit Scaling(const BlockMatrix<Scalar>& a) : a_(a), kernels_(a.space(), a.halo(), a.size()) {}

  Setup update(Reuse reuse) override {
    if (reuse == Reuse::nothing) scale_ = unit_scale(a_);
    return {std::min(reuse, Reuse::structure), std::nullopt};
  }
  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    kernels_.combine(z.data(), {{scale_, r.data()}});
  }

 private:
  BlockMatrix<Scalar> a_;
  VectorKernels<Scalar> kernels_;
  double scale_ = 1;
};

}  // namespace

template <class Scalar, class Real>
std::unique_ptr<Preconditioner<Scalar>> make_preconditioner(const BlockMatrix<Scalar>& a, const Stages& stages) {
  if (!stages.pressure && !stages.factors) return std::make_unique<Scaling<Scalar>>(a);
  return std::make_unique<Staged<Scalar, Real>>(a, stages);
}

#define BRECCIA_INSTANTIATE(Scalar, Real)                                                                        \
  template std::unique_ptr<Preconditioner<Scalar>> make_preconditioner<Scalar, Real>(const BlockMatrix<Scalar>&, \
                                                                                     const Stages&);
BRECCIA_FOR_PRECISIONS(BRECCIA_INSTANTIATE)

}  // namespace breccia
