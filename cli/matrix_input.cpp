#include <breccia/cli/matrix_input.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/core/error.hpp>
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

MatrixFile read_system(const StoredSystem& stored) {
  HostSystem system = stored.read();
  MatrixFile file;
  file.format = "system " + stored.name + " of a dump";
  file.entries = scalar_entries(system.matrix);
  file.blocks = {system.matrix.block_size, system.matrix.block_size};
  file.rhs = std::move(system.rhs);
  return file;
}

}  // namespace

void MatrixInput::add_to(CommandLine& command, const std::string& name) {
  command.add_required(name, path, "A Matrix Market or PETSc binary file, or a folder with a simulator's dump.");
  command.add("--system", "N", &system, "Which system of a dump, in time order. By default the first, 0.");
  command.add("--block-size", "N", &block_size, "Unknowns in a block. By default the file's.");
}

std::vector<std::filesystem::path> MatrixInput::files() const {
  const std::optional<StoredSystem> stored = system_of_dump(*this);
  return stored ? stored->files : files_behind(path);
}

MatrixFile MatrixInput::read() const {
  if (block_size && *block_size < 1) fail("--block-size is ", *block_size, ", but must be 1 or more");
  const Progress progress("reading " + path);
  const std::optional<StoredSystem> stored = system_of_dump(*this);
  MatrixFile file = stored ? read_system(*stored) : read_matrix_file(path);
  const int height = file.entries.height, width = file.entries.width;
  if (block_size) file.blocks = {*block_size, width == 1 ? 1 : *block_size};
  if (file.blocks && (height % file.blocks->height != 0 || width % file.blocks->width != 0))
    fail(path, ": the matrix of ", height, " x ", width, " does not divide into blocks of ", file.blocks->height, " x ",
         file.blocks->width, block_size ? "" : "; give another --block-size");
  return file;
}

}  // namespace breccia::cli
