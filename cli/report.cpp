#include <algorithm>
#include <breccia/cli/report.hpp>
#include <breccia/core/error.hpp>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>

namespace breccia::cli {

namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json value_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string describe(const Options& chosen) {
  std::string words = text("method ", name(chosen.method), ", preconditioner ", name(chosen.precond));
  if (chosen.pressure_index) words += text(", pressure index ", *chosen.pressure_index);
  if (chosen.tolerance) words += text(", tolerance ", *chosen.tolerance);
  return words;
}

void print_fact(std::string key, const std::string& value) {
  std::replace(key.begin(), key.end(), '_', ' ');
  std::printf("%-20s %s\n", key.c_str(), value.c_str());
}

}  // namespace

Report::Report(const Settings& settings, const std::string& backend, int ranks)
    : json_(settings.json), show_metrics_(settings.metrics) {
  set("backend", backend);
  set("ranks", ranks);
}

void Report::add_solver(const Metrics& metrics, const std::vector<AmgLevel>& hierarchy) {
  ++analyses_;
  metrics_.add(metrics);
  hierarchy_ = hierarchy;
}

void Report::add_system(const std::string& name, const Result& result, const Options& chosen) {
  systems_.push_back({name, result, chosen});
  if (!json_) print_last_system();
  if (result.status != Status::converged)
    std::cerr << "system " << systems_.size() - 1 << " (" << name << ") did not converge: " << result.message << '\n';
}

bool Report::finish() {
  if (json_) {
    print_json();
  } else {
    print_totals();
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
  return converged() == systems_.size();
}

std::size_t Report::converged() const {
  return std::count_if(systems_.begin(), systems_.end(),
                       [](const System& system) { return system.result.status == Status::converged; });
}

void Report::print_new_facts() {
  for (; facts_printed_ < facts_.size(); ++facts_printed_) {
    const auto& [key, value] = facts_[facts_printed_];
    print_fact(key, std::visit([](const auto& each) { return text(each); }, value));
  }
}

void Report::print_last_system() {
  const std::size_t index = systems_.size() - 1;
  const auto& [label, result, chosen] = systems_[index];
  if (index == 0) print_new_facts();
  if (index == 0 || describe(chosen) != describe(systems_[index - 1].chosen))
    std::printf("\n%s\n\nsystem  status           iterations  residual  upload ms  update ms   solve ms  name\n",
                describe(chosen).c_str());
  std::printf("%6zu  %-15s  %10d  %8.2e  %9.2f  %9.2f  %9.2f  %s\n", index, std::string(name(result.status)).c_str(),
              result.iterations, result.relative_residual, 1e3 * result.upload_seconds, 1e3 * result.update_seconds,
              1e3 * result.solve_seconds, label.c_str());
  std::fflush(stdout);
}

void Report::print_totals() {
  std::int64_t iterations = 0;
  double update_seconds = 0, solve_seconds = 0;
  for (const System& system : systems_) {
    iterations += system.result.iterations;
    update_seconds += system.result.update_seconds;
    solve_seconds += system.result.solve_seconds;
  }
  std::printf("\n%zu of %zu converged, in %s iterations: analyse %.2f ms, update %.2f ms, solve %.2f ms\n", converged(),
              systems_.size(), text(iterations).c_str(), 1e3 * analyse_seconds(), 1e3 * update_seconds,
              1e3 * solve_seconds);
  if (analyses_ > 1) print_fact("analyses", text(analyses_));
  print_new_facts();
  if (show_metrics_) std::printf("\n%s\n%s", metrics_.table().c_str(), breccia::describe(hierarchy_).c_str());
}

void Report::print_json() const {
  Json report;
  for (const auto& [key, value] : facts_) report[key] = std::visit([](const auto& each) { return Json(each); }, value);
  report["analyses"] = analyses_;
  report["analyse_seconds"] = analyse_seconds();
  Json& systems = report["systems"] = Json::array();
  for (const auto& [label, result, chosen] : systems_)
    systems.push_back({{"name", label},
                       {"status", name(result.status)},
                       {"iterations", result.iterations},
                       {"relative_residual", result.relative_residual},
                       {"convergence_rate", result.convergence_rate},
                       {"history", result.history},
                       {"failed_row", value_or_null(result.failed_row)},
                       {"message", result.message},
                       {"method", name(chosen.method)},
                       {"precond", name(chosen.precond)},
                       {"pressure_index", value_or_null(chosen.pressure_index)},
                       {"tolerance", value_or_null(chosen.tolerance)},
                       {"upload_seconds", result.upload_seconds},
                       {"update_seconds", result.update_seconds},
                       {"solve_seconds", result.solve_seconds},
                       {"download_seconds", result.download_seconds}});
  report["metrics"] = Json::parse(metrics_.json());
  Json& levels = report["hierarchy"] = Json::array();
  for (const auto& [rows, entries, ranks] : hierarchy_)
    levels.push_back({{"rows", rows}, {"entries", entries}, {"ranks", ranks}});
  // File names need not be UTF-8.
  std::puts(report.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace breccia::cli
