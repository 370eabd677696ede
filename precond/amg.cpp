#include <breccia/core/small_block.hpp>
#include <breccia/precond/amg.hpp>
#include <utility>

namespace breccia {

namespace {

// Coarsening has stalled if it keeps more than this share of the rows. The level is then factorised,
// unless it is so large that the factors would dwarf the problem.
constexpr double stalled_share = 0.85;
constexpr std::int64_t most_sparse_rows = 50000;

/// 1 / a_ii, damped as far as the row's couplings ask: Jacobi converges below 2 / sum |a_ij|.
template <class Real>
void compute_relaxation(const ExecutionSpace& space, const Csr<Real>& matrix, Real* relaxation) {
  const CsrRows<Real> a = matrix;
  const auto compute = KOKKOS_LAMBDA(int i) {
    Real diagonal = 0;
    Real total = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      diagonal = a.columns[k] == i ? a.values[k] : diagonal;
      total += magnitude(a.values[k]);
    }
    const Real divisor = larger(magnitude(diagonal), total / Real(1.7));
    relaxation[i] = divisor > 0 ? (diagonal < 0 ? -1 : 1) / divisor : 0;
  };
  for_each("breccia::amg_relaxation", space, matrix.pattern.rows, compute, matrix.pattern.mean_length());
}

template <class Real>
void sweep_from_zero(const ExecutionSpace& space, int rows, const Real* relaxation, const Real* b, Real* x) {
  for_each(
      "breccia::amg_first_sweep", space, rows, KOKKOS_LAMBDA(int i) { x[i] = relaxation[i] * b[i]; });
}

template <class Real>
void compute_residual(const ExecutionSpace& space, const Csr<Real>& a, const Real* b, const Real* x, Real* r) {
  for_each_product(
      "breccia::amg_residual", space, a, x, KOKKOS_LAMBDA(int i, Real product) { r[i] = b[i] - product; });
}

/// b = R r, and x = a sweep from zero on it, or zero if there is no `relaxation`.
template <class Real>
void restrict_residual(const ExecutionSpace& space, const Csr<Real>& restriction, const Real* r, const Real* relaxation,
                       Real* b, Real* x) {
  for_each_product(
      "breccia::amg_restrict", space, restriction, r, KOKKOS_LAMBDA(int i, Real product) {
        b[i] = product;
        x[i] = relaxation != nullptr ? relaxation[i] * product : 0;
      });
}

template <class Real>
void sweep(const ExecutionSpace& space, const Csr<Real>& a, const Real* relaxation, const Real* b, const Real* x,
           Real* next) {
  for_each_product(
      "breccia::amg_sweep", space, a, x,
      KOKKOS_LAMBDA(int i, Real product) { next[i] = x[i] + relaxation[i] * (b[i] - product); });
}

}  // namespace

template <class Real>
Amg<Real>::Level::Level(const Csr<Real>& matrix, const Halo& rows)
    : a(matrix),
      halo(rows),
      relaxation(allocate<Real>("amg_relaxation", rows.owned())),
      b(allocate<Real>("amg_b", rows.owned())),
      x(allocate<Real>("amg_x", rows.extent())),
      work(allocate<Real>("amg_work", rows.extent())) {}

template <class Real>
Amg<Real>::Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool smoothed_after,
               Vector<Real> scratch)
    : space_(space), kernels_only_(!halo.distributed()), scratch_(std::move(scratch)), drift_(space, a, halo) {
  levels_.emplace_back(a, halo);
  while (add_level()) update_transfer(space_, transfers_.size() - 1);
  update_solvers(space_);
  if (smoothed_after && !transfers_.empty()) levels_[0].sweeps_up = false;
  if (smoothed_after && transfers_.size() > 1) levels_[1].sweeps_down = false;
}

