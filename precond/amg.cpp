#include <breccia/core/small_block.hpp>
#include <breccia/precond/amg.hpp>
#include <cstdio>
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
  const Real reach = Real(KNOB("OMEGA", 1.7));
  const auto compute = KOKKOS_LAMBDA(int i) {
    Real diagonal = 0;
    Real total = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      diagonal = a.columns[k] == i ? a.values[k] : diagonal;
      total += magnitude(a.values[k]);
    }
    const Real divisor = larger(magnitude(diagonal), total / reach);
    relaxation[i] = divisor > 0 ? (diagonal < 0 ? -1 : 1) / divisor : 0;
  };
  for_each("breccia::amg_relaxation", space, matrix.pattern.rows, compute, matrix.pattern.mean_length());
}

/// A level as kernels take it.
template <class Real>
struct LevelVectors {
  const Real* relaxation;
  Real* b;
  Real* x;
  Real* solution;
};

template <class Real>
void smooth_from_zero(const ExecutionSpace& space, int rows, const LevelVectors<Real>& v) {
  for_each(
      "breccia::amg_presmooth", space, rows, KOKKOS_LAMBDA(int i) { v.x[i] = v.relaxation[i] * v.b[i]; });
}

template <class Real>
void compute_residual(const ExecutionSpace& space, const Csr<Real>& a, const LevelVectors<Real>& v) {
  for_each_product(
      "breccia::amg_residual", space, a, v.x, KOKKOS_LAMBDA(int i, Real product) { v.solution[i] = v.b[i] - product; });
}

/// Also does the coarse level's first sweep.
template <class Real>
void restrict_residual(const ExecutionSpace& space, const Csr<Real>& r, const LevelVectors<Real>& fine,
                       const LevelVectors<Real>& coarse) {
  for_each_product(
      "breccia::amg_restrict", space, r, fine.solution, KOKKOS_LAMBDA(int i, Real product) {
        coarse.b[i] = product;
        coarse.x[i] = coarse.relaxation[i] * product;
      });
}

template <class Real>
void smooth(const ExecutionSpace& space, const Csr<Real>& a, const LevelVectors<Real>& v) {
  for_each_product(
      "breccia::amg_postsmooth", space, a, v.x,
      KOKKOS_LAMBDA(int i, Real product) { v.solution[i] = v.x[i] + v.relaxation[i] * (v.b[i] - product); });
}

}  // namespace

template <class Real>
Amg<Real>::Level::Level(const Csr<Real>& matrix, const Halo& rows)
    : a(matrix),
      halo(rows),
      relaxation(allocate<Real>("amg_relaxation", rows.owned())),
      b(allocate<Real>("amg_b", rows.owned())),
      x(allocate<Real>("amg_x", rows.extent())),
      solution(allocate<Real>("amg_solution", rows.extent())) {}

template <class Real>
Amg<Real>::Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool smoothed_after) : space_(space), smoothed_after_(smoothed_after), kernels_only_(halo.local()), drift_(space, a, halo) {
  levels_.emplace_back(a, halo);
  while (add_level()) update_transfer(space_, transfers_.size() - 1);
  update_solvers(space_);
  if (KNOB("SHOW", 0) != 0) {
    for (auto& l : levels_) fprintf(stderr, "%d/%d(%.1f) ", l.a.pattern.rows, l.a.pattern.entries(), l.a.pattern.entries() / (l.a.pattern.rows + 0.));
    fprintf(stderr, "\n");
  }
}

template <class Real>
bool Amg<Real>::add_level() {
  const Level& last = levels_.back();
  const std::int64_t rows = last.halo.global_rows();
  if (rows <= dense_rows) {
    coarse_solver_ = make_dense_solver(space_, last.a, last.halo);
    return false;
  }
  Splitting splitting = coarsen(space_, last.a, transfers_.empty());
  const std::int64_t coarse_rows = last.halo.communicator()->sum(splitting.coarse_rows);
  if (coarse_rows == 0) return false;
  if (double(coarse_rows) > stalled_share * double(rows)) {
    if (rows <= most_sparse_rows) coarse_solver_ = make_sparse_solver(space_, last.a);
    kernels_only_ = kernels_only_ && !coarse_solver_;
    return false;
  }

  const Interpolation<Real> interpolation(space_, last.a, last.halo, std::move(splitting));
  const Galerkin<Real> galerkin(space_, last.a.pattern, interpolation);
  const std::size_t scratch = std::max(std::size_t(last.halo.owned()) * slots, galerkin.scratch_size(space_));
  if (scratch_.size() < scratch) scratch_ = allocate<Real>("amg_scratch", scratch);
  transfers_.push_back({interpolation, galerkin});
  levels_.emplace_back(galerkin.coarse(), interpolation.coarse_halo());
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
  const auto vectors = [&](std::size_t l) {
    const Level& level = levels_[l];
    return LevelVectors<Real>{level.relaxation.data(), level.b.data(), level.x.data(), level.solution.data()};
  };
  const std::size_t last = transfers_.size();

  smooth_from_zero(space, levels_[0].halo.owned(), vectors(0));
  for (std::size_t l = 0; l < last; ++l) {
    levels_[l].halo.update_ghosts(space, levels_[l].x);
    auto v = vectors(l);
    if (int(KNOB("NOPRE", 0)) >> l & 1) { fill(space, levels_[l].x, 0); v.solution = v.b; } else
    compute_residual(space, levels_[l].a, vectors(l));
    restrict_residual(space, transfers_[l].galerkin.restriction(), v, vectors(l + 1));
  }
  for (std::size_t l = last + 1; l-- > 0;) {
    const Level& level = levels_[l];
    if (l == last && coarse_solver_) {
      coarse_solver_->solve(space, level.b, level.solution);
      continue;
    }
    if (l < last) transfers_[l].interpolation.prolong(space, levels_[l + 1].solution.data(), level.x.data());
    level.halo.update_ghosts(space, level.x);
    if (l == 0 && skips_last_sweep()) return;
    smooth(space, level.a, vectors(l));
  }
  levels_[0].halo.update_ghosts(space, solution());
}

template <class Real>
void Amg<Real>::run(Replay& replay, const Replay::Work& work) const {
  kernels_only_ && KNOB("GRAPH", 1) != 0 ? replay.run(space_, work) : work(space_);
}

template <class Real>
Reuse Amg<Real>::update(Reuse reuse) {
  // A single level has no coarse matrices to keep.
  reuse = std::min({reuse, drift_.advice(), transfers_.empty() ? Reuse::structure : reuse});
  if (reuse == Reuse::coarse_levels) compute_relaxation(space_, levels_[0].a, levels_[0].relaxation.data());
  if (reuse == Reuse::structure) {
    run(update_replay_, [this](const ExecutionSpace& space) {
      for (std::size_t level = 0; level < transfers_.size(); ++level) update_transfer(space, level);
      update_solvers(space);
    });
    drift_.refreshed();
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
