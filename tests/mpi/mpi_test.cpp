// What needs real MPI, or METIS.
#include <breccia/interop/c/breccia.h>

#include <breccia/mpi/communicator.hpp>
#include <breccia/mpi/distributed_matrix.hpp>
#include <breccia/mpi/node.hpp>
#include <breccia/mpi/partition.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <set>

namespace breccia::test {
namespace {

TEST(Mpi, HalvesOfTheWorldSolveApartAndLeaveTheCallersMessagesAlone) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  const auto ranks = mpi_communicator(half);
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);

  // A ring, in which each rank has two rows.
  const std::int64_t first = 2 * ranks->rank(), rows = 2 * ranks->size();
  BlockMatrix<double> a = distributed_matrix<double>(ranks, 1, std::vector{0, 2, 4},
                                                     std::vector{first, first + 1, first + 1, (first + 2) % rows});
  const double diagonal = 2 + rank % 2;
  a.set_values(Values{diagonal, -1, diagonal, -1});
  Values x(2);
  EXPECT_EQ(Solver<double>(a).solve(Values{1, 1}, x).status, Status::converged);
  EXPECT_THAT(x, testing::Each(testing::DoubleNear(1 / (diagonal - 1), 1e-7)));

  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, ranks->rank(), 0, half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
  MPI_Comm_free(&half);
  EXPECT_THAT([] { mpi_communicator(MPI_COMM_NULL); }, refuses("MPI_COMM_NULL"));
}

TEST(Mpi, TheCApiSolvesWithASharedWellAndRefusesBadArraysOnEveryRank) {
  const auto ranks = mpi_communicator(MPI_COMM_WORLD);
  const int offsets[]{0, 1}, cell = 0;
  const std::int64_t id = 100 - ranks->rank();
  const breccia_pattern pattern{1, 1, 1, offsets, nullptr};
  const double one = 1, three = 3, d = ranks->size();
  const double* const bad = ranks->rank() == ranks->size() - 1 ? nullptr : &one;
  breccia_matrix* a = nullptr;
  breccia_solver* solver = nullptr;
  ASSERT_EQ(breccia_matrix_create_distributed(&a, BRECCIA_DOUBLE, MPI_Comm_c2f(MPI_COMM_WORLD), &pattern, &id, &id),
            BRECCIA_OK);
  EXPECT_EQ(breccia_matrix_set_values(a, 1, bad, BRECCIA_HOST), BRECCIA_BAD_INPUT);
  breccia_matrix_set_values(a, 1, &three, BRECCIA_HOST);
  breccia_solver_create(&solver, a, nullptr, nullptr);
  const breccia_well well{1, 1, &cell, &one, &one, &d, 0, 0, nullptr, nullptr, nullptr, 1, 0};
  breccia_set_wells(solver, 1, &well);
  double x = 0;
  EXPECT_EQ(breccia_solve(solver, 1, bad, &x, BRECCIA_HOST, nullptr), BRECCIA_BAD_INPUT);
  EXPECT_EQ(breccia_solve(solver, 1, &one, &x, BRECCIA_HOST, nullptr), BRECCIA_OK);
  EXPECT_NEAR(x, 0.5, 1e-7);  // 3 x less the mean of all x is 1
  breccia_solver_destroy(solver);
  breccia_matrix_destroy(a);
}

TEST(Mpi, RanksShareOutTheirNode) {
  const NodeShare share = node_share(MPI_COMM_WORLD);
  const auto ranks = mpi_communicator(MPI_COMM_WORLD);
  EXPECT_EQ(share.ranks, ranks->size());
  EXPECT_LE(ranks->sum(share.threads), std::max<std::int64_t>(ranks->size(), sysconf(_SC_NPROCESSORS_ONLN)));
  EXPECT_EQ(share.gpu, ranks->rank() % std::max(gpu_count(), 1));
}

breccia::HostMatrix plain(const HostMatrix& a) { return {a.block_size, a.offsets, a.columns, a.values}; }

TEST(Partition, BalancesPartsAndSparesStrongCouplings) {
  const HostMatrix host = reservoir_matrix({12, 12, 24, 1});  // coupled ten times more strongly along z
  const std::vector<int> parts = partition(plain(host), 4);
  for (int part = 0; part < 4; ++part) EXPECT_NEAR(std::count(parts.begin(), parts.end(), part), 864, 60);
  int along_z = 0;
  for (int i = 144; i < host.rows(); ++i) along_z += parts[i] != parts[i - 144] ? 1 : 0;
  EXPECT_LT(along_z, 144);  // the fewest faces would be cut by three planes of 144
}

TEST(Partition, KeepsAWellTogether) {
  const HostMatrix host = reservoir_matrix({30, 30, 2, 2});
  Well well = random_well(host, {1, 30}, 1);
  for (int p = 0; p < 30; ++p) well.cells[p] = 31 * p;
  const auto parts_of_well = [&](const std::vector<Well>& wells) {
    const std::vector<int> parts = partition(plain(host), 4, wells);
    std::set<int> touched;
    for (const int cell : well.cells) touched.insert(parts[cell]);
    return touched.size();
  };
  EXPECT_GT(parts_of_well({}), 1);
  EXPECT_EQ(parts_of_well({well}), 1);
}

TEST(Partition, TakesTinyAndUncoupledMatrices) {
  EXPECT_THAT(partition(plain(from_dense({{1}})), 7), testing::ElementsAre(0));
  EXPECT_THAT(partition({}, 3), testing::IsEmpty());
  BlockRows rows(100);
  for (int i = 0; i < 100; ++i) rows[i][i] = {NAN};
  EXPECT_THAT(partition(plain(compress(1, rows)), 3), testing::Each(testing::AnyOf(0, 1, 2)));
}

}  // namespace
}  // namespace breccia::test
