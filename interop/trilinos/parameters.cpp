#include <algorithm>
#include <array>
#include <breccia/core/error.hpp>
#include <breccia/interop/trilinos/parameters.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace breccia::trilinos {

namespace {

/// The value as `Options::set` reads it.
std::string as_text(const std::string& name, const Teuchos::ParameterEntry& entry) {
  if (entry.isType<std::string>()) return Teuchos::getValue<std::string>(entry);
  if (entry.isType<bool>()) return Teuchos::getValue<bool>(entry) ? "true" : "false";
  if (entry.isType<double>()) {
    const double value = Teuchos::getValue<double>(entry);
    if (std::abs(value) < 1e15 && value == std::trunc(value)) return text(std::int64_t(value));  // 1e6 is a count too
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
  }
  if (entry.isList()) fail("parameter ", name, " is a sublist, but must be a number, a bool or a string");
  return Teuchos::toString(entry.getAny());
}

std::optional<int> read_block_size(const std::string& value) {
  if (value == "auto") return std::nullopt;
  int size = 0;
  const char* const end = value.data() + value.size();
  if (std::from_chars(value.data(), end, size).ptr != end || size < 1)
    fail("option block_size is '", value, "', but must be a whole number from 1");
  return size;
}

[[noreturn]] void refuse(const std::string& name, const Teuchos::ParameterList& valid) {
  std::string names;
  for (const auto& each : valid) names += text(names.empty() ? "" : ", ", each.first);
  fail("unknown option '", name, "'; the options are ", names);
}

}  // namespace

Teuchos::RCP<const Teuchos::ParameterList> valid_parameters() {
  const auto list = Teuchos::parameterList("breccia");
  list->set("block_size", "auto",
            "The unknowns in a cell, which have consecutive global ids. auto is that of a BlockCrsMatrix, or else 1.");
  list->set("inexact", "false",
            "Whether the solver's apply returns its best iterate, rather than throws, short of the tolerance.");
  for (const OptionInfo& option : option_table())
    list->set(option.key, option.get(Options()), text(option.help, " It is ", option.range, "."));
  return list;
}

Parameters::Parameters(const Teuchos::ParameterList& list) {
  const auto valid = valid_parameters();
  for (const auto& parameter : list) {
    const std::string& name = parameter.first;
    if (!valid->isParameter(name)) refuse(name, *valid);
    const std::string value = as_text(name, parameter.second);
    if (name == "block_size") {
      block_size = read_block_size(value);
    } else if (name == "inexact") {
      if (value != "true" && value != "false") fail("option inexact is '", value, "', but must be true or false");
      inexact = value == "true";
    } else {
      options.set(name, value);
    }
  }
}

bool Parameters::operator==(const Parameters& other) const {
  const auto same = [&](const OptionInfo& option) { return option.get(options) == option.get(other.options); };
  return block_size == other.block_size && inexact == other.inexact &&
         std::all_of(option_table().begin(), option_table().end(), same);
}

}  // namespace breccia::trilinos
