#include <breccia/examples/waterflood/flood.hpp>

namespace breccia::waterflood {

History run_flood(Model& model, const Schedule& schedule, const LinearSolve& solve) {
  const Vector<double> x = allocate<double>("waterflood::correction", model.residual().size());
  History history;
  for (int time_step = 1; time_step <= int(schedule.days.size()); ++time_step) {
    const double seconds = schedule.days[time_step - 1] * day;
    model.begin_step();
    for (int newton_step = 1;; ++newton_step) {
      const double imbalance = model.assemble(seconds);
      if (imbalance <= schedule.newton_tolerance) break;
      if (newton_step > schedule.max_newton_steps || std::isinf(imbalance)) {
        history.failure = text("Newton's method did not converge in time step ", time_step, ": after ", newton_step - 1,
                               " steps a cell is out of balance by ", imbalance, " pore volumes");
        return history;
      }
      fill(model.jacobian().space(), x, 0);
      ++history.systems;
      if (!solve({time_step, newton_step}, x)) {
        history.failure = text("the linear solver failed in Newton step ", newton_step, " of time step ", time_step);
        return history;
      }
      model.correct(x);
    }
    for (const int phase : {water, oil}) history.net_produced[phase] += seconds * model.net_production(phase);
  }
  return history;
}

}  // namespace breccia::waterflood
