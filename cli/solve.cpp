#include <algorithm>
#include <breccia/breccia.hpp>
#include <breccia/cli/launch.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/cli/report.hpp>
#include <breccia/cli/solution_paths.hpp>
#include <breccia/cli/solve.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/saved_system.hpp>
#include <breccia/formats/stored_system.hpp>
#include <breccia/mpi/distribution.hpp>

namespace breccia::cli {

namespace {

/// What is read, on rank 0 alone.
class Input {
 public:
  explicit Input(const SolveArguments& arguments) : arguments_(arguments), saved_(is_saved_system(arguments.input)) {
    const bool folder = std::filesystem::is_directory(arguments.input);
    if (folder && !arguments.rhs.empty())
      fail(arguments.input, " is a folder, whose systems bring their own right-hand sides; leave out ", arguments.rhs);
    if (saved_ && (!arguments.rhs.empty() || arguments.block_size))
      fail(arguments.input, " is a saved system, which brings its own right-hand side and block size");
    std::optional<std::filesystem::path> rhs;
    if (!arguments.rhs.empty()) rhs = arguments.rhs;
    if (saved_) {
      systems.push_back({std::filesystem::path(arguments.input).filename(), {arguments.input}, nullptr});
    } else {
      systems = folder ? systems_in_folder(arguments.input, arguments.block_size)
                       : std::vector{system_in_files(arguments.input, rhs, arguments.block_size)};
    }
    solution_paths = prepare_solution_paths(arguments, systems);
  }

  SavedSystem read(std::size_t index, Report& report) const {
    const Progress progress("reading " + label(index));
    SavedSystem whole;
    if (saved_) {
      whole = read_saved_system(arguments_.input);
    } else {
      HostSystem system = systems[index].read();
      if (system.rhs_is_row_sums) report.set("rhs", "A * ones");
      whole = {std::move(system.matrix), std::move(system.rhs)};
    }
    if (index > 0) return whole;
    report.set("rows", whole.matrix.size());
    report.set("block_size", whole.matrix.block_size);
    report.set("blocks", whole.matrix.columns.size());
    if (!whole.wells.empty()) report.set("wells", whole.wells.size());
    if (whole.transposed) report.set("solved", "the transpose");
    return whole;
  }

  std::string label(std::size_t index) const {
    return text(systems[index].name, " (", index + 1, " of ", systems.size(), ')');
  }

  std::vector<StoredSystem> systems;
  std::vector<std::filesystem::path> solution_paths;

 private:
  const SolveArguments& arguments_;
  bool saved_;
};

template <class Scalar>
decltype(auto) as(const std::vector<double>& values) {
  if constexpr (std::is_same_v<Scalar, double>) {
    return values;
  } else {
    return std::vector<Scalar>(values.begin(), values.end());
  }
}

/// A solver, with the pattern that it analysed.
class Analysis {
 public:
  virtual ~Analysis() = default;
  bool fits(const HostMatrix& a) const {
    return a.block_size == pattern_.block_size && a.row_offsets == pattern_.row_offsets &&
           a.columns == pattern_.columns;
  }
  /// Leaves the solution in `part.guess`.
  virtual Result solve(SavedSystem& part) = 0;
  virtual const Options& options() const = 0;
  virtual void retire(Report& report) const = 0;

 protected:
  explicit Analysis(const HostMatrix& a) : pattern_{a.block_size, a.row_offsets, a.columns, {}} {}

 private:
  HostMatrix pattern_;
};

template <class Scalar>
class AnalysisIn final : public Analysis {
 public:
  AnalysisIn(const Distribution& distribution, const SavedSystem& part, const Options& options)
      : Analysis(part.matrix),
        matrix_(distribution.matrix<Scalar>(part.matrix)),
        second_(part.factorised ? std::optional(distribution.matrix<Scalar>(*part.factorised)) : std::nullopt),
        solver_(second_ ? Solver<Scalar>(matrix_, *second_, options) : Solver<Scalar>(matrix_, options)) {}

  Result solve(SavedSystem& part) override {
    const Communicator& ranks = *launch().world;
    matrix_.set_values(as<Scalar>(part.matrix.values));
    if (second_) second_->set_values(as<Scalar>(part.factorised->values));
    if (ranks.any(!part.wells.empty())) solver_.set_wells(std::move(part.wells));
    if (ranks.any(!part.weights.empty())) solver_.set_weights(as<Scalar>(part.weights));
    if (!part.transposed) solver_.update();
    std::vector<Scalar> x = as<Scalar>(part.guess);
    x.resize(part.rhs.size());
    Result result =
        part.transposed ? solver_.solve_transposed(as<Scalar>(part.rhs), x) : solver_.solve(as<Scalar>(part.rhs), x);
    part.guess.assign(x.begin(), x.end());
    return result;
  }
  const Options& options() const override { return solver_.options(); }
  void retire(Report& report) const override { report.add_solver(solver_.metrics(), solver_.hierarchy()); }

 private:
  BlockMatrix<Scalar> matrix_;
  std::optional<BlockMatrix<Scalar>> second_;
  Solver<Scalar> solver_;
};

std::unique_ptr<Analysis> analyse(const Distribution& distribution, const SavedSystem& part, const Settings& settings) {
  const Options options = settings.over(part.options);
  if (!part.in_float) return std::make_unique<AnalysisIn<double>>(distribution, part, options);
#if BRECCIA_FLOAT
  return std::make_unique<AnalysisIn<float>>(distribution, part, options);
#else
  fail("the system was solved in float, which this build leaves out");
#endif
}

}  // namespace

bool solve(const SolveArguments& arguments) {
  const Communicator& ranks = *launch().world;
  std::optional<Input> input;
  ranks.on_first_rank([&] { input.emplace(arguments); });
  Report report(arguments.settings, ExecutionSpace::name(), ranks.size());
  report.set("input", arguments.input);

  std::vector<int> ranks_of_rows;
  std::optional<Distribution> distribution;
  std::unique_ptr<Analysis> analysis;
  const auto count = std::size_t(ranks.sum(input ? std::int64_t(input->systems.size()) : 0));
  for (std::size_t i = 0; i < count; ++i) {
    SavedSystem whole;
    ranks.on_first_rank([&] { whole = input->read(i, report); });
    std::optional<Progress> progress;
    if (input) progress.emplace("solving " + input->label(i));
    const bool resized = ranks.any(i == 0 || int(ranks_of_rows.size()) != whole.matrix.block_rows());
    if (resized) {
      ranks.on_first_rank([&] { ranks_of_rows = choose_ranks(whole.matrix, whole.wells); });
      distribution.emplace(launch().world, ranks_of_rows);
    }
    SavedSystem part = distribution->share(std::move(whole));
    if (resized || ranks.any(!analysis->fits(part.matrix))) {
      if (analysis) std::exchange(analysis, nullptr)->retire(report);
      analysis = analyse(*distribution, part, arguments.settings);
    }
    const Result result = analysis->solve(part);

    if (!arguments.output.empty()) {
      const std::vector<double> x = distribution->gather(std::move(part.guess), part.matrix.block_size);
      ranks.on_first_rank([&] {
        progress.emplace("writing " + input->solution_paths[i].string());
        write_vector(input->solution_paths[i], x);
      });
    }
    progress.reset();
    report.add_system(input ? input->systems[i].name : "", result, analysis->options());
  }
  analysis->retire(report);
  return report.finish();
}

}  // namespace breccia::cli
