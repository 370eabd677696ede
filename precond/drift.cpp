#include <breccia/precond/drift.hpp>

namespace breccia {

namespace {

// Changes run from 0 for equal values to 1 for unrelated ones; a factor of 2 gives 1/3. The limits
// are on the mean over the rows.
constexpr double size_limit_for_grids = 0.4;
constexpr double size_limit = 0.1;
constexpr double sum_limit = 0.4;  // a time step that has doubled is just within it

// Rows that grow this much, as when a fault or a well opens, cost iterations however few they are.
constexpr int jump = 30;
constexpr int jumps_limit = 10;
// So does one well that changes its control, or its strength threefold.
constexpr double hub_limit = 0.5;

enum Measure { size_since_build, size_since_refresh, sum_since_refresh, jumps_since_refresh, measures };

template <class Real>
struct RowMeasures {
  Real size = 0;
  Real sum = 0;

  KOKKOS_FORCEINLINE_FUNCTION RowMeasures(const CsrRows<Real>& a, std::int64_t i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      size += magnitude(a.values[k]);
      sum += a.values[k];
    }
  }
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real change(Real now, Real then, Real noise) {
  return now == then ? 0 : smaller(Real(1), magnitude(now - then) / (magnitude(now) + magnitude(then) + noise));
}

}  // namespace

template <class Real>
Drift<Real>::Drift(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, int hubs)
    : a_(a),
      first_hub_(halo.owned() - hubs),
      global_rows_(double(halo.global_rows())),
      reducer_(space, halo.communicator()),
      built_sizes_(allocate<Real>("amg_drift", halo.owned())),
      sizes_(allocate<Real>("amg_drift", halo.owned())),
      sums_(allocate<Real>("amg_drift", halo.owned())) {
  refreshed(space);
  Kokkos::deep_copy(space, built_sizes_, sizes_);
}

template <class Real>
void Drift<Real>::refreshed(const ExecutionSpace& space) const {
  const CsrRows<Real> a = a_;
  Real* const sizes = sizes_.data();
  Real* const sums = sums_.data();
  const auto note = KOKKOS_LAMBDA(int i) {
    const RowMeasures<Real> row(a, i);
    sizes[i] = row.size;
    sums[i] = row.sum;
  };
  for_each("breccia::amg_note_rows", space, a_.pattern.rows, note, a_.pattern.mean_length());
}

template <class Real>
Reuse Drift<Real>::advice() const {
  const CsrRows<Real> a = a_;
  const Real* const built_sizes = built_sizes_.data();
  const Real* const sizes = sizes_.data();
  const Real* const sums = sums_.data();
  const int first_hub = first_hub_;
  const auto compare = KOKKOS_LAMBDA(std::int64_t i) {
    const RowMeasures<Real> row(a, i);
    const Real in_size = change(row.size, sizes[i], Real(0)), in_sum = change(row.sum, sums[i], Real(1e-5) * row.size);
    const double jumps = i >= first_hub && larger(in_size, in_sum) > hub_limit ? jumps_limit + 1
                         : row.size <= jump * sizes[i]                         ? 0
                                                                               : 1;
    return SmallVector<double, measures>{{change(row.size, built_sizes[i], Real(0)), in_size, in_sum, jumps}};
  };
  const auto total = reducer_.run<Combine::sum, measures>("breccia::amg_drift", a_.pattern.rows, compare);
  if (total[size_since_build] > size_limit_for_grids * global_rows_) return Reuse::nothing;
  const bool stale = total[size_since_refresh] > size_limit * global_rows_ ||
                     total[sum_since_refresh] > sum_limit * global_rows_ || total[jumps_since_refresh] > jumps_limit;
  return stale ? Reuse::structure : Reuse::coarse_levels;
}

template class Drift<float>;
template class Drift<double>;

}  // namespace breccia
