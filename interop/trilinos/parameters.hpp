#pragma once

#include <Teuchos_ParameterList.hpp>
#include <breccia/solvers/options.hpp>
#include <optional>

namespace breccia::trilinos {

/// Every parameter, with its default as a string and its help: the rows of `option_table`, and
/// "block_size" and "inexact".
Teuchos::RCP<const Teuchos::ParameterList> valid_parameters();

/// What a ParameterList asks for.
struct Parameters {
  Parameters() = default;
  /// A value may be an integer, a floating-point number, a bool or a string. Throws for an unknown
  /// name, listing the valid ones, and for a value out of range.
  explicit Parameters(const Teuchos::ParameterList& list);

  bool operator==(const Parameters& other) const;

  Options options;
  std::optional<int> block_size;
  bool inexact = false;
};

}  // namespace breccia::trilinos
