#include <algorithm>
#include <array>
#include <breccia/core/error.hpp>
#include <breccia/solvers/options.hpp>
#include <charconv>
#include <limits>

namespace breccia {

namespace {

constexpr std::string_view automatic = "auto";

// Names in the order of the enumerators.
constexpr std::array<std::string_view, 5> method_names{automatic, "bicgstab", "gmres", "cg", "direct"};
constexpr std::array<std::string_view, 7> precond_names{automatic, "cpr", "amg", "ilu0", "dilu", "jacobi", "none"};
constexpr std::array<std::string_view, 2> smoother_names{"dilu", "ilu0"};
constexpr std::array<std::string_view, 3> ordering_names{automatic, "natural", "colouring"};
constexpr std::array<std::string_view, 3> precision_names{automatic, "mixed", "full"};
constexpr std::array<std::string_view, 3> weights_names{automatic, "quasi_impes", "column_sums"};
constexpr std::array<std::string_view, 3> stage_order_names{"pressure_first", "smoother_first", "symmetric"};
constexpr std::array<std::string_view, 4> reuse_names{automatic, "nothing", "grids", "hierarchy"};

template <class Names>
std::string join(const Names& names) {
  std::string list;
  for (const auto& each : names) list.append(list.empty() ? "" : ", ").append(each);
  return list;
}

template <class Enum, std::size_t Count>
OptionInfo choice(const char* key, Enum Options::*field, const std::array<std::string_view, Count>& names,
                  const char* help) {
  const auto get = [=](const Options& options) {
    const auto index = std::size_t(options.*field);
    return index < Count ? std::string(names[index]) : text(int(options.*field));
  };
  const auto set = [=](Options& options, std::string_view value) {
    const auto found = std::find(names.begin(), names.end(), value);
    if (found != names.end()) options.*field = Enum(found - names.begin());
    return found != names.end();
  };
  return {key, "one of " + join(names), help, get, set};
}

// `Field` is Number, or an optional one that "auto" leaves unset. The bounds are inclusive.
template <class Number, class Field>
OptionInfo number(const char* key, Field Options::*field, Number least, Number most, const char* range,
                  const char* help) {
  const auto get = [=](const Options& options) {
    const std::optional<Number> value = options.*field;
    if (!value) return std::string(automatic);
    std::array<char, 32> digits{};
    return std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), *value).ptr);
  };
  const auto set = [=](Options& options, std::string_view value) {
    if (value == automatic) {
      options.*field = Options().*field;
      return true;
    }
    Number parsed{};
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
    const bool valid = error == std::errc() && end == value.data() + value.size() && parsed >= least && parsed <= most;
    if (valid) options.*field = parsed;
    return valid;
  };
  return {key, range, help, get, set};
}

OptionInfo path(const char* key, std::string Options::*field, const char* help) {
  const auto set = [=](Options& options, std::string_view value) {
    options.*field = value;
    return true;
  };
  return {key, "a path", help, [=](const Options& options) { return options.*field; }, set};
}

}  // namespace

