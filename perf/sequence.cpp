#include <breccia/cli/launch.hpp>
#include <breccia/core/stopwatch.hpp>
#include <breccia/formats/stored_system.hpp>
#include <breccia/mpi/distribution.hpp>
#include <breccia/perf/sequence.hpp>
#include <breccia/perf/traffic.hpp>
#include <filesystem>
#include <regex>

namespace breccia::perf {

namespace {

using Path = std::filesystem::path;

std::vector<HostSystem> read_dump(const Path& folder) {
  std::vector<HostSystem> systems;
  for (const StoredSystem& stored : systems_in_folder(folder)) {
    systems.push_back(stored.read());
    const HostMatrix &first = systems.front().matrix, &last = systems.back().matrix;
    if (last.block_size != first.block_size || last.row_offsets != first.row_offsets || last.columns != first.columns)
      fail(folder.string(), ": the pattern changes at system ", stored.name);
  }
  if (systems.size() < 2) fail(folder.string(), ": the first system is timed apart, so two or more are needed");
  return systems;
}

void play_dump(const Distribution& distribution, const std::vector<SavedSystem>& systems,
               const Sequence::Solve& solve) {
  BlockMatrix<double> matrix = distribution.matrix<double>(systems.front().matrix);
  const Vector<double> rhs = allocate<double>("perf::rhs", matrix.size()), x = allocate<double>("perf::x", rhs.size());
  for (const SavedSystem& system : systems) {
    fill(matrix.space(), x, 0);
    Stopwatch stopwatch(matrix.space());
    matrix.set_values(system.matrix.values);
    Span<const double>(system.rhs).copy_to(matrix.space(), rhs);
    if (!solve({matrix, rhs, x, stopwatch.lap()})) return;
  }
}

Sequence open_dump(const Path& folder) {
  std::vector<HostSystem> whole;
  std::vector<int> ranks;
  world()->on_first_rank([&] {
    whole = read_dump(folder);
    ranks = cli::choose_ranks(whole.front().matrix, {});
  });
  const Distribution distribution(world(), ranks);
  whole.resize(world()->sum(std::int64_t(whole.size())));
  std::vector<SavedSystem> shares;
  shares.reserve(whole.size());
  for (HostSystem& system : whole)
    shares.push_back(distribution.share({std::move(system.matrix), std::move(system.rhs)}));
  const auto play = [distribution, systems = std::move(shares)](const Sequence::Solve& solve) {
    play_dump(distribution, systems, solve);
    return std::string();
  };
  return {std::filesystem::canonical(folder).filename().string(), play};
}

Sequence open_flood(const std::string& name, waterflood::Scenario scenario) {
  std::smatch parts;
  const bool has_grid = std::regex_match(name, parts, std::regex(R"((?:(.+):)?(\d{1,9})x(\d{1,9})x(\d{1,9}))"));
  scenario.rock_file = has_grid ? parts.str(1) : name;
  const waterflood::Grid grid = has_grid
                                    ? waterflood::Grid{std::stoi(parts[2]), std::stoi(parts[3]), std::stoi(parts[4])}
                                    : waterflood::spe10_grid;

  const auto play = [rock = scenario.rock(grid, *world()),
                     schedule = scenario.schedule()](const Sequence::Solve& solve) {
    waterflood::Model model(rock, {}, world());
    const auto step = [&](const waterflood::Position&, const Vector<double>& x) {
      return solve({model.jacobian(), model.residual(), x, 0});
    };
    return run_flood(model, schedule, step).failure;
  };
  return {Path(name).filename().string(), play};
}

}  // namespace

Sequence open_sequence(const std::string& name, const waterflood::Scenario& scenario) {
  if (name.empty()) fail("the name of a case is empty");
  return std::filesystem::is_directory(name) ? open_dump(name) : open_flood(name, scenario);
}

}  // namespace breccia::perf
