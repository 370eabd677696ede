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
  /// `smoothed_after` by the caller, as in CPR, the two largest levels sweep only once each: that
  /// halves the work, and costs CPR next to no iterations. If `scratch` is large enough, it is
  /// overwritten here and by `update`, in place of memory of its own.
  Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool smoothed_after,
      Vector<Real> scratch = {});

  /// Takes in A's current values, and returns what it kept: at most `reuse`, and less if they have
  /// moved far. With the structure kept, interpolation weights and coarse matrices are recomputed.
  /// If it returns Reuse::nothing, the caller must construct a new Amg.
  Reuse update(Reuse reuse);

  /// `cycle` reads `rhs` and writes `solution`, ghosts included.
  const Vector<Real>& rhs() const { return levels_.front().b; }
  const Vector<Real>& solution() const { return levels_.front().result(); }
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
    Vector<Real> x;
    Vector<Real> work;  // the residual on the way down; x after its sweep on the way up
    bool sweeps_down = true;
    bool sweeps_up = true;
    const Vector<Real>& result() const { return sweeps_up ? work : x; }
  };
  struct Transfer {
    Interpolation<Real> interpolation;
    Galerkin<Real> galerkin;
  };

  bool add_level();
  void update_transfer(const ExecutionSpace& space, std::size_t level) const;
  void update_solvers(const ExecutionSpace& space) const;
  void run_cycle(const ExecutionSpace& space) const;
  void run(Replay& replay, const Replay::Work& work) const;

  ExecutionSpace space_;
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
