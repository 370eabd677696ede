#include <breccia/core/dispatch.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/solvers/adjoint.hpp>
#include <breccia/solvers/saving.hpp>
#include <breccia/solvers/solver.hpp>
#include <breccia/solvers/strategy.hpp>
#include <utility>

namespace breccia {

/// Moves the caller's arrays, takes times, and keeps a Strategy for each direction in use.
template <class Scalar>
class Solver<Scalar>::State {
 public:
  State(const BlockMatrix<Scalar>& a, const std::optional<BlockMatrix<Scalar>>& second, const Options& options)
      : problem(a, second), asked(options), counted_uploads_(matrix_uploads()) {
    analyse([&]() -> Strategy<Scalar>& { return forward.emplace(problem, options); });
  }

  const BlockMatrix<Scalar>& matrix() const { return problem.system.matrix; }
  const ExecutionSpace& space() const { return matrix().space(); }
  const Communicator& ranks() const { return *matrix().halo().communicator(); }
  /// The one that was used last.
  Strategy<Scalar>& strategy() { return transposed_ ? *backward_ : *forward; }

  void check_lengths(std::initializer_list<std::pair<const char*, std::size_t>> arrays) const {
    ranks().together([&] {
      for (const auto& [what, length] : arrays)
        if (std::int64_t(length) != matrix().size())
          fail(what, " has ", length, " entries, but ", matrix().block_rows(), " block rows of size ",
               matrix().block_size(), " need ", matrix().size());
    });
  }

  void check_well_length(const std::vector<double>& w, bool may_be_empty) const {
    ranks().together([&] {
      std::size_t unknowns = 0;
      for (const Well& well : problem.system.wells.list()) unknowns += well.unknowns();
      if (w.size() != unknowns && !(may_be_empty && w.empty()))
        fail("w has ", w.size(), " entries, but the wells have ", unknowns, " equations");
    });
  }

  /// The array in the solver's memory: itself, or a copy in `room`.
  Vector<const Scalar> resident(Span<const Scalar> array, Vector<Scalar>& room) const {
    if (array.resident()) return wrap<MemorySpace>(array.data(), array.size());
    grow(space(), room, array.size());
    matrix().ferry().upload(space(), array, room);
    return room;
  }

  /// Runs a change to the problem, which counts as an upload. A `structural` one needs a new preconditioner.
  template <class Change>
  void change(bool structural, const Change& apply) {
    const Region region("breccia::upload");
    Stopwatch watch(space());
    apply();
    upload_seconds_ += watch.lap();
    adjoint_behind_ = true;
    for (auto* each : {&forward, &backward_})
      if (*each) (*each)->outdate(structural);
  }

  void set_criteria(const Options& options) {
    ranks().together([&] { options.validate(matrix().block_size()); });
    asked = options;
    for (auto* each : {&forward, &backward_})
      if (*each) (*each)->set_criteria(options);
  }

  /// Makes that direction the one in use, and brings its problem up to date.
  void turn(bool transposed) {
    if (transposed && !can_transpose()) fail("the caller's operator or preconditioner was given without its transpose");
    if (transposed && !backward_)
      analyse([&]() -> Strategy<Scalar>& { return backward_.emplace(adjoint_.emplace(problem).problem, asked); });
    if (transposed && adjoint_behind_) {
      adjoint_->refresh_wells();
      adjoint_->problem.system.map = problem.system.map ? transposed_map : nullptr;
      adjoint_->problem.preconditioner = problem.preconditioner ? transposed_preconditioner : nullptr;
      adjoint_behind_ = false;
    }
    transposed_ = transposed;
  }

  /// The direction that is not in use waits until it is.
  void update() {
    for (auto* each : {&forward, &backward_})
      if (*each) (*each)->outdate(false);
    turn(transposed_ && can_transpose());
    catch_up();
  }

  Result solve(bool transposed, Span<const Scalar> rhs, Span<Scalar> x, Guess guess) {
    check_lengths({{"the right-hand side", rhs.size()}, {"x", x.size()}});
    turn(transposed);
    const bool updated = catch_up();

    Result result;
    Stopwatch watch(space());
    std::optional<Region> region(std::in_place, "breccia::upload");
    const Vector<const Scalar> b = resident(rhs, input);
    if (guess == Guess::zero) {
      fill(space(), strategy().solution(), 0);
    } else {
      matrix().ferry().template upload<Scalar>(space(), x, strategy().solution());
    }
    const double before = std::exchange(counted_uploads_, matrix_uploads());
    result.upload_seconds = watch.lap() + std::exchange(upload_seconds_, 0) + counted_uploads_ - before;

    region.emplace("breccia::solve");
    if (transposed && !updated) adjoint_->refresh_values();  // the residual is on A as it is now
    strategy().solve(b, callback, result);
    result.solve_seconds = watch.lap();
    if (result.status != Status::converged && result.status != Status::stopped && !asked.failure_folder.empty()) {
      result.message += save_failure(b, x, guess);
      watch.lap();
    }

    region.emplace("breccia::download");
    matrix().ferry().download(space(), strategy().solution(), x);
    result.download_seconds = watch.lap();
    result.update_seconds = std::exchange(update_seconds_, 0);
    metrics.upload.add(result.upload_seconds);
    metrics.solve.add(result.solve_seconds);
    metrics.download.add(result.download_seconds);
    metrics.iterations.add(result.iterations);
    return result;
  }

