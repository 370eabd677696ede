#include <breccia/examples/waterflood/model.hpp>
#include <breccia/examples/waterflood/wells.hpp>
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

BlockMatrix<double> make_jacobian(const Grid& grid, const ExecutionSpace& space) {
  const Stencil stencil = seven_point_stencil(grid);
  return {phases, stencil.offsets, stencil.columns, space};
}

Vector<Cell> make_cells(const Rock& rock, const ExecutionSpace& space) {
  const Wells wells = five_spot_wells(rock);
  std::vector<Cell> cells(rock.grid.cells());
  for (int i = 0; i < rock.grid.cells(); ++i) {
    const int layer = i / (rock.grid.nx * rock.grid.ny);
    cells[i] = {(layer + 0.5) * cell_dz, cell_volume * larger<double>(rock.porosity[i], least_porosity),
                wells.injection[i], wells.productivity[i]};
  }
  return to_device(space, "waterflood::cells", cells);
}

// The harmonic mean of the two permeabilities, times the face's area, over the centres' distance.
Vector<double> make_transmissibility(const Rock& rock, const Pattern& pattern, const ExecutionSpace& space) {
  const Vector<float> kx = to_device(space, "waterflood::kx", rock.kx),
                      kz = to_device(space, "waterflood::kz", rock.kz);
  Vector<double> transmissibility = allocate<double>("waterflood::transmissibility", pattern.entries());
  const int nx = rock.grid.nx;
  for_each(
      "waterflood::transmissibility", space, pattern.rows, KOKKOS_LAMBDA(int i) {
        for (int k = pattern.offsets(i); k < pattern.offsets(i + 1); ++k) {
          const int j = pattern.columns(k), stride = larger(i - j, j - i);
          const Vector<float>& permeability = stride > nx ? kz : kx;
          const double distance = stride > nx ? +cell_dz : stride == nx ? +cell_dy : +cell_dx;
          const double mean = 2 * millidarcy / (1.0 / permeability(i) + 1.0 / permeability(j));
          transmissibility(k) = mean * cell_volume / (distance * distance);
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

KOKKOS_INLINE_FUNCTION Dual well_outflow(int phase, const Cell& cell, State state, Dual phase_mobility) {
  return cell.productivity * drainage(phase_mobility, state, cell.depth) - (phase == water ? cell.injection : 0);
}

// One equation, accumulation + outflow to wells and neighbours = 0, and its row of the Jacobian.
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
    Dual balance = cell.pore_volume / seconds * (content(phase, state(i)) - start_content(row)) +
                   well_outflow(phase, cell, state(i), mobility(row));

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

template <class Term>
double sum_over_cells(const ExecutionSpace& space, const Vector<Cell>& cells, const Vector<State>& state,
                      const Term& term) {
  double total = 0;
  Kokkos::parallel_reduce(
      "waterflood::sum", Kokkos::RangePolicy<ExecutionSpace>(space, 0, cells.size()),
      KOKKOS_LAMBDA(int i, double& sum) { sum += term(cells(i), state(i)); }, total);
  return total;
}

}  // namespace

Model::Model(const Rock& rock, const ExecutionSpace& space)
    : jacobian_(make_jacobian(rock.grid, space)),
      cells_(make_cells(rock, space)),
      transmissibility_(make_transmissibility(rock, jacobian_.pattern(), space)),
      state_(make_state(cells_, space)),
      start_content_(allocate<double>("waterflood::start_content", jacobian_.size())),
      mobility_(allocate<Dual>("waterflood::mobility", jacobian_.size())),
      residual_(allocate<double>("waterflood::residual", jacobian_.size())) {
  begin_step();
}

void Model::begin_step() {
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
      "waterflood::mobility", space, rows,
      KOKKOS_LAMBDA(int row) { equation.mobility(row) = mobility(row % phases, equation.state(row / phases)); },
      cell_cost);
  for_each("waterflood::assemble", space, rows, equation, cell_cost);

  double worst = 0;
  Kokkos::parallel_reduce(
      "waterflood::imbalance", Kokkos::RangePolicy<ExecutionSpace>(space, 0, rows),
      KOKKOS_LAMBDA(int row, double& most) {
        const double imbalance = fabs(equation.residual(row)) * seconds / equation.cells(row / phases).pore_volume;
        most = larger(most, smaller(+infinity, imbalance));  // in this order, NaN gives infinity
      },
      Kokkos::Max<double>(worst));
  return worst;
}

void Model::correct(const Vector<const double>& x) {
  const auto cells = cells_;
  const auto state = state_;
  for_each(
      "waterflood::correct", jacobian_.space(), jacobian_.block_rows(), KOKKOS_LAMBDA(int i) {
        const double change = clamped(x(2 * i), -largest_saturation_change, largest_saturation_change);
        // A falling pressure rests for one step where the producers close. It must be able to go
        // on, since in a drained field sinking water draws cells below that.
        const double closing = producer_pressure(cells(i).depth), pressure = state(i).pressure - x(2 * i + 1);
        state(i) = {clamped(state(i).water_saturation - change, 0, 1),
                    state(i).pressure > closing ? larger(pressure, closing) : pressure};
      });
}

double Model::in_place(int phase) const {
  return sum_over_cells(
      jacobian_.space(), cells_, state_,
      KOKKOS_LAMBDA(const Cell& cell, State state) { return cell.pore_volume * content(phase, state).value; });
}

double Model::net_production(int phase) const {
  return sum_over_cells(
      jacobian_.space(), cells_, state_, KOKKOS_LAMBDA(const Cell& cell, State state) {
        return well_outflow(phase, cell, state, mobility(phase, state)).value;
      });
}

}  // namespace breccia::waterflood
