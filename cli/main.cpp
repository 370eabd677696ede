#include <breccia/cli/convert.hpp>
#include <breccia/cli/info.hpp>
#include <breccia/cli/program.hpp>
#include <breccia/cli/solve.hpp>
#include <string_view>

namespace breccia::cli {

namespace {

void add_solve(CommandLine& command, SolveArguments& arguments) {
  command.add_required(
      "MATRIX", arguments.input,
      "A Matrix Market or PETSc binary file, or a folder with OPM Flow's text dump or OPM's binary export.");
  command.add("RHS", "", &arguments.rhs,
              "A vector. Without it, b is the one that follows the matrix, or else A * ones.");
  command.add("-o,--output", "PATH", &arguments.output,
              "The file for the solution; for a dump, the folder for x_0000.mtx, x_0001.mtx, ...");
  command.add("--block-size", "N", &arguments.block_size, "Unknowns in a block. By default the file's, or else 1.");
  command.add_settings(arguments.settings);
}

}  // namespace

}  // namespace breccia::cli

int main(int argc, char** argv) {
  using namespace breccia::cli;
  CommandLine program("breccia", "Sparse linear solvers on Kokkos");

  SolveArguments to_solve;
  CommandLine solve_command = program.add_command("solve", "Solve one system, or every system in a simulator's dump");
  add_solve(solve_command, to_solve);
  InfoArguments to_show;
  CommandLine info_command =
      program.add_command("info", "Describe a matrix: its size, blocks, symmetry, storage and pattern");
  to_show.add_to(info_command);
  ConvertArguments to_convert;
  CommandLine convert_command = program.add_command("convert", "Write a matrix or a vector in another format");
  to_convert.add_to(convert_command);

  // Only the command that was given has its input set.
  const auto run_command = [&] {
    if (!to_solve.input.empty()) return solve(to_solve);
    if (to_show.input.path.empty()) {
      convert(to_convert);
    } else {
      info(to_show);
    }
    return true;
  };
  // The commands on files start at once, and work where the build's device is absent.
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "info" || command == "convert") return run_without_kokkos(argc, argv, program, run_command);
  return run_program(argc, argv, program, run_command);
}
