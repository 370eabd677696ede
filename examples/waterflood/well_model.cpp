#include <breccia/examples/waterflood/well_model.hpp>
#include <numeric>

namespace breccia::waterflood {

namespace {

/// A perforation's rate is conductance * max(its drive - the well's drive, 0). A drive is how far a
/// pressure lies within the well's limit, so that one rule serves injectors and producers.
struct Perforation {
  Dual conductances[phases];  // for each phase that flows
  Dual drive;
};

Perforation perforate(const Borehole& well, int layer, State state) {
  const double index = well.indices[layer];
  if (!well.injector)
    return {{index * mobility(water, state), index * mobility(oil, state)},
            {state.pressure - producer_pressure(layer_depth(layer)), 0, 1}};
  // The rock at an injector counts as flooded. With the cell's own mobility, water would draw in more
  // water, and Newton's method would wander in small cells.
  return {{index * mobility(water, {1, state.pressure}), {}},
          {injector_pressure(layer_depth(layer)) - state.pressure, 0, -1}};
}

/// The drive at which the well meets its rate. Each pass closes the perforations that would flow back.
double meet_rate(const std::vector<Perforation>& perforations, double rate) {
  for (double drive = -HUGE_VAL;;) {
    double conductance = 0, flow = 0;
    for (const Perforation& each : perforations) {
      const double open = each.drive.value > drive ? (each.conductances[water] + each.conductances[oil]).value : 0;
      conductance += open;
      flow += open * each.drive.value;
    }
    const double next = (flow - rate) / conductance;
    if (!(next > drive)) return drive;
    drive = next;
  }
}

}  // namespace

Well evaluate_well(const Borehole& borehole, Mode mode, const State* states, std::vector<Dual>& outflows) {
  const int layers = int(borehole.cells.size());
  if (mode == Mode::shared_rate) {
    const double total = std::accumulate(borehole.indices.begin(), borehole.indices.end(), 0.0);
    for (const double index : borehole.indices)
      outflows.insert(outflows.end(), {{-borehole.rate * index / total, 0, 0}, {}});
    return {};
  }
  std::vector<Perforation> perforations(layers);
  for (int z = 0; z < layers; ++z) perforations[z] = perforate(borehole, z, states[z]);
  const double drive = mode == Mode::rate ? larger(0.0, meet_rate(perforations, borehole.rate)) : 0;

  // At its limit the well's equation says only that its pressure stays.
  const bool on_rate = drive > 0;
  const double sign = borehole.injector ? -1 : 1;
  Well well{1, borehole.cells, {}, {}, {on_rate ? 0.0 : 1.0}};
  for (const Perforation& each : perforations) {
    Dual total{};
    for (const Dual& open : each.conductances) {
      const Dual conductance = each.drive.value >= drive ? open : Dual{}, flow = conductance * (each.drive - drive);
      outflows.push_back(sign * flow);
      well.c.push_back(-sign * conductance.value);
      if (!on_rate) continue;
      well.d[0] -= conductance.value;
      total = total + flow;
    }
    well.b.insert(well.b.end(), {total.ds, total.dp});
  }
  return well;
}

}  // namespace breccia::waterflood
