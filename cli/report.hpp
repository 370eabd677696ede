#pragma once

#include <breccia/cli/command_line.hpp>
#include <breccia/solvers/metrics.hpp>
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
  Report(const Settings& settings, const std::string& backend, int ranks);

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

  /// `chosen` is the solver's `options()` after the solve.
  void add_system(const std::string& name, const Result& result, const Options& chosen);
  /// Takes in the figures of a solver that has solved its last system.
  void add_solver(const Metrics& metrics, const std::vector<AmgLevel>& hierarchy);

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
  double analyse_seconds() const { return metrics_.analysis.total + metrics_.reordering.total; }
  void print_new_facts();
  void print_last_system();
  void print_totals();
  void print_json() const;

  bool json_;
  bool show_metrics_;
  Facts facts_;
  std::size_t facts_printed_ = 0;
  std::vector<System> systems_;
  int analyses_ = 0;
  Metrics metrics_;
  std::vector<AmgLevel> hierarchy_;
};

}  // namespace breccia::cli
