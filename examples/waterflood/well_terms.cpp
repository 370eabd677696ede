#include <breccia/examples/waterflood/well_terms.hpp>

namespace breccia::waterflood {

namespace {

constexpr int free_corrections = 6;

}  // namespace

WellTerms::WellTerms(const Rock& rock, const WellPlan& plan, const ExecutionSpace& space)
    : control_(plan.control), boreholes_(five_spot_wells(rock, plan.spacing)) {
  std::vector<int> cells;
  for (const Borehole& well : boreholes_) cells.insert(cells.end(), well.cells.begin(), well.cells.end());
  cells_ = to_device(space, "waterflood::perforations", cells);
  states_ = allocate<State>("waterflood::well_states", cells.size());
  device_outflows_ = allocate<Dual>("waterflood::outflows", phases * cells.size());
  couplings_ =
      allocate<double>("waterflood::couplings", control_ == WellControl::rate_assembled ? 4 * cells.size() : 0);
}

void WellTerms::begin_step() {
  corrections_ = 0;
  modes_.clear();
  for (const Borehole& well : boreholes_)
    modes_.push_back(control_ != WellControl::fixed ? Mode::rate : well.injector ? Mode::shared_rate : Mode::limit);
}

std::vector<bool> WellTerms::joined_cells(int owned) const {
  if (control_ != WellControl::rate_assembled) return {};
  std::vector<bool> joined(owned);
  for (const Borehole& well : boreholes_)
    for (const int cell : well.cells) joined[cell] = true;
  return joined;
}

void WellTerms::add_to(const BlockMatrix<double>& jacobian, const Vector<double>& residual,
                       const Vector<State>& state) {
  if (boreholes_.empty()) return;
  const ExecutionSpace& space = jacobian.space();
  const int count = int(cells_.size()), layers = count / int(boreholes_.size());
  const auto cells = cells_;
  const auto states = states_;
  for_each(
      "waterflood::well_states", space, count, KOKKOS_LAMBDA(int p) { states(p) = state(cells(p)); });
  const std::vector<State> host_states = to_host(space, states);

  std::vector<double> host_couplings;
  outflows_.clear();
  apart_.clear();
  for (std::size_t w = 0; w < boreholes_.size(); ++w) {
    Well well = evaluate_well(boreholes_[w], modes_[w], &host_states[w * layers], outflows_);
    if (corrections_ >= free_corrections && at_limit(well)) modes_[w] = Mode::limit;
    for (int k = 0; k < phases * layers && control_ == WellControl::rate_assembled; k += phases)
      host_couplings.insert(host_couplings.end(),
                            {well.c[k], well.c[k + 1], well.b[k] / well.d[0], well.b[k + 1] / well.d[0]});
    if (control_ == WellControl::rate_operator) apart_.push_back(std::move(well));
  }
  Span<const Dual>(outflows_).copy_to(space, device_outflows_);
  Span<const double>(host_couplings).copy_to(space, couplings_);

  const Pattern& pattern = jacobian.pattern();
  const auto& diagonal = jacobian.diagonal_entries();
  const auto& values = jacobian.values();
  const auto couplings = couplings_;
  const auto outflows = device_outflows_;
  for_each(
      "waterflood::add_wells", space, phases * count, KOKKOS_LAMBDA(int item) {
        const int p = item / phases, phase = item % phases, i = cells(p), top = p / layers * layers;
        residual(phases * i + phase) += outflows(item).value;
        values(4 * std::int64_t(diagonal(i)) + 2 * phase) += outflows(item).ds;
        values(4 * std::int64_t(diagonal(i)) + 2 * phase + 1) += outflows(item).dp;
        for (std::int64_t k = pattern.offsets(i); k < pattern.offsets(i + 1) && couplings.size() > 0; ++k) {
          const int q = find_sorted(cells.data(), top, top + layers, pattern.columns(k));
          for (int c = 0; c < 2 && q >= 0; ++c)
            values(4 * k + 2 * phase + c) -= couplings(4 * p + phase) * couplings(4 * q + 2 + c);
        }
      });
  space.fence();
}

double WellTerms::net_production(int phase) const {
  double total = 0;
  for (std::size_t k = phase; k < outflows_.size(); k += phases) total += outflows_[k].value;
  return total;
}

}  // namespace breccia::waterflood
