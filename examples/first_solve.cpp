// Solves a system of three cells, each with a saturation and a pressure.
#include <breccia/breccia.hpp>
#include <cstdio>
#include <vector>

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  const std::vector<int> row_offsets{0, 2, 5, 7};
  const std::vector<int> columns{0, 1, 0, 1, 2, 1, 2};
  // clang-format off
  const std::vector<double> values{
      1, 2, -1, 3,    0, -1, 0, -2,
      0, -1, 0, -2,   1, 3, -1, 5,    0, -1, 0, -2,
                      0, -1, 0, -2,   1, 2, -1, 3};
  // clang-format on
  const std::vector<double> rhs{2, 0, 2, 0, 2, 0};
  std::vector<double> x(rhs.size());

  breccia::BlockMatrix<double> a(2, row_offsets, columns);
  breccia::Solver<double> solver(a);
  a.set_values(values);
  solver.update();
  const breccia::Result result = solver.solve(rhs, x);

  for (const double value : x) std::printf("%.6f ", value);
  std::printf("\nresidual %.1e after %d iterations\n", result.relative_residual, result.iterations);
  return result.status == breccia::Status::converged ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
