#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/formats/renumbering.hpp>
#include <breccia/solvers/saving.hpp>
#include <breccia/solvers/whole_system.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

/// Makes the folder, and in it the first of failure_0000.breccia, ... that does not exist. Creating the
/// file claims its name, against other programs that share the folder.
std::string claim_failure_path(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (int number = 0;; ++number) {
    std::string path = folder / text("failure_", std::setfill('0'), std::setw(4), number, ".breccia");
    if (std::FILE* const file = std::fopen(path.c_str(), "wx")) {
      std::fclose(file);
      return path;
    }
    if (errno != EEXIST) fail("cannot write ", path, ": ", std::strerror(errno));
  }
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
  communicator.on_first_rank([&] {
    // The order of the ids undoes a partitioning.
    std::vector<int> rows(ids.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::sort(rows.begin(), rows.end(), [&](int i, int j) { return ids[i] < ids[j]; });
    renumber(saved, rows);
    write_saved_system(path, saved);
  });
}

std::string save_in_folder(const std::string& folder, const Communicator& communicator,
                           const std::function<void(const std::string&)>& save) {
  std::string path;
  communicator.on_first_rank([&] { path = claim_failure_path(folder); });
  path = communicator.broadcast(path);
  try {
    save(path);
  } catch (...) {
    if (communicator.rank() == 0) std::remove(path.c_str());
    throw;
  }
  return path;
}

#define BRECCIA_INSTANTIATE(Scalar)                                                                           \
  template void save_problem(const std::string&, const Problem<Scalar>&, bool, const Options&, const Scalar*, \
                             const Scalar*);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
