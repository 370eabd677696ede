#include <algorithm>
#include <breccia/precond/ordering.hpp>
#include <cstdint>
#include <numeric>

namespace breccia {

namespace {

/// What a row's earlier neighbours ask of it.
struct Constraint {
  std::uint64_t taken = 0;  // their stages within the period, as bits
  int level = 0;            // the first level after all of theirs
  int overflow = 0;         // the first stage after all of theirs

  void add(int neighbour_level, int neighbour_stage, int period) {
    level = std::max(level, neighbour_level + 1);
    overflow = std::max(overflow, neighbour_stage + 1);
    if (neighbour_stage < period) taken |= std::uint64_t(1) << neighbour_stage;
  }
};

}  // namespace

std::vector<int> assign_stages(const int* offsets, const int* columns, const Subdomains& subdomains, int period,
                               bool colouring) {
  const int rows = subdomains.rows;
  const std::uint64_t all_taken = period == 0 ? 0 : ~std::uint64_t(0) >> (64 - period);
  std::vector<Constraint> constraints(rows);
  std::vector<int> stages(rows);
  for (int i = 0; i < rows; ++i) {
    // A pattern need not be symmetric, so a row both asks its neighbours and tells them.
    Constraint own = constraints[i];
    for (int k = offsets[i]; k < offsets[i + 1]; ++k)
      if (const int j = columns[k]; j < i && subdomains.keep(i, j)) own.add(constraints[j].level, stages[j], period);

    if (colouring) own.level = 0;
    if (own.taken == all_taken) {
      stages[i] = std::max(own.overflow, period);
    } else {
      while ((own.taken >> (own.level % period) & 1) != 0) ++own.level;
      stages[i] = own.level % period;
    }
    constraints[i].level = own.level;

    for (int k = offsets[i]; k < offsets[i + 1]; ++k)
      if (const int j = columns[k]; j > i && subdomains.keep(i, j)) constraints[j].add(own.level, stages[i], period);
  }
  return stages;
}

Order sort_by_stage(const std::vector<int>& stages) {
  const int count = stages.empty() ? 0 : *std::max_element(stages.begin(), stages.end()) + 1;
  Order order{std::vector<int>(stages.size()), std::vector<int>(count + 1)};
  for (std::size_t i = 0; i < stages.size(); ++i) order.positions[i] = order.stage_offsets[stages[i] + 1]++;
  std::partial_sum(order.stage_offsets.begin(), order.stage_offsets.end(), order.stage_offsets.begin());
  for (std::size_t i = 0; i < stages.size(); ++i) order.positions[i] += order.stage_offsets[stages[i]];
  return order;
}

}  // namespace breccia
