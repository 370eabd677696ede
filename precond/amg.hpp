#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/core/redistribution.hpp>
#include <breccia/precond/coarse_solver.hpp>
#include <breccia/precond/csr.hpp>
#include <breccia/precond/drift.hpp>
#include <breccia/precond/galerkin.hpp>
#include <breccia/precond/interpolation.hpp>
#include <memory>
#include <vector>

namespace breccia {

/// How an AMG cycle smooths.
struct Cycle {
  /// Jacobi sweeps down, and again up, on each level. With 0 there is one, but the two largest levels
  /// sweep one way only: where a smoother follows, as in CPR, that halves the work and costs next
  /// to no iterations.
  int sweeps = 1;
  double damping = 1;  ///< A factor on Jacobi's weights, which by themselves are just stable.
  bool transposed = false;
};

/// Where a hierarchy starts, within one that has been gathered onto fewer ranks on the way down.
struct Descent {
  int depth = 0;   ///< The levels above.
  int stride = 1;  ///< Only every so many ranks have rows.
  int wells = 0;   ///< This rank's last rows, if they are those of wells.
};

/// Classical algebraic multigrid for a scalar matrix with a positive diagonal: a V-cycle with Jacobi
/// sweeps, or the transpose of that cycle. Calls are collective.
template <class Real>
class Amg {
 public:
  /// Chooses the coarse grids for A's current values, and shares those values. If `scratch` is large
  /// enough, it is overwritten here and by `update`, in place of memory of its own.
  Amg(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, const Cycle& cycle = {},
      Vector<Real> scratch = {}, const Descent& descent = {});

  /// Takes in A's current values, and returns what it kept: at most `reuse`, and less if they have
  /// moved far. With the structure kept, interpolation weights and coarse matrices are recomputed.
  /// If it returns Reuse::nothing, the caller must construct a new Amg.
  Reuse update(Reuse reuse);
  /// Keeps the structure, however far the values have moved.
  void refresh();

  /// `cycle` reads `rhs` and writes `solution`, which has room for ghosts.
  const Vector<Real>& rhs() const { return levels_.front().b; }
  const Vector<Real>& solution() const { return levels_.front().result(); }
  void cycle();

  /// The matrix of each level, finest first, down to where it is gathered.
  std::vector<Csr<Real>> matrices() const;
  std::vector<AmgLevel> hierarchy() const;

 private:
  struct Level {
    Level(const ExecutionSpace& space, const Csr<Real>& matrix, const Halo& rows, bool transposed);
    Csr<Real> a;
    Halo halo;
    std::optional<Transposition> transposition;
    Csr<Real> applied;  // a, or its transpose
    RowSplit split;
    Vector<Real> relaxation;  // Jacobi's damped inverse diagonal
    Vector<Real> b;
    Vector<Real> x, work;  // sweeps go to and fro between these; the one not in use takes the residual
    int sweeps_down = 0;
    int sweeps_up = 0;

    const Halo& applied_halo() const { return transposition ? transposition->halo() : halo; }
    /// Where the iterate is after `done` sweeps, the first of which starts from zero and works in place.
    const Vector<Real>& iterate(int done) const { return (done - std::min(sweeps_down, 1)) % 2 == 0 ? x : work; }
    const Vector<Real>& result() const { return iterate(sweeps_down + sweeps_up); }
    void sweep(const ExecutionSpace& space, int first, int last) const;
  };
  struct Transfer {
    Interpolation<Real> interpolation;
    Galerkin<Real> galerkin;
  };

  bool add_level();
  void gather(int stride);
  void choose_sweeps();
  void update_smoother(const ExecutionSpace& space, const Level& level) const;
  void update_transfer(const ExecutionSpace& space, std::size_t level) const;
  void update_solvers(const ExecutionSpace& space) const;
  void run_cycle(const ExecutionSpace& space) const;
  void run(Replay& replay, const Replay::Work& work) const;

  ExecutionSpace space_;
  Cycle cycle_;
  Descent descent_;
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
