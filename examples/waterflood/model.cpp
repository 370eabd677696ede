#include <breccia/examples/waterflood/model.hpp>
#include <limits>

namespace breccia::waterflood {

namespace {

using Cell = Model::Cell;

constexpr double initial_water_saturation = 0.4;
constexpr double least_porosity = 1e-3;
// Newton's method overshoots on the S-shaped fractional flow unless its steps are chopped.
constexpr double largest_saturation_change = 0.2;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int cell_cost = 50;

Halo make_halo(const Tile& tile, const std::shared_ptr<const Communicator>& ranks) {
  std::vector<Owner> ghosts;
  tile.for_each([&](int cell, int x, int y, int z) {
    if (cell < tile.owned()) return;
    const auto [rank, row] = tile.owner(x, y, z);
    ghosts.push_back({rank, row});
  });
  return {ranks, tile.owned(), ghosts, ExecutionSpace()};
}

Vector<Cell> make_cells(const Rock& rock, const ExecutionSpace& space) {
  std::vector<Cell> cells(rock.tile.extent());
  rock.tile.for_each([&](int i, int /*x*/, int /*y*/, int z) {
    cells[i] = {layer_depth(z), cell_volume * larger<double>(rock.porosity[i], least_porosity)};
  });
  return to_device(space, "waterflood::cells", cells);
}

// The harmonic mean of the two permeabilities, times the face's area, over the centres' distance.
Vector<double> make_transmissibility(const Rock& rock, const Stencil& stencil, const Pattern& pattern,
                                     const ExecutionSpace& space) {
  const Vector<float> kx = to_device(space, "waterflood::kx", rock.kx),
                      kz = to_device(space, "waterflood::kz", rock.kz);
  Vector<double> transmissibility = allocate<double>("waterflood::transmissibility", pattern.entries());
  const Vector<Axis> axes = to_device(space, "waterflood::axes", stencil.axes);
  for_each(
      "waterflood::transmissibility", space, pattern.rows, KOKKOS_LAMBDA(int i) {
        for (int k = pattern.offsets(i); k < pattern.offsets(i + 1); ++k) {
          const int j = pattern.columns(k);
          const Vector<float>& permeability = axes(k) == Axis::z ? kz : kx;
          const double distance = axes(k) == Axis::z ? +cell_dz : axes(k) == Axis::y ? +cell_dy : +cell_dx;
          const double mean = 2 * millidarcy / (1.0 / permeability(i) + 1.0 / permeability(j));
          transmissibility(k) = axes(k) == Axis::none ? 0 : mean * cell_volume / (distance * distance);
        }
      });
  space.fence();
  return transmissibility;
}

Vector<State> make_state(const Vector<Cell>& cells, const ExecutionSpace& space) {
  Vector<State> state = allocate<State>("waterflood::state", cells.size());
  for_each(
      "waterflood::initial_state", space, int(cells.size()), KOKKOS_LAMBDA(int i) {
        state(i) = {initial_water_saturation, reference_pressure + head(oil, cells(i).depth)};
      });
  return state;
}

// One equation, accumulation + outflow to neighbours = 0, and its row of the Jacobian.
struct Equation {
  Pattern pattern;
  Vector<Cell> cells;
  Vector<double> transmissibility;
  Vector<State> state;
  Vector<double> start_content;
  Vector<Dual> mobility;
  Vector<double> jacobian;
  Vector<double> residual;
  double seconds;

  KOKKOS_FUNCTION void operator()(int row) const {
    const int i = row / phases, phase = row % phases;
    const Cell cell = cells(i);
    Dual balance = cell.pore_volume / seconds * (content(phase, state(i)) - start_content(row));

    int diagonal = 0;
    for (int k = pattern.offsets(i); k < pattern.offsets(i + 1); ++k) {
      const int j = pattern.columns(k);
      if (j == i) {
        diagonal = k;
        continue;
      }
      // The drop depends on both pressures, and the mobility on the upwind cell alone.
      const double drop = state(i).pressure - state(j).pressure - head(phase, cell.depth - cells(j).depth);
      const bool leaves = drop >= 0;
      const Dual conductance = transmissibility(k) * mobility(phases * (leaves ? i : j) + phase);
      const Dual frozen{conductance.value, 0, 0};
      balance = balance + (leaves ? conductance : frozen) * Dual{drop, 0, 1};
      store(k, phase, (leaves ? frozen : conductance) * Dual{drop, 0, -1});
    }
    store(diagonal, phase, balance);
    residual(row) = balance.value;
  }

