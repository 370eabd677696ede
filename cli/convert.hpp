#pragma once

#include <breccia/cli/matrix_input.hpp>

namespace breccia::cli {

/// A path or a format that was not given is empty.
struct ConvertArguments {
  MatrixInput input;
  std::string output;
  std::string format;
  std::string rhs_output;
  std::string solution_output;

  void add_to(CommandLine& command);
};

/// Runs `breccia convert`.
void convert(const ConvertArguments& arguments);

}  // namespace breccia::cli
