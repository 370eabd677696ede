#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/precond/coarse_solver.hpp>
#include <breccia/precond/csr.hpp>
#include <breccia/precond/drift.hpp>
#include <breccia/precond/galerkin.hpp>
#include <breccia/precond/interpolation.hpp>
#include <memory>
#include <vector>

namespace breccia {

/// Classical algebraic multigrid for a scalar matrix with a positive diagonal: a V-cycle with one
/// Jacobi sweep down and one up. Calls are collective.
template <class Real>
class Amg {
 public:
  /// Chooses the coarse grids for A's current values, and shares those values. If the result is
  /// `smoothed_after` by the caller, as in CPR, the finest level's last sweep is left out.
  Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool smoothed_after);

  /// Takes in A's current values, and returns what it kept: at most `reuse`, and less if they have
  /// moved far. With the structure kept, interpolation weights and coarse matrices are recomputed.
  /// If it returns Reuse::nothing, the caller must construct a new Amg.
  Reuse update(Reuse reuse);

  /// `cycle` reads `rhs` and writes `solution`, ghosts included.
  const Vector<Real>& rhs() const { return levels_.front().b; }
  const Vector<Real>& solution() const { return skips_last_sweep() ? levels_.front().x : levels_.front().solution; }
  void cycle();

  /// The matrix of each level, finest first.
  std::vector<Csr<Real>> matrices() const;

 private:
  struct Level {
    Level(const Csr<Real>& matrix, const Halo& rows);
    Csr<Real> a;
    Halo halo;
    Vector<Real> relaxation;  // Jacobi's damped inverse diagonal
    Vector<Real> b;
    Vector<Real> x;         // before the last sweep
    Vector<Real> solution;  // holds the residual on the way down
  };
  struct Transfer {
    Interpolation<Real> interpolation;
    Galerkin<Real> galerkin;
  };

  bool skips_last_sweep() const { return smoothed_after_ && !transfers_.empty(); }
  bool add_level();
  void update_transfer(const ExecutionSpace& space, std::size_t level) const;
  void update_solvers(const ExecutionSpace& space) const;
  void run_cycle(const ExecutionSpace& space) const;
  void run(Replay& replay, const Replay::Work& work) const;

  ExecutionSpace space_;
  bool smoothed_after_;
  std::vector<Level> levels_;
  std::vector<Transfer> transfers_;                    // from each level but the last to the next
  std::unique_ptr<CoarseSolver<Real>> coarse_solver_;  // null if the last level is only smoothed
  bool kernels_only_ = false;                          // no step needs the host
  Vector<Real> scratch_;
  Drift<Real> drift_;
  Replay update_replay_;
  Replay cycle_replay_;
};

}  // namespace breccia