const std::vector<OptionInfo>& option_table() {
  using Double = std::numeric_limits<double>;
  static const std::vector<OptionInfo> table{
      choice("method", &Options::method, method_names,
             "auto takes flexible GMRES with cpr and amg, and BiCGStab otherwise or where that stalls. cg is for "
             "symmetric definite matrices. direct is UMFPACK, on one rank's host."),
      choice("precond", &Options::precond, precond_names,
             "The preconditioner. auto takes cpr if an unknown behaves like a pressure, and ilu0 otherwise."),
      number("tolerance", &Options::tolerance, Double::min(), 1 - Double::epsilon(), "a number between 0 and 1",
             "The true relative residual to reach. auto is 1e-8 in double and 1e-3 in float."),
      number("absolute_tolerance", &Options::absolute_tolerance, 0.0, Double::max(), "a number from 0",
             "A norm of the true residual that also counts as convergence."),
      number("max_iterations", &Options::max_iterations, 0, std::numeric_limits<int>::max() / 4,
             "a whole number from 0 to 536870911", "Iterations before a solve gives up."),
      number("restart", &Options::restart, 1, 1000, "a whole number from 1 to 1000",
             "GMRES iterations between restarts. auto is 40, and with cpr or amg 6 while that converges well."),
      choice("precision", &Options::precision, precision_names,
             "mixed stores the preconditioner in float until that fails, and full in double. auto is mixed with cpr "
             "and amg."),
      path("failure_folder", &Options::failure_folder,
           "A folder in which each system that fails is saved, for breccia solve to replay."),
      number("pressure_index", &Options::pressure_index, 0, 5, "a whole number below the block size",
             "Which unknown of a block is the pressure, from 0. auto finds it from the values."),
      choice("weights", &Options::weights, weights_names,
             "How cpr sums a cell's equations. auto takes column_sums if the matrix conserves mass."),
      choice("smoother", &Options::smoother, smoother_names, "The factorisation that cpr applies to the whole system."),
      choice("stage_order", &Options::stage_order, stage_order_names,
             "The order of the stages of cpr. symmetric smooths before the pressure stage and after it."),
      number("smoothing_steps", &Options::smoothing_steps, 1, 100, "a whole number from 1 to 100",
             "How often cpr applies its smoother on each side that has one."),
      number("amg_sweeps", &Options::amg_sweeps, 1, 100, "a whole number from 1 to 100",
             "Jacobi sweeps down and up on each AMG level. auto is 1, and fewer on the two largest levels of cpr."),
      number("damping", &Options::damping, Double::min(), 2.0, "a number above 0 and up to 2",
             "A factor on the weights of those sweeps."),
      choice("reuse", &Options::reuse, reuse_names,
             "The most that an update keeps of the AMG set-up. auto renews a part once that pays."),
      number("rebuild_interval", &Options::rebuild_interval, 1, std::numeric_limits<int>::max(),
             "a whole number from 1", "The most updates that AMG's grids serve. auto sets no limit."),
      choice("ordering", &Options::ordering, ordering_names,
             "The order of elimination in ilu0 and dilu. auto reorders a few rows so that many run in parallel."),
      number("relaxation", &Options::relaxation, Double::min(), 2.0, "a number above 0 and up to 2",
             "A factor on the result of ilu0, dilu and jacobi, by themselves or in cpr."),
      number("subdomains", &Options::subdomains, 1, std::numeric_limits<int>::max(), "a whole number from 1",
             "Equal runs of a rank's rows that ilu0 and dilu factorise apart."),
  };
  return table;
}

namespace {

const OptionInfo& find_option(std::string_view key) {
  std::vector<std::string_view> keys;
  for (const OptionInfo& option : option_table()) {
    if (option.key == key) return option;
    keys.emplace_back(option.key);
  }
  fail("unknown option '", key, "'; the options are ", join(keys));
}

}  // namespace

void Options::set(std::string_view key, std::string_view value) {
  const OptionInfo& option = find_option(key);
  if (!option.set(*this, value)) fail("option ", key, " is '", value, "', but must be ", option.range);
}

std::string Options::get(std::string_view key) const { return find_option(key).get(*this); }

void Options::validate(int block_size) const {
  Options copy;
  for (const OptionInfo& option : option_table()) copy.set(option.key, option.get(*this));
  if (pressure_index >= block_size)
    fail("pressure_index is ", *pressure_index, ", but a block has the unknowns 0 to ", block_size - 1);
  if (precond == Precond::amg && block_size > 1)
    fail("amg is for scalar matrices, but the block size is ", block_size, "; cpr applies it to the pressure");
  if (const char* const reason = conflict(method, precond)) fail(reason, ", but precond is ", name(precond));
}

const char* conflict(Method method, Precond precond) {
  if (method == Method::cg && precond == Precond::cpr) return "cg needs a symmetric preconditioner";
  const bool named = precond != Precond::automatic && precond != Precond::none;
  return method == Method::direct && named ? "the direct method takes no preconditioner" : nullptr;
}

std::string_view name(Method method) { return method_names.at(std::size_t(method)); }
std::string_view name(Precond precond) { return precond_names.at(std::size_t(precond)); }

}  // namespace breccia
