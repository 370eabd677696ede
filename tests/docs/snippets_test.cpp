// Compiles and runs the code on the manual's pages, amid the names that it takes for granted.
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>

namespace breccia::test {
namespace {

// NOLINTBEGIN(readability-identifier-naming): the pages choose the names
class Manual : public testing::Test {
 protected:
  bool newton_converged() { return steps++ == 2; }
  static void cut_time_step() { ADD_FAILURE() << "a solve failed"; }

  const HostMatrix host = mild_reservoir(3);
  const int block_size = host.block_size;
  const std::vector<int> row_offsets = host.offsets, columns = host.columns;
  const Values values = host.values, rhs = random_values(host.size(), 1);
  Values x = Values(rhs.size());
  int steps = 0;
};

TEST_F(Manual, TheReadmeSolves) {
#include "readme.inc"
  EXPECT_EQ(result.status, Status::converged);
  EXPECT_LE(relative_residual(host, rhs, x), 1e-8);
}

TEST_F(Manual, TheLibrarysNewtonLoopSolves) {
#include "library.inc"
  EXPECT_LE(relative_residual(host, rhs, x), 1e-3);
}

TEST_F(Manual, TheSimulatorsStepSolvesWithWells) {
  const std::vector<Well> wells = mixed_wells(host, 1);
  BlockMatrix<double> A(block_size, row_offsets, columns);
  Solver<double> solver(A);
#include "simulators.inc"
  EXPECT_LE(relative_residual(assembled(host, wells), rhs, x), 1.01e-8);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace
}  // namespace breccia::test
