#include <breccia/cli/convert.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/core/error.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/output_file.hpp>
#include <breccia/formats/petsc_binary.hpp>
#include <iostream>
#include <set>
#include <utility>

namespace breccia::cli {

namespace fs = std::filesystem;

namespace {

bool wants_petsc(const std::string& format, const fs::path& path) {
  if (format == "petsc" || format == "mtx") return format == "petsc";
  if (!format.empty()) fail("--format is '", format, "', but must be mtx or petsc");
  std::string ending = (path.extension() == ".gz" ? path.stem() : path).extension().string();
  for (char& c : ending) c = char(std::tolower(static_cast<unsigned char>(c)));
  if (ending == ".petsc" || ending == ".bin" || ending == ".dat") return true;
  if (ending == ".mtx" || ending == ".mm" || ending == ".txt" || ending.empty()) return false;
  fail("the ending of ", path.string(), " names no format; use .mtx or .petsc, or give --format");
}

void check_outputs(const ConvertArguments& arguments) {
  std::set<fs::path> inputs, outputs;
  for (const fs::path& file : arguments.input.files())
    if (fs::is_regular_file(file)) inputs.insert(fs::canonical(file));
  for (const std::string& path : {arguments.output, arguments.rhs_output, arguments.solution_output}) {
    if (path.empty()) continue;
    const bool petsc = wants_petsc(arguments.format, path);
    if (fs::is_other(path)) continue;
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    if (inputs.count(target) > 0) fail("the output ", path, " would overwrite an input");
    // A file and its gzipped copy share their file of options, which suits both unless the block size changes.
    if (petsc && arguments.input.block_size && inputs.count(fs::weakly_canonical(petsc_info_file(path))) > 0)
      fail("the block size of ", path, " would overwrite an input, ", petsc_info_file(path).string());
    if (!outputs.insert(target).second) fail(path, " is named for two outputs");
    OutputFile::check_writable(path);
  }
}

void write_column(const std::string& path, const std::string& format, std::vector<double> values,
                  std::optional<int> block_size) {
  const Progress progress("writing " + path);
  if (wants_petsc(format, path)) return write_petsc_binary(path, nullptr, {std::move(values)}, block_size);
  write_vector(path, values, block_size ? std::optional(BlockShape{*block_size, 1}) : std::nullopt);
}

// PETSc binary keeps the vectors after the matrix, and takes them from `file`.
void write_matrix(const std::string& path, const std::string& format, MatrixFile& file) {
  const Progress progress("writing " + path);
  const HostCsr matrix = compress(std::move(file.entries));
  if (!wants_petsc(format, path)) return write_matrix_market(path, matrix, file.blocks);
  std::vector<std::vector<double>> vectors;
  // The first vector is read as the right-hand side, so a solution cannot go without one.
  for (std::vector<double>* vector : {&file.rhs, &file.solution}) {
    if (vector->empty()) break;
    vectors.push_back(std::exchange(*vector, {}));
  }
  const bool square_blocks = file.blocks && file.blocks->height == file.blocks->width;
  write_petsc_binary(path, &matrix, vectors, square_blocks ? file.block_size() : 1);
}

}  // namespace

void ConvertArguments::add_to(CommandLine& command) {
  input.add_to(command, "IN");
  command.add_required(
      "OUT", output,
      "Matrix Market if it ends in .mtx or .mm, PETSc binary if in .petsc, .bin or .dat; .gz may follow.");
  command.add("--format", "mtx|petsc", &format, "The format of the outputs, whatever their endings.");
  command.add("--rhs-output", "FILE", &rhs_output, "A file for the right-hand side that comes with the matrix.");
  command.add("--solution-output", "FILE", &solution_output, "A file for the solution that comes with the matrix.");
}

void convert(const ConvertArguments& arguments) {
  check_outputs(arguments);
  InputContents file = arguments.input.read();
  const std::optional<int> block_size = file.blocks ? std::optional(file.block_size()) : std::nullopt;
  struct Appended {
    const char* name;
    const char* option;
    const std::string& path;
    std::vector<double>& values;
  };
  const Appended appended[] = {{"right-hand side", "--rhs-output", arguments.rhs_output, file.rhs},
                               {"solution", "--solution-output", arguments.solution_output, file.solution}};
  for (const Appended& vector : appended)
    if (!vector.path.empty() && vector.values.empty()) fail(arguments.input.path, " holds no ", vector.name);
  for (const Appended& vector : appended)
    if (!vector.path.empty()) write_column(vector.path, arguments.format, vector.values, block_size);

  if (file.is_vector) {
    write_column(arguments.output, arguments.format, dense_vector(std::move(file.entries)), block_size);
  } else {
    write_matrix(arguments.output, arguments.format, file);
  }
  for (const Appended& vector : appended)
    if (vector.path.empty() && !vector.values.empty())
      std::cerr << "breccia: the " << vector.name << " was left out; " << vector.option << " writes it\n";
  if (!file.others.empty())
    std::cerr << "breccia: only a saved system can hold these, which were left out: " << file.others << '\n';
}

}  // namespace breccia::cli
