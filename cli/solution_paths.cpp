#include <breccia/cli/solution_paths.hpp>
#include <breccia/core/error.hpp>
#include <breccia/formats/output_file.hpp>
#include <iomanip>
#include <set>

namespace breccia::cli {

namespace fs = std::filesystem;

std::vector<fs::path> prepare_solution_paths(const SolveArguments& arguments,
                                             const std::vector<StoredSystem>& systems) {
  if (arguments.output.empty()) return {};
  const fs::path output = arguments.output;
  std::vector<fs::path> paths;
  if (fs::is_directory(arguments.input)) {
    std::error_code error;
    fs::create_directories(output, error);
    if (error) fail("cannot make the folder ", arguments.output, ": ", error.message());
    for (std::size_t i = 0; i < systems.size(); ++i)
      paths.push_back(output / text("x_", std::setfill('0'), std::setw(4), i, ".mtx"));
  } else {
    paths.push_back(output);
  }

  // Hard links need no care: a solution replaces the name, not the contents.
  std::set<fs::path> inputs;
  const auto protect = [&](const fs::path& file) {
    if (fs::is_regular_file(file)) inputs.insert(fs::canonical(file));
  };
  protect(arguments.settings.config);
  for (const StoredSystem& system : systems)
    for (const fs::path& file : system.files) protect(file);
  for (const fs::path& path : paths) {
    if (fs::is_regular_file(path) && inputs.count(fs::canonical(path)) > 0)
      fail("the output ", path.string(), " would overwrite an input");
    OutputFile::check_writable(path);
  }
  return paths;
}

}  // namespace breccia::cli
