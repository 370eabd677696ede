#pragma once

#include <breccia/solvers/options.hpp>
#include <breccia/solvers/result.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace breccia::cli {

/// What a program says about the systems that it solves. People get a table on standard output, a
/// row as each system ends; with `json`, `finish` prints one object instead. The cause of each
/// failure goes to standard error.
class Report {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;

  /// `backend` is the execution space's name.
  Report(bool json, const std::string& backend, int ranks = 1);

  /// Adds a number or a string under a new top-level key. People get it as a line "key  value":
  /// above the table if no system has been added yet, and else below it.
  template <class T>
  void set(const std::string& key, const T& value) {
    if constexpr (std::is_integral_v<T>) {
      facts_.emplace_back(key, std::int64_t(value));
    } else {
      facts_.emplace_back(key, value);
    }
  }

  /// Counts one analysis of a pattern.
  void add_analysis(double seconds);
  /// `chosen` is the solver's `options()` after the solve. `set_values_seconds` is the time taken to
  /// give the matrix its values, and counts as upload.
  void add_system(const std::string& name, const Result& result, const Options& chosen, double set_values_seconds = 0);

  /// Ends the output, and returns whether every system converged. Throws if it could not be written.
  bool finish();

 private:
  using Facts = std::vector<std::pair<std::string, Value>>;
  struct System {
    std::string name;
    Result result;
    Options chosen;
  };

  std::size_t converged() const;
  void print_new_facts();
  void print_last_system();
  void print_totals();
  void print_json() const;

  bool json_;
  Facts facts_;
  std::size_t facts_printed_ = 0;
  std::vector<System> systems_;
  int analyses_ = 0;
  double analyse_seconds_ = 0;
};

}  // namespace breccia::cli
