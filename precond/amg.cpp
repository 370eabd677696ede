#include <breccia/core/small_block.hpp>
#include <breccia/precond/amg.hpp>
#include <breccia/precond/gathered_solver.hpp>
#include <utility>

namespace breccia {

namespace {

// Coarsening has stalled if it keeps more than this share of the rows. The level is then factorised,
// unless it is so large that the factors would dwarf the problem.
constexpr double stalled_share = 0.85;
constexpr std::int64_t most_sparse_rows = 50000;

// With fewer rows than this for each rank, messages take longer than the work, and a level moves to
// a share of the ranks.
constexpr std::int64_t least_rank_rows = on_gpu ? 4000 : 100;
constexpr int gathered_ranks = 16;

/// 1 / a_ii, damped as far as the row's couplings ask: Jacobi converges below 2 / sum |a_ij|.
template <class Real>
void compute_relaxation(const ExecutionSpace& space, const Csr<Real>& matrix, Real damping, Real* relaxation) {
  const CsrRows<Real> a = matrix;
  const auto compute = KOKKOS_LAMBDA(int i) {
    Real diagonal = 0;
    Real total = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      diagonal = a.columns[k] == i ? a.values[k] : diagonal;
      total += magnitude(a.values[k]);
    }
    const Real divisor = larger(magnitude(diagonal), total / Real(1.7));
    relaxation[i] = divisor > 0 ? (diagonal < 0 ? -damping : damping) / divisor : 0;
  };
  for_each("breccia::amg_relaxation", space, matrix.pattern.rows, compute, matrix.pattern.mean_length());
}

template <class Real>
void sweep_from_zero(const ExecutionSpace& space, int rows, const Real* relaxation, const Real* b, Real* x) {
  for_each(
      "breccia::amg_first_sweep", space, rows, KOKKOS_LAMBDA(int i) { x[i] = relaxation[i] * b[i]; });
}

template <class Real>
void compute_residual(const ExecutionSpace& space, const Csr<Real>& a, const Rows& rows, const Real* b, const Real* x,
                      Real* r) {
  for_each_product(
      "breccia::amg_residual", space, a, rows, x, KOKKOS_LAMBDA(int i, Real product) { r[i] = b[i] - product; });
}

/// b = R r, and x = a sweep from zero on it, or zero if there is no `relaxation`.
template <class Real>
void restrict_residual(const ExecutionSpace& space, const Csr<Real>& restriction, const Real* r, const Real* relaxation,
                       Real* b, Real* x) {
  for_each_product(
      "breccia::amg_restrict", space, restriction, Rows{restriction.pattern.rows}, r,
      KOKKOS_LAMBDA(int i, Real product) {
        b[i] = product;
        x[i] = relaxation != nullptr ? relaxation[i] * product : 0;
      });
}

template <class Real>
void jacobi(const ExecutionSpace& space, const Csr<Real>& a, const Rows& rows, const Real* relaxation, const Real* b,
            const Real* x, Real* next) {
  for_each_product(
      "breccia::amg_sweep", space, a, rows, x,
      KOKKOS_LAMBDA(int i, Real product) { next[i] = x[i] + relaxation[i] * (b[i] - product); });
}

}  // namespace

template <class Real>
Amg<Real>::Level::Level(const ExecutionSpace& space, const Csr<Real>& matrix, const Halo& rows, bool transposed)
    : a(matrix),
      halo(rows),
      applied(matrix),
      relaxation(allocate<Real>("amg_relaxation", rows.owned())),
      b(filled(space, "amg_b", rows.owned(), Real(0))) {
  if (transposed) {
    transposition.emplace(space, a.pattern, halo);
    applied = {transposition->pattern(), allocate<Real>("amg_transpose", transposition->pattern().entries())};
  }
  split = RowSplit(space, applied.pattern, applied_halo());
  x = filled(space, "amg_x", std::max(halo.extent(), applied_halo().extent()), Real(0));
  work = filled(space, "amg_work", x.size(), Real(0));
}

