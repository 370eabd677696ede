#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/block_matrix.hpp>
#include <breccia/core/well.hpp>
#include <breccia/solvers/metrics.hpp>
#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>
#include <memory>

namespace breccia {

/// The order in which a block factorisation eliminates this rank's rows.
struct Permutation {
  std::vector<int> positions;  ///< Row i is eliminated in place `positions[i]`.
  std::vector<int> rows;       ///< The inverse.
};

/// Whether a solve starts from what x holds, or from zero without reading it.
enum class Guess { given, zero };

/// Solves (A - C^T inv(D) B) x = b for a sequence of values on one pattern. It shares A's values and
/// never changes them. Calls are collective, ordered on A's execution space, and complete on return.
/// Vectors have `A.size()` entries, on the host or the device. Bad input throws Error and leaves the
/// solver usable; numerical failure is a Status.
template <class Scalar>
class Solver {
 public:
  /// Hears each iteration's number, from 1, and its estimate of the relative residual. Returning
  /// false on any rank stops the solve.
  using Callback = std::function<bool(int iteration, double relative_residual)>;

  /// Checks the options and analyses the pattern. A's values are not read.
  explicit Solver(const BlockMatrix<Scalar>& matrix, const Options& options = {});
  /// ILU0, DILU and Jacobi, also within CPR, factorise `second` in place of A. It has A's rows and
  /// block size, and any pattern with a diagonal. Its values are shared too.
  Solver(const BlockMatrix<Scalar>& matrix, const BlockMatrix<Scalar>& second, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Replaces all wells. Throws for wrong sizes, a cell out of range or a singular D, and then the
  /// earlier ones stay. Call this and the next three before `update`.
  void set_wells(std::vector<Well> wells);
  /// Copies CPR's weights: the factors by which each cell's equations sum to its pressure equation.
  void set_weights(Span<const Scalar> weights);
  /// Solves with the caller's map in place of the product with A, which still feeds the
  /// preconditioner. `transposed` is for `solve_transposed`. An empty map restores A.
  void set_operator(LinearMap<Scalar> map, LinearMap<Scalar> transposed = {});
  /// The same for the preconditioner, which the caller then keeps up to date.
  void set_preconditioner(LinearMap<Scalar> map, LinearMap<Scalar> transposed = {});
  void set_callback(Callback callback);
  /// Changes those three options for the solves to come.
  void set_criteria(double tolerance, double absolute_tolerance, int max_iterations);

  /// Brings the preconditioner up to A's current values. A fault in them is reported by `solve`.
  /// The calls below run it if it has not run since construction or one of the four calls above.
  void update();

  /// `x` holds a guess on entry, which is dropped if it is worse than zero, and the solution on
  /// return; after a failure, the best iterate.
  Result solve(Span<const Scalar> rhs, Span<Scalar> x, Guess guess = Guess::given);
  /// The same with the transposed operator. The first call makes room for a transposed copy of A.
  Result solve_transposed(Span<const Scalar> rhs, Span<Scalar> x, Guess guess = Guess::given);

  /// z = M r, for the caller's own method; the two may be one array. If it fails, it says how, and z is NaN.
  std::optional<Status> precondition(Span<const Scalar> r, Span<Scalar> z);
  /// The same with the preconditioner of the transposed operator.
  std::optional<Status> precondition_transposed(Span<const Scalar> r, Span<Scalar> z);

  /// rhs -= C^T inv(D) w, where w has the right-hand sides of all wells' equations, in order.
  void eliminate_wells(const std::vector<double>& w, Span<Scalar> rhs);
  /// The wells' own unknowns inv(D) (w - B x), in that order. An empty w is zero.
  std::vector<double> recover_wells(const std::vector<double>& w, Span<const Scalar> x);

  /// Writes the system with its wells, weights, second matrix and options, for `breccia solve`.
  void save(const std::string& path, Span<const Scalar> rhs, Span<const Scalar> guess, bool transposed = false);

  /// The options in force. What was left open is filled in once an update has seen the values.
  const Options& options() const;
  const Metrics& metrics() const;
  double analyse_seconds() const { return metrics().analysis.total + metrics().reordering.total; }
  /// How many times the preconditioner was derived from nothing, the first time included.
  int rebuilds() const;
  /// Collective. Finest level first; empty if there is no AMG.
  std::vector<AmgLevel> hierarchy() const;
  /// Throws if the options rule out a block factorisation.
  Permutation permutation() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace breccia
