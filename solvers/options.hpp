#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breccia {

enum class Method { automatic, bicgstab, gmres, cg, direct };
enum class Precond { automatic, cpr, amg, ilu0, dilu, jacobi, none };
enum class Smoother { dilu, ilu0 };
enum class Ordering { automatic, natural, colouring };
enum class Precision { automatic, mixed, full };
enum class Weights { automatic, quasi_impes, column_sums };
enum class StageOrder { pressure_first, smoother_first, symmetric };
enum class Keep { automatic, nothing, grids, hierarchy };

/// The defaults solve a reservoir Jacobian well. `option_table` gives each field's help and range.
struct Options {
  Method method = Method::automatic;
  Precond precond = Precond::automatic;
  /// On ||b - A x|| / ||b||. Unset, it is 1e-8 in double and 1e-3 in float.
  std::optional<double> tolerance;
  /// On ||b - A x||. Meeting either tolerance is convergence.
  double absolute_tolerance = 0;
  int max_iterations = 1000;
  /// Unset, it is 40, and under multigrid 6 for as long as that converges well.
  std::optional<int> restart;
  Precision precision = Precision::automatic;
  /// Where each system that fails is saved for `breccia solve`. Empty, none is.
  std::string failure_folder;

  // CPR and AMG.
  /// Unset, it is found from the values at the first update.
  std::optional<int> pressure_index;
  Weights weights = Weights::automatic;
  Smoother smoother = Smoother::dilu;
  StageOrder stage_order = StageOrder::pressure_first;
  int smoothing_steps = 1;
  /// Unset, it is 1, but under CPR the two largest levels sweep one way only.
  std::optional<int> amg_sweeps;
  double damping = 1;
  Keep reuse = Keep::automatic;
  std::optional<int> rebuild_interval;

  // Block factorisations.
  Ordering ordering = Ordering::automatic;
  double relaxation = 1;
  int subdomains = 1;

  /// Sets one option from text. Throws for an unknown key, listing the valid ones, and for a value
  /// that is malformed or out of range.
  void set(std::string_view key, std::string_view value);
  /// The text that `set` would take. Throws for an unknown key.
  std::string get(std::string_view key) const;
  /// Throws if a field is out of range, or if the fields make no sense together on blocks of that size.
  void validate(int block_size) const;
};

/// One row of the table that serves the struct, the command line, JSON, C and Teuchos.
struct OptionInfo {
  std::string key;    ///< The field's name. The command line writes its underscores as hyphens.
  std::string range;  ///< The values it takes, in words.
  std::string help;
  std::function<std::string(const Options&)> get;
  /// Returns false, and changes nothing, if the value is not in the range.
  std::function<bool(Options&, std::string_view)> set;
};

const std::vector<OptionInfo>& option_table();

/// Why the two make no sense together; null if they do.
const char* conflict(Method method, Precond precond);

std::string_view name(Method method);
std::string_view name(Precond precond);

}  // namespace breccia
