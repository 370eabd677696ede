// The solvers that can be timed.
#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/solvers/options.hpp>
#include <functional>
#include <memory>
#include <string>

namespace breccia::perf {

/// A solver for the changing values of one matrix, which outlives it.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Brings the system into the solver's own format, if it has one. This counts as upload.
  virtual void load(const Vector<double>& /*rhs*/) {}
  virtual void update() = 0;
  /// Solves from x = 0, and returns the iterations taken. The caller judges the answer.
  virtual int solve(const Vector<double>& rhs, const Vector<double>& x) = 0;
  /// Brings the solution into `x`, if `solve` left it elsewhere. This is not timed.
  virtual void unload(const Vector<double>& /*x*/) {}
  /// How many times the preconditioner was derived from nothing, if the solver tells.
  virtual int rebuilds() const { return 1; }
};

struct Entrant {
  std::string name;
  /// The options have a tolerance.
  std::function<std::unique_ptr<Contender>(const BlockMatrix<double>&, const Options&)> make;
  /// Whether all of its memory and kernels go through Kokkos, where tools see them.
  bool observable = false;
  /// Whether it solves with the transpose, on one rank.
  bool transposed = false;
};

/// The entrants that a list separated by commas names. Throws for a name that this build lacks.
std::vector<Entrant> find_entrants(const std::string& names);
/// The names of all entrants in this build, separated by commas.
std::string all_entrants();
/// The same for breccia and the rivals that are timed beside it on this back end.
std::string usual_entrants();

}  // namespace breccia::perf