  KOKKOS_FUNCTION void store(std::int64_t block, int phase, Dual term) const {
    jacobian(4 * block + 2 * phase) = term.ds;
    jacobian(4 * block + 2 * phase + 1) = term.dp;
  }
};

}  // namespace

Model::Model(const Rock& rock, const WellPlan& plan, const std::shared_ptr<const Communicator>& ranks)
    : wells_(rock, plan, ExecutionSpace()),
      stencil_(seven_point_stencil(rock.tile, wells_.joined_cells(rock.tile.owned()))),
      jacobian_(phases, stencil_.offsets, stencil_.columns, make_halo(rock.tile, ranks)),
      cells_(make_cells(rock, jacobian_.space())),
      transmissibility_(make_transmissibility(rock, stencil_, jacobian_.pattern(), jacobian_.space())),
      state_(make_state(cells_, jacobian_.space())),
      start_content_(allocate<double>("waterflood::start_content", jacobian_.size())),
      mobility_(allocate<Dual>("waterflood::mobility", jacobian_.ghosted_size())),
      residual_(allocate<double>("waterflood::residual", jacobian_.size())) {
  stencil_ = {};
  begin_step();
}

void Model::begin_step() {
  wells_.begin_step();
  imbalances_.clear();
  share_ = 1;
  const auto state = state_;
  const auto start_content = start_content_;
  for_each(
      "waterflood::begin_step", jacobian_.space(), int(jacobian_.size()),
      KOKKOS_LAMBDA(int row) { start_content(row) = content(row % phases, state(row / phases)).value; }, cell_cost);
}

double Model::assemble(double seconds) {
  const ExecutionSpace& space = jacobian_.space();
  const int rows = int(jacobian_.size());
  const Equation equation{
      jacobian_.pattern(), cells_, transmissibility_, state_, start_content_, mobility_, jacobian_.values(),
      residual_,           seconds};
  for_each(
      "waterflood::mobility", space, int(jacobian_.ghosted_size()),
      KOKKOS_LAMBDA(int row) { equation.mobility(row) = mobility(row % phases, equation.state(row / phases)); },
      cell_cost);
  for_each("waterflood::assemble", space, rows, equation, cell_cost);
  wells_.add_to(jacobian_, residual_, state_);

  const auto imbalance = KOKKOS_LAMBDA(std::int64_t row) {
    const double volumes = fabs(equation.residual(row)) * seconds / equation.cells(row / phases).pore_volume;
    return Single{{smaller(+infinity, volumes)}};  // in this order, NaN gives infinity
  };
  return imbalances_.emplace_back(reducer_.run<Combine::max, 1>("waterflood::imbalance", rows, imbalance)[0]);
}

void Model::correct(const Vector<const double>& x) {
  const auto cells = cells_;
  const auto state = state_;
  wells_.corrected();
  const bool rate_control = wells_.control() != WellControl::fixed;
  // Shorter steps break a cycle in which perforations open and close in turn.
  const std::size_t steps = imbalances_.size();
  const bool cycles = rate_control && steps > 3 && imbalances_[steps - 1] > 0.9 * imbalances_[steps - 3];
  const double share = share_ = cycles ? larger(0.6 * share_, 0.2) : smaller(share_ + 0.1, 1.0);
  for_each(
      "waterflood::correct", jacobian_.space(), jacobian_.block_rows(), KOKKOS_LAMBDA(int i) {
        const double change = share * clamped(x(2 * i), -largest_saturation_change, largest_saturation_change);
        // A falling pressure rests for one step where the producers close. It must be able to go
        // on, since in a drained field sinking water draws cells below that.
        const double floor = producer_pressure(cells(i).depth), before = state(i).pressure;
        double pressure = before - share * x(2 * i + 1);
        if (before > floor) pressure = larger(pressure, floor);
        state(i) = {clamped(state(i).water_saturation - change, 0, 1), pressure};
      });
  jacobian_.halo().update_ghosts(jacobian_.space(), reinterpret_cast<double*>(state.data()), 2);
}

double Model::in_place(int phase) const {
  const auto cells = cells_;
  const auto state = state_;
  const auto amount = KOKKOS_LAMBDA(std::int64_t i) {
    return Single{{cells(i).pore_volume * content(phase, state(i)).value}};
  };
  return reducer_.run<Combine::sum, 1>("waterflood::in_place", jacobian_.block_rows(), amount)[0];
}

double Model::net_production(int phase) const {
  double rate = wells_.net_production(phase);
  jacobian_.halo().communicator()->all_reduce(Combine::sum, &rate, 1);
  return rate;
}

}  // namespace breccia::waterflood
