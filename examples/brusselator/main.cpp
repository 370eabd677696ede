// Many stiff chemical reactors, integrated by CVODE with breccia's vector, matrix and solvers.
#include <breccia/cli/program.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/examples/brusselator/integration.hpp>
#include <breccia/examples/brusselator/output.hpp>
#include <iostream>

namespace breccia::brusselator {

namespace {

bool run(const Request& request, int max_steps) {
  Method method = named_method(request.solver);
  method.max_steps = max_steps;
  const std::vector<Reactor> reactors = make_reactors(request.test_type, request.batches, request.seed);
  const Outcome outcome = [&] {
    const cli::Progress progress("integrating");
    return integrate(reactors, method);
  }();
  print(request, ExecutionSpace::name(), reactors, outcome);
  if (!outcome.failure.empty()) std::cerr << "breccia-brusselator: " << outcome.failure << '\n';
  return outcome.failure.empty();
}

}  // namespace

}  // namespace breccia::brusselator

int main(int argc, char** argv) {
  using namespace breccia;
  brusselator::Request request;
  int max_steps = brusselator::Method().max_steps;

  cli::CommandLine command_line("breccia-brusselator", "Integrates many stiff Brusselator reactors with CVODE.");
  command_line.add("--batches", "N", &request.batches, "The number of reactors. The default is 100.");
  command_line.add("--test-type", "0..7", &request.test_type,
                   "0 to 2: all are that reactor. 3: a random mix. 4 to 7: the same with random epsilon.\n"
                   "The default is 0.");
  command_line.add("--solver", "NAME", &request.solver,
                   "lu (the default), gmres or bicgstab, which are batched; or SUNDIALS' own GMRES, as spgmr\n"
                   "with the analytic Jacobian or as spgmr-dq with difference quotients.");
  command_line.add("--seed", "N", &request.seed, "Chooses the random reactors. The default is 1.");
  command_line.add("--max-steps", "N", &max_steps, "Fail after this many time steps. The default is a million.");
  command_line.add("--json", "", &request.json, "Print one JSON object, with every batch's final state.");
  return cli::run_program(argc, argv, command_line, [&] { return brusselator::run(request, max_steps); });
}
