// What needs real MPI, or METIS.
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
