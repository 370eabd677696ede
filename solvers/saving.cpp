#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/formats/saved_system.hpp>
#include <breccia/solvers/saving.hpp>
#include <breccia/solvers/whole_system.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

/// Puts the rows in the order of their ids, which undoes a partitioning.
void sort_by_ids(const std::vector<std::int64_t>& ids, SavedSystem& system) {
  std::vector<int> rows(ids.size()), places(ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(), [&](int i, int j) { return ids[i] < ids[j]; });
  for (int place = 0; place < int(rows.size()); ++place) places[rows[place]] = place;
  const std::ptrdiff_t b = system.matrix.block_size;
  const auto sort_matrix = [&](HostMatrix& a) {
    const HostMatrix old = std::exchange(a, {a.block_size, {0}, {}, {}});
    for (const int i : rows) {
      for (int k = old.row_offsets[i]; k < old.row_offsets[i + 1]; ++k) a.columns.push_back(places[old.columns[k]]);
      a.values.insert(a.values.end(), old.values.begin() + old.row_offsets[i] * b * b,
                      old.values.begin() + old.row_offsets[i + 1] * b * b);
      a.row_offsets.push_back(int(a.columns.size()));
    }
  };
  sort_matrix(system.matrix);
  if (system.factorised) sort_matrix(*system.factorised);
  for (std::vector<double>* vector : {&system.rhs, &system.guess, &system.weights}) {
    const std::vector<double> old = *vector;
    for (std::size_t k = 0; k < old.size(); ++k) (*vector)[places[k / b] * b + k % b] = old[k];
  }
  for (Well& well : system.wells)
    for (int& cell : well.cells) cell = places[cell];
}

}  // namespace

template <class Scalar>
void save_problem(const std::string& path, const Problem<Scalar>& given, bool transposed, const Options& options,
                  const Scalar* b, const Scalar* guess) {
  const BlockMatrix<Scalar>& a = given.system.matrix;
  if (given.system.map) fail("a system with the caller's own operator cannot be saved");
  SavedSystem saved{gather_matrix(a), gather_vector(a, b), gather_vector(a, guess),
                    gather_wells(given.system.wells, a.halo())};
  if (given.has_weights) saved.weights = gather_vector(a, given.weights.data());
  if (given.second) saved.factorised = gather_matrix(*given.second);
  saved.transposed = transposed;
  saved.in_float = std::is_same_v<Scalar, float>;
  for (const OptionInfo& option : option_table())
    if (option.get(options) != option.get({}) && option.key != "failure_folder")
      saved.options[option.key] = option.get(options);
  const Communicator& communicator = *a.halo().communicator();
  std::vector<std::int64_t> ids(a.block_rows());
  for (int i = 0; i < a.block_rows(); ++i) ids[i] = a.halo().name(i);
  ids = communicator.gather(std::move(ids));
  communicator.together([&] {
    if (!std::is_sorted(ids.begin(), ids.end())) sort_by_ids(ids, saved);
    if (communicator.rank() == 0) write_saved_system(path, saved);
  });
}

std::string next_failure_path(const std::string& folder, const Communicator& communicator) {
  std::string path;
  communicator.together([&] {
    if (communicator.rank() > 0) return;
    std::filesystem::create_directories(folder);
    for (int number = 0;; ++number) {
      const std::string digits = std::to_string(number);
      path = std::filesystem::path(folder) /
             text("failure_", std::string(4 - std::min<std::size_t>(digits.size(), 4), '0'), digits, ".breccia");
      // Creating it claims the name, against other programs that share the folder.
      if (std::FILE* const file = std::fopen(path.c_str(), "wx")) return void(std::fclose(file));
      if (errno != EEXIST) fail("cannot write ", path, ": ", std::strerror(errno));
    }
  });
  const std::vector<char> shared = communicator.broadcast(std::vector<char>(path.begin(), path.end()));
  return {shared.begin(), shared.end()};
}

#define BRECCIA_INSTANTIATE(Scalar)                                                                           \
  template void save_problem(const std::string&, const Problem<Scalar>&, bool, const Options&, const Scalar*, \
                             const Scalar*);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
