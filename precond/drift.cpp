#include <breccia/precond/drift.hpp>

namespace breccia {

namespace {

enum Measure { size_since_build, size_since_refresh, sum_since_refresh, jumps_since_refresh, measures };

template <class Real>
struct RowDrift {
  CsrRows<Real> a;
  Real* latest;
  const Real* at_refresh;
  const Real* at_build;
  Real jump;

  /// From 0 for equal values to 1 for unrelated or non-finite ones. A factor of 2 gives 1/3.
  KOKKOS_FORCEINLINE_FUNCTION static Real change(Real now, Real then, Real noise) {
    return now == then ? 0 : smaller(Real(1), magnitude(now - then) / (magnitude(now) + magnitude(then) + noise));
  }

  KOKKOS_FORCEINLINE_FUNCTION SmallVector<double, measures> operator()(std::int64_t i) const {
    Real size = 0;
    Real sum = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      size += magnitude(a.values[k]);
      sum += a.values[k];
    }
    latest[2 * i] = size;
    latest[2 * i + 1] = sum;
    const Real moved = change(size, at_refresh[2 * i], 0);
    return {{change(size, at_build[2 * i], 0), moved, change(sum, at_refresh[2 * i + 1], Real(1e-5) * size),
             !(size <= jump * at_refresh[2 * i]) ? 1.0 : 0.0}};
  }
};

}  // namespace

template <class Real>
Drift<Real>::Drift(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo)
    : a_(a),
      global_rows_(double(halo.global_rows())),
      reducer_(space, halo.communicator()),
      latest_(allocate<Real>("amg_drift", 2 * std::size_t(halo.owned()))),
      at_refresh_(filled(space, "amg_drift", latest_.size(), Real(0))),
      at_build_(filled(space, "amg_drift", latest_.size(), Real(0))) {
  advice();
  refreshed();
  Kokkos::deep_copy(space, at_build_, at_refresh_);
}

template <class Real>
Reuse Drift<Real>::advice() const {
  const auto sums = reducer_.run<Combine::sum, measures>(
      "breccia::amg_drift", a_.pattern.rows, RowDrift<Real>{a_, latest_.data(), at_refresh_.data(), at_build_.data(), Real(KNOB("JUMP", 30))});
  if (KNOB("SHOWD", 0) != 0) fprintf(stderr, "build %.3f size %.3f sum %.3f jumps %g ", sums[0] / global_rows_, sums[1] / global_rows_, sums[2] / global_rows_, sums[3]);
  if (sums[size_since_build] > KNOB("DB", 0.4) * global_rows_) return Reuse::nothing;
  const bool stale = sums[size_since_refresh] > KNOB("DS", 0.1) * global_rows_ || sums[sum_since_refresh] > KNOB("DR", 0.4) * global_rows_ ||
                     sums[jumps_since_refresh] > KNOB("DJ", 10);
  return stale ? Reuse::structure : Reuse::coarse_levels;
}

template class Drift<float>;
template class Drift<double>;

}  // namespace breccia
