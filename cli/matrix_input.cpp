#include <breccia/cli/matrix_input.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/core/error.hpp>
#include <breccia/formats/saved_system.hpp>
#include <breccia/formats/stored_system.hpp>

namespace breccia::cli {

namespace {

std::optional<StoredSystem> system_of_dump(const MatrixInput& input) {
  if (!std::filesystem::is_directory(input.path)) {
    if (input.system) fail("--system picks from a folder, but ", input.path, " is none");
    return std::nullopt;
  }
  const std::vector<StoredSystem> systems = systems_in_folder(input.path);
  const int index = input.system.value_or(0);
  if (index < 0 || index >= int(systems.size()))
    fail("--system is ", index, ", but ", input.path, " holds the systems 0 to ", systems.size() - 1);
  return systems[index];
}

InputContents contents_of(const std::string& format, const HostMatrix& matrix, std::vector<double> rhs) {
  InputContents file;
  file.format = format;
  file.entries = scalar_entries(matrix);
  file.blocks = {matrix.block_size, matrix.block_size};
  file.rhs = std::move(rhs);
  return file;
}

InputContents read_saved(const std::string& path) {
  SavedSystem system = read_saved_system(path);
  InputContents file = contents_of("saved system", system.matrix, std::move(system.rhs));
  file.solution = std::move(system.guess);
  const auto mention = [&](const auto&... parts) { file.others += text(file.others.empty() ? "" : ", ", parts...); };
  if (!system.wells.empty()) mention(system.wells.size(), system.wells.size() == 1 ? " well" : " wells");
  if (system.transposed) mention("the mark that the transpose was solved");
  if (!system.weights.empty()) mention("weights");
  if (system.factorised) mention("a second matrix");
  for (const auto& [key, value] : system.options) mention(key, " = ", value);
  return file;
}

InputContents read_contents(const MatrixInput& input) {
  if (const std::optional<StoredSystem> stored = system_of_dump(input)) {
    HostSystem system = stored->read();
    return contents_of("system " + stored->name + " of a dump", system.matrix, std::move(system.rhs));
  }
  return is_saved_system(input.path) ? read_saved(input.path) : InputContents{read_matrix_file(input.path), ""};
}

}  // namespace

void MatrixInput::add_to(CommandLine& command, const std::string& name) {
  command.add_required(name, path,
                       "A Matrix Market or PETSc binary file, a saved system, or a folder with a simulator's dump.");
  command.add("--system", "N", &system, "Which system of a dump, in time order. By default the first, 0.");
  command.add("--block-size", "N", &block_size, "Unknowns in a block. By default the file's.");
}

std::vector<std::filesystem::path> MatrixInput::files() const {
  const std::optional<StoredSystem> stored = system_of_dump(*this);
  return stored ? stored->files : files_behind(path);
}

InputContents MatrixInput::read() const {
  if (block_size && *block_size < 1) fail("--block-size is ", *block_size, ", but must be 1 or more");
  const Progress progress("reading " + path);
  InputContents file = read_contents(*this);
  const int height = file.entries.height, width = file.entries.width;
  if (block_size) file.blocks = {*block_size, width == 1 ? 1 : *block_size};
  if (file.blocks && (height % file.blocks->height != 0 || width % file.blocks->width != 0))
    fail(path, ": the matrix of ", height, " x ", width, " does not divide into blocks of ", file.blocks->height, " x ",
         file.blocks->width, block_size ? "" : "; give another --block-size");
  return file;
}

}  // namespace breccia::cli
