#include <breccia/cli/program.hpp>
#include <breccia/cli/solve.hpp>

int main(int argc, char** argv) {
  using namespace breccia::cli;
  CommandLine program("breccia", "Sparse linear solvers on Kokkos");

  SolveArguments arguments;
  CommandLine command = program.add_command("solve", "Solve one system, or every system in a simulator's dump");
  command.add_required("MATRIX", arguments.input,
                       "A Matrix Market file, or a folder with OPM Flow's text dump or OPM's binary export.");
  command.add("RHS", "", &arguments.rhs, "A Matrix Market vector. Without it, b = A * ones.");
  command.add("-o,--output", "PATH", &arguments.output,
              "The file for the solution; for a dump, the folder for x_0000.mtx, x_0001.mtx, ...");
  command.add("--block-size", "N", &arguments.block_size, "Unknowns in a block. By default the file's, or else 1.");
  command.add_settings(arguments.settings);

  return run_program(argc, argv, program, [&] { return solve(arguments); });
}
