#include <breccia/examples/waterflood/well_model.hpp>
#include <numeric>

namespace breccia::waterflood {

namespace {

/// A perforation's rate is its conductance * (its drive - the well's drive). A drive is how far a
/// pressure lies within the well's limit, so that one rule serves injectors and producers.
struct Perforation {
  Dual drive;
  Dual forward[phases];  // the conductance of each phase, the way that the well is meant to flow
  Dual back[phases];

  Dual conductance(int phase, double well_drive) const { return (drive.value >= well_drive ? forward : back)[phase]; }
};

Perforation perforate(const Borehole& well, int layer, State state) {
  const double index = well.indices[layer], depth = layer_depth(layer);
  if (!well.injector)
    return {{state.pressure - producer_pressure(depth), 0, 1},
            {index * mobility(water, state), index * mobility(oil, state)},
            {}};
  // The rock at an injector counts as flooded, and water may cross between its layers. Otherwise Newton's
  // method wanders: water would draw in more water, and perforations would open and close in turn.
  return {{injector_pressure(depth) - state.pressure, 0, -1},
          {index * mobility(water, {1, state.pressure}), {}},
          {index * mobility(water, state), {}}};
}

/// The drive at which the well meets its rate. The rate is convex in it, so Newton's steps rise to it.
double meet_rate(const std::vector<Perforation>& perforations, double rate) {
  for (double drive = -HUGE_VAL;;) {
    double conductance = 0, flow = 0;
    for (const Perforation& each : perforations) {
      const double both = (each.conductance(water, drive) + each.conductance(oil, drive)).value;
      conductance += both;
      flow += both * each.drive.value;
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
    for (const int phase : {water, oil}) {
      const Dual conductance = each.conductance(phase, drive), flow = conductance * (each.drive - drive);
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
