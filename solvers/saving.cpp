#include <breccia/core/dispatch.hpp>
#include <breccia/formats/saved_system.hpp>
#include <breccia/solvers/saving.hpp>
#include <breccia/solvers/whole_system.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace breccia {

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
  communicator.together([&] {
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
