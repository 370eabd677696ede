#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/examples/brusselator/output.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace breccia::brusselator {

namespace {

void print_json(const Request& request, const std::string& backend, const std::vector<Reactor>& reactors,
                const Outcome& outcome) {
  nlohmann::ordered_json report{{"backend", backend},
                                {"ranks", 1},
                                {"solver", request.solver},
                                {"batches", request.batches},
                                {"test_type", request.test_type},
                                {"seed", request.seed},
                                {"seconds", outcome.seconds}};
  if (!outcome.failure.empty()) report["failure"] = outcome.failure;
  for (const auto& [key, value] : outcome.statistics) report["statistics"][key] = value;
  std::vector<int> kinds;
  std::vector<double> epsilons;
  for (const Reactor& reactor : reactors) {
    kinds.push_back(reactor.kind);
    epsilons.push_back(reactor.constants.epsilon);
  }
  report["reactor"] = kinds;
  report["epsilon"] = epsilons;
  report["final_state"] = outcome.final_state;
  std::puts(report.dump().c_str());
}

void print_table(const Request& request, const std::string& backend, const std::vector<Reactor>& reactors,
                 const Outcome& outcome) {
  std::printf("%d %s of test type %d, solver %s, on %s\n\n", request.batches,
              request.batches == 1 ? "batch" : "batches", request.test_type, request.solver.c_str(), backend.c_str());
  std::printf("%9s %8s %9s %4s %12s %12s %12s\n", "batch", "reactor", "epsilon", "t", "u", "v", "w");
  for (const auto& [time, batch, y] : outcome.samples)
    std::printf("%9d %8d %9.2e %4d %12.8f %12.8f %12.8f\n", batch, reactors[batch].kind,
                reactors[batch].constants.epsilon, time, y[0], y[1], y[2]);
  std::puts("");
  for (auto [key, value] : outcome.statistics) {
    std::replace(key.begin(), key.end(), '_', ' ');
    std::printf("%-22s %s\n", key.c_str(), text(value).c_str());
  }
  std::printf("%-22s %.4g\n", "seconds", outcome.seconds);
}

}  // namespace

void print(const Request& request, const std::string& backend, const std::vector<Reactor>& reactors,
           const Outcome& outcome) {
  (request.json ? print_json : print_table)(request, backend, reactors, outcome);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
}

}  // namespace breccia::brusselator
