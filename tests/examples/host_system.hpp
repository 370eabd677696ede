// Host copies of a waterflood's Newton system, and the corrections that move it away from rest.
#pragma once

#include <breccia/examples/waterflood/model.hpp>
#include <random>
#include <vector>

namespace breccia::waterflood {

struct HostSystem {
  explicit HostSystem(const Model& model)
      : offsets(to_host(ExecutionSpace(), model.jacobian().pattern().offsets)),
        columns(to_host(ExecutionSpace(), model.jacobian().pattern().columns)),
        values(to_host(ExecutionSpace(), model.jacobian().values())),
        residual(to_host(ExecutionSpace(), model.residual())) {}

  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> residual;
};

/// Changes of up to `saturation` and `pressure`, either way, for each cell.
inline std::vector<double> random_correction(int cells, double saturation, double pressure, int seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> x(2 * cells);
  for (int i = 0; i < 2 * cells; ++i) x[i] = uniform(generator) * (i % 2 == 0 ? saturation : pressure);
  return x;
}

inline void correct(Model& model, const std::vector<double>& x) {
  model.correct(to_device(ExecutionSpace(), "correction", x));
  Kokkos::fence();
}

}  // namespace breccia::waterflood