  std::optional<Status> precondition(bool transposed, Span<const Scalar> r, Span<Scalar> z) {
    check_lengths({{"r", r.size()}, {"z", z.size()}});
    turn(transposed);
    catch_up();
    const Region region("breccia::precondition");
    const std::optional<Status> failure = strategy().precondition(resident(r, input));
    matrix().ferry().download(space(), strategy().solution(), z);
    space().fence();
    return failure;
  }

  void save(const std::string& path, bool transposed, const Vector<const Scalar>& b, Span<const Scalar> guess) const {
    Vector<Scalar> room;
    save_problem(path, problem, transposed, asked, b.data(), resident(guess, room).data());
  }

  Problem<Scalar> problem;
  Options asked;
  std::optional<Strategy<Scalar>> forward;
  LinearMap<Scalar> transposed_map, transposed_preconditioner;
  Callback callback;
  Metrics metrics;
  Vector<Scalar> input;  // for an array that is not in the solver's memory

 private:
  bool can_transpose() const {
    return (!problem.system.map || transposed_map) && (!problem.preconditioner || transposed_preconditioner);
  }
  double matrix_uploads() const {
    return matrix().upload_seconds() + (problem.second ? problem.second->upload_seconds() : 0);
  }

  template <class Construct>
  void analyse(const Construct& construct) {
    const Region region("breccia::analysis");
    Stopwatch watch(space());
    const FactorPattern* const factors = construct().factor_pattern();
    if (factors != nullptr) metrics.reordering.add(factors->ordering_seconds);
    metrics.analysis.add(watch.lap() - (factors != nullptr ? factors->ordering_seconds : 0));
  }

  /// Updates the direction in use if it needs that, and says whether it did.
  bool catch_up() {
    if (strategy().ready()) return false;
    const Region region("breccia::setup");
    Stopwatch watch(space());
    if (transposed_) adjoint_->refresh_values();
    strategy().update();
    metrics.setup.add(watch.lap());
    update_seconds_ += metrics.setup.last;
    return true;
  }

  /// Returns what to add to the message. A failure to write must not cost the caller the result.
  std::string save_failure(const Vector<const Scalar>& b, Span<const Scalar> x, Guess guess) const {
    try {
      if (problem.system.map) return "; it was not saved, as it has the caller's own operator";
      const auto write = [&](const std::string& path) {
        const Vector<Scalar> zero = filled(space(), "guess", guess == Guess::zero ? x.size() : 0, Scalar(0));
        save(path, transposed_, b, guess == Guess::zero ? Span<const Scalar>(zero) : x);
      };
      return "; saved as " + save_in_folder(asked.failure_folder, ranks(), write);
    } catch (const std::exception& error) {
      // The other ranks may be waiting for this one.
      if (ranks().size() > 1 && dynamic_cast<const std::bad_alloc*>(&error) != nullptr) throw;
      return text("; it was not saved: ", error.what());
    }
  }

