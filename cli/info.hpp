#pragma once

#include <breccia/cli/matrix_input.hpp>

namespace breccia::cli {

struct InfoArguments {
  MatrixInput input;
  bool json = false;

  void add_to(CommandLine& command);
};

/// Runs `breccia info`.
void info(const InfoArguments& arguments);

}  // namespace breccia::cli
