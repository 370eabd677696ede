#pragma once

#include <breccia/solvers/options.hpp>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
}

namespace breccia::cli {

/// What every program that runs the solver takes from its command line.
struct Settings {
  Options options;     ///< The program's defaults, overridden by --config and then by the flags.
  std::string config;  ///< The file that --config named, if any.
  bool json = false;
  bool metrics = false;
  std::set<std::string> given;  ///< The keys of the options that --config and the flags set.

  /// The options of a saved system, overridden by those.
  Options over(const std::map<std::string, std::string>& saved) const;
};

/// The arguments of a program, or of one of its commands. Variables are held by reference, and
/// keep their values unless `parse` finds new ones.
class CommandLine {
 public:
  /// A bool is a flag without a value; a vector takes several values.
  using Variable = std::variant<bool*, int*, double*, std::string*, std::optional<int>*, std::vector<int>*>;

  /// A program that has --help and --version.
  CommandLine(const std::string& name, const std::string& description);

  /// Adds a command, as `solve` in `breccia solve`. A program with commands requires one.
  CommandLine add_command(const std::string& name, const std::string& description);
  /// `names` is like "-o,--output", or "RHS" for a positional argument. `value` is the word that
  /// stands for the value in the help, like "FILE".
  void add(const std::string& names, const std::string& value, Variable variable, const std::string& help);
  /// A positional argument that must be given.
  void add_required(const std::string& name, std::string& variable, const std::string& help);
  /// Adds a flag for each row of `option_table`, and --config, --json and --metrics.
  void add_settings(Settings& settings);

  /// Returns false if the arguments only asked for the help or the version, which it has printed.
  /// Throws Error for bad usage.
  bool parse(const std::vector<std::string>& arguments) const;
  const std::string& name() const;

 private:
  explicit CommandLine(std::shared_ptr<CLI::App> app) : app_(std::move(app)) {}

  std::shared_ptr<CLI::App> app_;
};

}  // namespace breccia::cli
