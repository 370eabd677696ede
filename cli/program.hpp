#pragma once

#include <breccia/cli/command_line.hpp>
#include <functional>

namespace breccia::cli {

/// The whole of `main`: parses the arguments, hands those named --kokkos-* to Kokkos, and calls
/// `body` while Kokkos runs, and MPI if a launcher started the program. `body` returns whether every system converged.
///
/// Returns the exit status: 0 if all converged, 1 if some did not, and 2 for bad usage or an
/// exception, whose message goes to standard error.
int run_program(int argc, char** argv, const CommandLine& command_line, const std::function<bool()>& body);
/// The same for work on the host alone, which starts neither Kokkos nor MPI.
int run_without_kokkos(int argc, char** argv, const CommandLine& command_line, const std::function<void()>& body);

}  // namespace breccia::cli