template <class Real>
void Amg<Real>::Level::sweep(const ExecutionSpace& space, int first, int last) const {
  for (int done = first; done < last; ++done)
    split.overlap(space, applied_halo(), iterate(done).data(), 1, [&](const Rows& rows) {
      jacobi(space, applied, rows, relaxation.data(), b.data(), iterate(done).data(), iterate(done + 1).data());
    });
}

template <class Real>
Amg<Real>::Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, const Cycle& cycle,
               Vector<Real> scratch, const Descent& descent)
    : space_(space),
      cycle_(cycle),
      descent_(descent),
      kernels_only_(!halo.distributed()),
      scratch_(std::move(scratch)),
      drift_(space, a, halo, descent.wells) {
  levels_.emplace_back(space, a, halo, cycle.transposed);
  while (add_level()) update_transfer(space_, transfers_.size() - 1);
  update_solvers(space_);
  choose_sweeps();
}

template <class Real>
void Amg<Real>::choose_sweeps() {
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    Level& level = levels_[l];
    level.sweeps_down = level.sweeps_up = coarse_solver_ && l == transfers_.size() ? 0 : std::max(cycle_.sweeps, 1);
    if (cycle_.sweeps > 0 || l == transfers_.size()) continue;
    if (descent_.depth + l == 0) level.sweeps_up = 0;
    if (descent_.depth + l == 1) level.sweeps_down = 0;
    if (cycle_.transposed) std::swap(level.sweeps_down, level.sweeps_up);
  }
}

template <class Real>
void Amg<Real>::gather(int stride) {
  coarse_solver_ = make_gathered_solver(space_, levels_.back().a, levels_.back().halo, cycle_,
                                        {descent_.depth + int(transfers_.size()), stride});
}

template <class Real>
bool Amg<Real>::add_level() {
  Level& last = levels_.back();
  const std::int64_t rows = last.halo.global_rows();
  const int ranks = last.halo.communicator()->size();
  if (ranks > 1 && rows < least_rank_rows * divide_up(ranks, descent_.stride)) {
    gather(descent_.stride * gathered_ranks);
    return false;
  }
  if (rows <= dense_rows) {
    coarse_solver_ = make_dense_solver(last.applied);
    return false;
  }
  const Splitting splitting = coarsen(space_, last.a, last.halo, descent_.depth == 0 && transfers_.empty());
  const std::int64_t coarse_rows = last.halo.communicator()->sum(splitting.coarse_rows);
  if (coarse_rows == 0) return false;
  if (double(coarse_rows) > stalled_share * double(rows)) {
    if (rows > most_sparse_rows) return false;
    if (ranks > 1) {
      gather(ranks);
    } else {
      coarse_solver_ = make_sparse_solver(space_, last.applied);
    }
    kernels_only_ = false;
    return false;
  }

  CoarsePoints points(last.halo, splitting.coarse_rows);
  const Interpolation<Real> interpolation(space_, last.a, last.halo, splitting, points);
  const Galerkin<Real> galerkin(space_, last.a.pattern, interpolation, points);
  const std::size_t scratch = std::max(std::size_t(last.halo.extent()) * slots, galerkin.scratch_size(space_));
  if (scratch_.size() < scratch) scratch_ = allocate<Real>("amg_scratch", scratch);
  for (Vector<Real>* vector : {&last.b, &last.x, &last.work}) grow(space_, *vector, interpolation.rows().extent());
  transfers_.push_back({interpolation, galerkin});
  levels_.emplace_back(space_, galerkin.coarse(), points.halo(space_), cycle_.transposed);
  return true;
}

template <class Real>
void Amg<Real>::update_transfer(const ExecutionSpace& space, std::size_t level) const {
  const Transfer& transfer = transfers_[level];
  transfer.interpolation.update(space, levels_[level].a, scratch_.data());
  transfer.galerkin.update(space, levels_[level].a, transfer.interpolation, scratch_.data());
}