template <class Real>
bool Amg<Real>::add_level() {
  Level& last = levels_.back();
  const std::int64_t rows = last.halo.global_rows();
  if (rows <= dense_rows) {
    coarse_solver_ = make_dense_solver(space_, last.a, last.halo);
    return false;
  }
  const Splitting splitting = coarsen(space_, last.a, last.halo, transfers_.empty());
  const std::int64_t coarse_rows = last.halo.communicator()->sum(splitting.coarse_rows);
  if (coarse_rows == 0) return false;
  if (double(coarse_rows) > stalled_share * double(rows)) {
    if (rows <= most_sparse_rows) coarse_solver_ = make_sparse_solver(space_, last.a);
    kernels_only_ = kernels_only_ && !coarse_solver_;
    return false;
  }

  CoarsePoints points(last.halo, splitting.coarse_rows);
  const Interpolation<Real> interpolation(space_, last.a, last.halo, splitting, points);
  const Galerkin<Real> galerkin(space_, last.a.pattern, interpolation, points);
  const std::size_t scratch = std::max(std::size_t(last.halo.extent()) * slots, galerkin.scratch_size(space_));
  if (scratch_.size() < scratch) scratch_ = allocate<Real>("amg_scratch", scratch);
  grow(space_, last.b, interpolation.rows().extent());
  grow(space_, last.work, interpolation.rows().extent());
  transfers_.push_back({interpolation, galerkin});
  levels_.emplace_back(galerkin.coarse(), points.halo(space_));
  return true;
}

template <class Real>
void Amg<Real>::update_transfer(const ExecutionSpace& space, std::size_t level) const {
  const Transfer& transfer = transfers_[level];
  transfer.interpolation.update(space, levels_[level].a, scratch_.data());
  transfer.galerkin.update(space, levels_[level].a, transfer.interpolation, scratch_.data());
}

template <class Real>
void Amg<Real>::update_solvers(const ExecutionSpace& space) const {
  for (const Level& level : levels_) compute_relaxation(space, level.a, level.relaxation.data());
  if (coarse_solver_) coarse_solver_->update(space);
}

template <class Real>
void Amg<Real>::run_cycle(const ExecutionSpace& space) const {
  const std::size_t last = transfers_.size();
  const Level& finest = levels_.front();
  sweep_from_zero(space, finest.halo.owned(), finest.relaxation.data(), finest.b.data(), finest.x.data());
  for (std::size_t l = 0; l < last; ++l) {
    const Level& level = levels_[l];
    const Level& next = levels_[l + 1];
    if (level.sweeps_down) {
      level.halo.update_ghosts(space, level.x.data());
      compute_residual(space, level.a, level.b.data(), level.x.data(), level.work.data());
    }
    Real* const residual = (level.sweeps_down ? level.work : level.b).data();
    transfers_[l].interpolation.rows().update_ghosts(space, residual);
    restrict_residual(space, transfers_[l].galerkin.restriction(), residual,
                      next.sweeps_down ? next.relaxation.data() : nullptr, next.b.data(), next.x.data());
  }
  for (std::size_t l = last + 1; l-- > 0;) {
    const Level& level = levels_[l];
    if (l < last) transfers_[l].interpolation.prolong(space, levels_[l + 1].result().data(), level.x.data());
    if (l == last && coarse_solver_) {
      coarse_solver_->solve(space, level.b, level.work);
    } else if (level.sweeps_up) {
      level.halo.update_ghosts(space, level.x.data());
      sweep(space, level.a, level.relaxation.data(), level.b.data(), level.x.data(), level.work.data());
    }
    level.halo.update_ghosts(space, level.result().data());
  }
}

template <class Real>
void Amg<Real>::run(Replay& replay, const Replay::Work& work) const {
  kernels_only_ ? replay.run(space_, work) : work(space_);
}

template <class Real>
Reuse Amg<Real>::update(Reuse reuse) {
  reuse = std::min(reuse, drift_.advice());
  if (transfers_.empty()) reuse = std::min(reuse, Reuse::structure);  // there are no coarse matrices to keep
  if (reuse == Reuse::coarse_levels) compute_relaxation(space_, levels_[0].a, levels_[0].relaxation.data());
  if (reuse == Reuse::structure) {
    run(update_replay_, [this](const ExecutionSpace& space) {
      for (std::size_t level = 0; level < transfers_.size(); ++level) update_transfer(space, level);
      update_solvers(space);
      drift_.refreshed(space);
    });
  }
  return reuse;
}

template <class Real>
void Amg<Real>::cycle() {
  run(cycle_replay_, [this](const ExecutionSpace& space) { run_cycle(space); });
}

template <class Real>
std::vector<Csr<Real>> Amg<Real>::matrices() const {
  std::vector<Csr<Real>> list;
  list.reserve(levels_.size());
  for (const Level& level : levels_) list.push_back(level.a);
  return list;
}

template class Amg<float>;
template class Amg<double>;

}  // namespace breccia
