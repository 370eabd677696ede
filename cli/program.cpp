#include <Kokkos_Core.hpp>
#include <algorithm>
#include <breccia/cli/launch.hpp>
#include <breccia/cli/program.hpp>
#include <breccia/core/error.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

namespace breccia::cli {

namespace {

enum ExitStatus { success = 0, not_converged = 1, bad_input = 2 };

void start_kokkos(std::unique_ptr<Kokkos::ScopeGuard>& guard, std::vector<char*> arguments) {
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 1);  // it prints them on standard output
  const auto names_device = [](std::string_view argument) { return argument.find("device") != std::string_view::npos; };
  if (launch().gpu && std::none_of(arguments.begin() + 1, arguments.end(), names_device))
    setenv("KOKKOS_DEVICE_ID", std::to_string(*launch().gpu).c_str(), 0);
  int count = int(arguments.size());
  arguments.push_back(nullptr);
  // Where Kokkos 3 throws, for a bad argument or a missing device, 4 prints the cause and aborts.
  const auto on_abort = std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(bad_input); });
  try {
    guard = std::make_unique<Kokkos::ScopeGuard>(count, arguments.data());
  } catch (const std::exception& error) {
    fail("Kokkos could not start: ", error.what());
  }
  std::signal(SIGABRT, on_abort);
  if (count > 1) fail("Kokkos does not know the argument ", arguments[1]);
}

ExitStatus run(int argc, char** argv, const CommandLine& command_line, const std::function<bool()>& body) {
  launch();
  // Kokkos sees only its own arguments, since it would also act on such as --help and --threads.
  std::vector<char*> for_kokkos{argv[0]};
  std::vector<std::string> arguments;
  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]).rfind("--kokkos-", 0) == 0) {
      for_kokkos.push_back(argv[i]);
    } else {
      arguments.emplace_back(argv[i]);
    }
  }
  if (!command_line.parse(arguments)) return success;

  std::unique_ptr<Kokkos::ScopeGuard> kokkos;
  start_kokkos(kokkos, std::move(for_kokkos));
  return body() ? success : not_converged;
}

std::string complaint(const CommandLine& command_line, const std::exception& error) {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return text(command_line.name(), ": ", out_of_memory ? "out of memory" : error.what(), '\n');
}

}  // namespace

int run_program(int argc, char** argv, const CommandLine& command_line, const std::function<bool()>& body) {
  try {
    return land(run(argc, argv, command_line, body), "");
  } catch (const std::exception& error) {
    return land(bad_input, complaint(command_line, error));
  }
}

int run_without_kokkos(int argc, char** argv, const CommandLine& command_line, const std::function<void()>& body) {
  try {
    if (command_line.parse({argv + 1, argv + argc})) body();
    return success;
  } catch (const std::exception& error) {
    std::cerr << complaint(command_line, error);
    return bad_input;
  }
}

}  // namespace breccia::cli