template <class Real>
void Amg<Real>::update_smoother(const ExecutionSpace& space, const Level& level) const {
  compute_relaxation(space, level.a, Real(cycle_.damping), level.relaxation.data());
  if (level.transposition) level.transposition->transpose(space, level.a.values.data(), 1, level.applied.values.data());
}

template <class Real>
void Amg<Real>::update_solvers(const ExecutionSpace& space) const {
  for (const Level& level : levels_) update_smoother(space, level);
  if (coarse_solver_) coarse_solver_->update(space);
}

template <class Real>
void Amg<Real>::run_cycle(const ExecutionSpace& space) const {
  const std::size_t last = transfers_.size();
  const Level& finest = levels_.front();
  if (finest.sweeps_down > 0) {
    sweep_from_zero(space, finest.halo.owned(), finest.relaxation.data(), finest.b.data(), finest.x.data());
  } else {
    fill(space, finest.x, 0);
  }
  for (std::size_t l = 0; l < last; ++l) {
    const Level& level = levels_[l];
    const Level& next = levels_[l + 1];
    level.sweep(space, 1, level.sweeps_down);
    Real* const x = level.iterate(level.sweeps_down).data();
    Real* const residual = (level.sweeps_down > 0 ? level.iterate(level.sweeps_down + 1) : level.b).data();
    if (level.sweeps_down > 0)
      level.split.overlap(space, level.applied_halo(), x, 1, [&](const Rows& rows) {
        compute_residual(space, level.applied, rows, level.b.data(), x, residual);
      });
    transfers_[l].interpolation.rows().update_ghosts(space, residual);
    restrict_residual(space, transfers_[l].galerkin.restriction(), residual,
                      next.sweeps_down > 0 ? next.relaxation.data() : nullptr, next.b.data(), next.x.data());
  }
  const Level& coarsest = levels_.back();
  if (coarse_solver_) {
    coarse_solver_->solve(space, coarsest.b, coarsest.x);
  } else {
    coarsest.sweep(space, 1, coarsest.sweeps_down + coarsest.sweeps_up);
  }
  for (std::size_t l = last; l-- > 0;) {
    const Level& level = levels_[l];
    const Level& next = levels_[l + 1];
    next.halo.update_ghosts(space, next.result().data());
    transfers_[l].interpolation.prolong(space, next.result().data(), level.iterate(level.sweeps_down).data());
    level.sweep(space, level.sweeps_down, level.sweeps_down + level.sweeps_up);
  }
}

template <class Real>
void Amg<Real>::run(Replay& replay, const Replay::Work& work) const {
  if (!kernels_only_) return work(space_);
  replay.run(space_, work);
}

template <class Real>
Reuse Amg<Real>::update(Reuse reuse) {
  reuse = std::min(reuse, drift_.advice());
  if (transfers_.empty()) reuse = std::min(reuse, Reuse::structure);  // there are no coarse matrices to keep
  if (reuse == Reuse::coarse_levels) update_smoother(space_, levels_[0]);
  if (reuse == Reuse::structure) refresh();
  return reuse;
}

template <class Real>
void Amg<Real>::refresh() {
  run(update_replay_, [this](const ExecutionSpace& space) {
    for (std::size_t level = 0; level < transfers_.size(); ++level) update_transfer(space, level);
    update_solvers(space);
    drift_.refreshed(space);
  });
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

template <class Real>
std::vector<AmgLevel> Amg<Real>::hierarchy() const {
  std::vector<AmgLevel> list;
  for (const Level& level : levels_) {
    const Communicator& ranks = *level.halo.communicator();
    list.push_back({level.halo.global_rows(), ranks.sum(level.a.pattern.entries()),
                    int(ranks.sum(level.halo.owned() > 0 ? 1 : 0))});
  }
  const std::vector<AmgLevel> below = coarse_solver_ ? coarse_solver_->hierarchy() : std::vector<AmgLevel>();
  if (!below.empty()) list.pop_back();
  list.insert(list.end(), below.begin(), below.end());
  return list;
}

template class Amg<float>;
template class Amg<double>;

}  // namespace breccia
