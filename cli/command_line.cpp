#include <CLI/CLI.hpp>
#include <algorithm>
#include <breccia/cli/command_line.hpp>
#include <breccia/cli/config_file.hpp>
#include <breccia/core/config.hpp>
#include <breccia/core/error.hpp>

namespace breccia::cli {

namespace {

// An unset shell variable must not pass for an option that was left out.
std::string refuse_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

std::string command_names(const CLI::App& app) {
  std::string names;
  for (const CLI::App* command : app.get_subcommands({})) names += (names.empty() ? "" : ", ") + command->get_name();
  return names;
}

}  // namespace

Options Settings::over(const std::map<std::string, std::string>& saved) const {
  Options merged = options;
  for (const auto& [key, value] : saved)
    if (given.count(key) == 0) merged.set(key, value);
  // A saved method or preconditioner gives way to a flag for the other.
  if (conflict(merged.method, merged.precond) == nullptr) return merged;
  if (given.count("precond") == 0) merged.precond = Precond::automatic;
  if (given.count("method") == 0) merged.method = Method::automatic;
  return merged;
}

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : app_(std::make_shared<CLI::App>(description, name)) {
  app_->set_version_flag("--version", name + " " BRECCIA_VERSION);
  app_->footer(
      "Arguments named --kokkos-* go to Kokkos.\n"
      "Exit status: 0 if every system converged, 1 if some did not, 2 for bad input or usage.");
}

CommandLine CommandLine::add_command(const std::string& name, const std::string& description) {
  app_->require_subcommand(1);
  CLI::App* const command = app_->add_subcommand(name, description);
  command->set_version_flag("--version", app_->version());
  return CommandLine(std::shared_ptr<CLI::App>(app_, command));
}

void CommandLine::add(const std::string& names, const std::string& value, Variable variable, const std::string& help) {
  const auto add_to = [&](auto* target) {
    if constexpr (std::is_same_v<decltype(target), bool*>) {
      app_->add_flag(names, *target, help);
    } else {
      app_->add_option(names, *target, help)->type_name(value)->check(refuse_empty);
    }
  };
  std::visit(add_to, variable);
}

void CommandLine::add_required(const std::string& name, std::string& variable, const std::string& help) {
  add(name, "", &variable, help);
  app_->get_option(name)->required();
}

void CommandLine::add_settings(Settings& settings) {
  add("--json", "", &settings.json, "Print one JSON object in place of the table.");
  add("--metrics", "", &settings.metrics, "Add the times by phase, and the AMG hierarchy, to the table.");
  // CLI11 calls these back in the order in which they are added, so the flags override the file.
  const auto read_config = [&settings](const std::string& path) {
    settings.config = path;
    for (const std::string& key : read_config_file(path, settings.options)) settings.given.insert(key);
  };
  app_->add_option_function<std::string>("--config", read_config, "Solver options as a JSON object; flags override it.")
      ->type_name("FILE.json");

  for (const OptionInfo& option : option_table()) {
    std::string flag = "--" + option.key;
    std::replace(flag.begin(), flag.end(), '_', '-');
    const auto set = [&settings, &option, flag](const std::string& value) {
      if (!option.set(settings.options, value)) fail(flag, " is '", value, "', but must be ", option.range);
      settings.given.insert(option.key);
    };
    const std::string usual = option.get(settings.options);
    const std::string help =
        text(option.help, "\nTakes ", option.range, "; default ", usual.empty() ? "none" : usual, '.');
    app_->add_option_function<std::string>(flag, set, help)->type_name("VALUE")->take_last()->group("Solver options");
  }
}

bool CommandLine::parse(const std::vector<std::string>& arguments) const {
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    if (app_->get_require_subcommand_min() > 0 && app_->get_subcommands().empty())
      fail("the first argument must be a command; the commands are ", command_names(*app_));
    fail(error.what(), "\nRun with --help for the usage.");
  }
}

const std::string& CommandLine::name() const { return app_->get_name(); }

}  // namespace breccia::cli