  std::optional<Adjoint<Scalar>> adjoint_;
  std::optional<Strategy<Scalar>> backward_;
  bool transposed_ = false;
  bool adjoint_behind_ = true;                      // in its wells and maps
  double counted_uploads_;                          // of the matrices' own
  double upload_seconds_ = 0, update_seconds_ = 0;  // since the last solve
};

template <class Scalar>
Solver<Scalar>::Solver(const BlockMatrix<Scalar>& matrix, const Options& options)
    : state_(std::make_unique<State>(matrix, std::nullopt, options)) {}

template <class Scalar>
Solver<Scalar>::Solver(const BlockMatrix<Scalar>& matrix, const BlockMatrix<Scalar>& second, const Options& options) {
  matrix.halo().communicator()->together([&] {
    if (second.block_size() != matrix.block_size() || second.halo().starts() != matrix.halo().starts())
      fail("the second matrix has ", second.block_rows(), " of ", second.halo().global_rows(), " block rows of size ",
           second.block_size(), ", but the first has ", matrix.block_rows(), " of ", matrix.halo().global_rows(),
           " of size ", matrix.block_size());
  });
  state_ = std::make_unique<State>(matrix, second.on(matrix.space()), options);
}

template <class Scalar>
Solver<Scalar>::Solver(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>& Solver<Scalar>::operator=(Solver&&) noexcept = default;
template <class Scalar>
Solver<Scalar>::~Solver() = default;

template <class Scalar>
void Solver<Scalar>::set_wells(std::vector<Well> wells) {
  state_->change(false, [&] { state_->problem.system.wells.assign(std::move(wells)); });
}

template <class Scalar>
void Solver<Scalar>::set_weights(Span<const Scalar> weights) {
  Problem<Scalar>& problem = state_->problem;
  state_->check_lengths({{"the array of weights", weights.size()}});
  state_->change(!problem.has_weights, [&] {
    grow(state_->space(), problem.weights, weights.size());
    state_->matrix().ferry().upload(state_->space(), weights, problem.weights);
    problem.has_weights = true;
  });
}

template <class Scalar>
void Solver<Scalar>::set_operator(LinearMap<Scalar> map, LinearMap<Scalar> transposed) {
  state_->change(false, [&] {
    state_->problem.system.map = std::move(map);
    state_->transposed_map = std::move(transposed);
  });
}

template <class Scalar>
void Solver<Scalar>::set_preconditioner(LinearMap<Scalar> map, LinearMap<Scalar> transposed) {
  if (map && state_->asked.method == Method::direct) fail("the direct method takes no preconditioner");
  state_->change(true, [&] {
    state_->problem.preconditioner = std::move(map);
    state_->transposed_preconditioner = std::move(transposed);
  });
}

template <class Scalar>
void Solver<Scalar>::set_callback(Callback callback) {
  const Communicator& ranks = state_->ranks();
  state_->callback = nullptr;
  if (!ranks.any(bool(callback))) return;
  state_->callback = [&ranks, own = std::move(callback)](int iteration, double residual) {
    bool stop = false;
    ranks.together([&] { stop = own && !own(iteration, residual); });
    return !ranks.any(stop);
  };
}

template <class Scalar>
void Solver<Scalar>::set_criteria(double tolerance, double absolute_tolerance, int max_iterations) {
  Options options = state_->asked;
  options.tolerance = tolerance;
  options.absolute_tolerance = absolute_tolerance;
  options.max_iterations = max_iterations;
  state_->set_criteria(options);
}

template <class Scalar>
void Solver<Scalar>::update() {
  state_->update();
}

template <class Scalar>
Result Solver<Scalar>::solve(Span<const Scalar> rhs, Span<Scalar> x, Guess guess) {
  return state_->solve(false, rhs, x, guess);
}

template <class Scalar>
Result Solver<Scalar>::solve_transposed(Span<const Scalar> rhs, Span<Scalar> x, Guess guess) {
  return state_->solve(true, rhs, x, guess);
}

template <class Scalar>
std::optional<Status> Solver<Scalar>::precondition(Span<const Scalar> r, Span<Scalar> z) {
  return state_->precondition(false, r, z);
}

template <class Scalar>
std::optional<Status> Solver<Scalar>::precondition_transposed(Span<const Scalar> r, Span<Scalar> z) {
  return state_->precondition(true, r, z);
}

template <class Scalar>
void Solver<Scalar>::eliminate_wells(const std::vector<double>& w, Span<Scalar> rhs) {
  state_->check_lengths({{"the right-hand side", rhs.size()}});
  state_->check_well_length(w, false);
  const Wells& wells = state_->problem.system.wells;
  if (wells.empty()) return;
  state_->resident(rhs, state_->input);
  wells.solve<Scalar>(nullptr, w);
  wells.add_product(-1, rhs.resident() ? rhs.data() : state_->input.data());
  if (!rhs.resident()) state_->matrix().ferry().download(state_->space(), state_->input, rhs);
  state_->space().fence();
}

template <class Scalar>
std::vector<double> Solver<Scalar>::recover_wells(const std::vector<double>& w, Span<const Scalar> x) {
  state_->check_lengths({{"x", x.size()}});
  state_->check_well_length(w, true);
  const Wells& wells = state_->problem.system.wells;
  if (wells.empty()) return {};
  wells.solve(state_->resident(x, state_->input).data(), w);
  return wells.unknowns();
}

template <class Scalar>
void Solver<Scalar>::save(const std::string& path, Span<const Scalar> rhs, Span<const Scalar> guess, bool transposed) {
  state_->check_lengths({{"the right-hand side", rhs.size()}, {"the guess", guess.size()}});
  state_->save(path, transposed, state_->resident(rhs, state_->input), guess);
}

template <class Scalar>
const Options& Solver<Scalar>::options() const {
  return state_->strategy().options();
}

template <class Scalar>
const Metrics& Solver<Scalar>::metrics() const {
  return state_->metrics;
}

template <class Scalar>
int Solver<Scalar>::rebuilds() const {
  return state_->strategy().rebuilds();
}

template <class Scalar>
std::vector<AmgLevel> Solver<Scalar>::hierarchy() const {
  return state_->strategy().hierarchy();
}

template <class Scalar>
Permutation Solver<Scalar>::permutation() const {
  const FactorPattern* const factors = state_->forward->factor_pattern();
  if (factors == nullptr) fail("precond ", name(state_->forward->options().precond), " has no order of elimination");
  Permutation order{to_host(state_->space(), factors->positions), std::vector<int>(factors->rows)};
  for (int i = 0; i < factors->rows; ++i) order.rows[order.positions[i]] = i;
  return order;
}

#define BRECCIA_INSTANTIATE(Scalar) template class Solver<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
