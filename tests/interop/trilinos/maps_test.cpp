// Any maps give the same answers, and those that cannot form blocks are refused.
#include <Teuchos_DefaultSerialComm.hpp>
#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <breccia/interop/trilinos/block_pattern.hpp>
#include <breccia/tests/interop/trilinos/spread.hpp>

namespace breccia::test {

namespace {

using trilinos::CrsMatrix;
using trilinos::Map;

struct Case {
  const char* name;
  Layout layout;
};

void PrintTo(const Case& value, std::ostream* out) { *out << value.name; }

constexpr Id far = Id(1) << 40;
constexpr Deal runs = Deal::runs, cells = Deal::cells, ids = Deal::ids, last = Deal::last_rank;

const Case cases[] = {
    {"Blocks", {}},
    {"BlocksInTurn", {true, cells, cells, cells}},
    {"BlocksOnOneRank", {true, last, last, last}},
    {"BlocksWithThreeMaps", {true, cells, last, runs}},
    {"BlocksWithFarIds", {true, runs, runs, runs, far, 3}},
    {"BlocksWithSharedRows", {true, runs, runs, runs, 0, 1, true}},
    {"BlocksWithAllColumns", {true, runs, runs, runs, 1, 1, false, true}},
    {"Points", {false}},
    {"PointsInTurn", {false, cells, cells, cells}},
    {"PointsOnOneRank", {false, last, last, last}},
    {"PointsThatSplitCells", {false, ids, ids, ids}},
    {"PointsWithThreeMaps", {false, runs, ids, cells}},
    {"PointsWithEverything", {false, ids, cells, runs, far, 5, true, true, true}},
};

class Maps : public testing::TestWithParam<Case> {};

TEST_P(Maps, SolveAndTransposedSolveMeetTheTolerance) {
  for (const int block_size : {1, 2, 3}) {
    const HostMatrix a = small_reservoir(block_size);
    const Values b = random_values(a.size(), 2), zero(a.size());
    const Spread spread(a, GetParam().layout);
    spread.set_values(a);
    trilinos::Solver solver(spread.matrix(), block_size);
    solver.setParameters(Teuchos::ParameterList().set("precond", "cpr").set("pressure_index", block_size / 2));
    solver.compute();

    MultiVector x = spread.on_domain({zero});
    const Result result = solver.solve(spread.on_range({b}), x).at(0);
    EXPECT_EQ(result.status, Status::converged) << result.message;
    EXPECT_LE(relative_residual(a, b, spread.whole(x)), 1e-8);

    MultiVector y = spread.on_range({zero});
    const Values c = multiply(transposed(a), b);
    solver.apply(spread.on_domain({c}), y, Teuchos::TRANS);
    EXPECT_LE(relative_residual(transposed(a), c, spread.whole(y)), 1e-8);
  }
}

TEST_P(Maps, JacobiInvertsTheDiagonalBlocks) {
  const HostMatrix a = random_matrix(90, 3, 4);
  HostMatrix diagonal = a;
  diagonal.for_each([](int i, int j, double& value) { value = i / 3 == j / 3 ? value : 0; });
  const Values z = random_values(a.size(), 5), old = random_values(a.size(), 6);
  Values expected(z.size());
  for (std::size_t i = 0; i < z.size(); ++i) expected[i] = 2 * z[i] - 3 * old[i];

  const Spread spread(a, GetParam().layout);
  spread.set_values(a);
  trilinos::Preconditioner jacobi(spread.matrix(), 3);
  jacobi.setParameters(Teuchos::ParameterList().set("precond", "jacobi"));
  jacobi.compute();
  MultiVector y = spread.on_domain({old});
  EXPECT_TRUE(jacobi.getRangeMap()->isSameAs(*y.getMap()));
  jacobi.apply(spread.on_range({multiply(diagonal, z)}), y, Teuchos::NO_TRANS, 2, -3);
  EXPECT_LE(relative_error(spread.whole(y), expected), 1e-14);
}

TEST_P(Maps, AFaultNamesTheCallersRowOnEveryRank) {
  const Layout& layout = GetParam().layout;
  const HostMatrix a = small_reservoir(2);
  HostMatrix spoilt = a;
  spoilt.at(a.find(200, 200), 1, 1) = NAN;
  const Spread spread(a, layout);
  spread.set_values(spoilt);
  trilinos::Solver solver(spread.matrix(), 2);
  solver.compute();
  const Values b = random_values(a.size(), 2);
  MultiVector x = spread.on_domain({b});
  const Result result = solver.solve(spread.on_range({b}), x).at(0);
  EXPECT_EQ(result.status, Status::non_finite);
  EXPECT_EQ(result.failed_row, layout.first_cell + 200 * layout.cell_step);

  spread.set_values(a);
  solver.compute();
  solver.apply(spread.on_range({b}), x);
  EXPECT_LE(relative_residual(a, b, spread.whole(x)), 1e-8);
}

INSTANTIATE_TEST_SUITE_P(All, Maps, testing::ValuesIn(cases), testing::PrintToStringParamName());

Teuchos::RCP<const Map> contiguous(int size, Id first = 0) {
  return Teuchos::rcp(new Map(size, first, Tpetra::getDefaultComm()));
}

/// A matrix with a graph of its own, and 2 wherever the row's id is the column's, or else its `partner`'s.
Teuchos::RCP<CrsMatrix> doubling(const Teuchos::RCP<const Map>& rows, Id (*partner)(Id) = nullptr) {
  auto a = Teuchos::rcp(new CrsMatrix(rows, 3));
  const auto own = rows->getMyGlobalIndices();
  for (std::size_t i = 0; i < own.size(); ++i)
    a->insertGlobalValues(own(i), Teuchos::tuple(partner != nullptr ? partner(own(i)) : own(i)), Teuchos::tuple(2.0));
  return a;
}

/// The largest error in A^-1 (A x), by Tpetra's own product.
double round_trip_error(trilinos::Solver& solver) {
  MultiVector x(solver.getRangeMap(), 1), b(solver.getDomainMap(), 1);
  x.randomize();
  solver.getMatrix()->apply(x, b);
  solver.compute();
  solver.apply(b, x, Teuchos::NO_TRANS, 1, -1);
  return x.getVector(0)->normInf();
}

TEST(OwnGraph, IdsMayCountFromOneAndBeFewerThanRanks) {
  for (const int size : {2, 30}) {
    const auto a = doubling(contiguous(size, 1), [](Id id) { return id % 2 == 1 ? id + 1 : id - 1; });
    a->fillComplete();
    trilinos::Solver solver(a, 2);
    EXPECT_LE(round_trip_error(solver), 1e-14);
  }
}

TEST(OwnGraph, TheAnalysisLastsThroughResumeFill) {
  const auto a = doubling(contiguous(30));
  a->fillComplete();
  trilinos::Solver solver(a, 3);
  EXPECT_LE(round_trip_error(solver), 1e-14);
  a->resumeFill();
  a->setAllToScalar(5);
  a->fillComplete();
  EXPECT_LE(round_trip_error(solver), 1e-14);
  EXPECT_EQ(solver.getNumInitialize(), 1);
}

TEST(OwnGraph, UnpackedStorageAndNewEntriesAreFollowed) {
  const auto a = doubling(contiguous(30));
  const auto loose = Teuchos::parameterList();
  loose->set("Optimize Storage", false);
  a->fillComplete(loose);
  trilinos::Solver solver(a);
  solver.setParameters(Teuchos::ParameterList().set("tolerance", 1e-13));
  EXPECT_LE(round_trip_error(solver), 1e-12);
  a->resumeFill();
  if (a->getComm()->getRank() == 0) a->insertLocalValues(0, Teuchos::tuple(1), Teuchos::tuple(7.0));
  a->fillComplete(loose);
  EXPECT_LE(round_trip_error(solver), 1e-12);
}

// The graphs have the same maps and length, and the allocator is free to give them the same address.
TEST(OwnGraph, ANewGraphIsNotTakenForOneThatIsGone) {
  constexpr int size = 40;
  const auto map = Teuchos::rcp(new Map(size, 0, Teuchos::rcp(new Teuchos::SerialComm<int>)));
  trilinos::Solver solver(Teuchos::null);
  solver.setParameters(Teuchos::ParameterList().set("method", "direct"));
  for (int shift = 1; shift < 12; ++shift) {
    trilinos::CrsGraph graph(map, map, 1);
    for (int i = 0; i < size; ++i) graph.insertLocalIndices(i, Teuchos::tuple((i + shift) % size));
    graph.fillComplete();
    trilinos::BlockCrsMatrix a(graph, 1);
    a.setAllToScalar(2);
    solver.setMatrix(Teuchos::rcpFromRef(a));
    EXPECT_LE(round_trip_error(solver), 1e-14) << shift;
  }
}

TEST(OwnGraph, AMatrixThatOneRankLeftOpenIsRefusedOnAll) {
  const Spread spread(small_reservoir(1), {false});
  trilinos::Solver solver(spread.matrix());
  solver.initialize();
  const auto unfinished = spread.matrix();
  const auto finished = Teuchos::rcp(new CrsMatrix(dynamic_cast<CrsMatrix&>(*unfinished).getCrsGraph()));
  finished->fillComplete(unfinished->getDomainMap(), unfinished->getRangeMap());
  solver.setMatrix(finished->getComm()->getRank() == 0 ? unfinished : Teuchos::RCP<trilinos::RowMatrix>(finished));
  EXPECT_THAT([&] { solver.compute(); }, refuses("the matrix is not fill complete"));
}

TEST(OwnGraph, TooManyEntriesAreRefusedBeforeTheyAreAllocated) {
  const auto analyse = [] { trilinos::BlockPattern(*serial_communicator(), 1 << 29, {2, {}, {}, {0}, {}}); };
  EXPECT_THAT(analyse, refuses("room for 2147483648 entries"));
}

TEST(OwnGraph, ASerialCommunicatorWorks) {
  const auto a = doubling(Teuchos::rcp(new Map(6, 0, Teuchos::rcp(new Teuchos::SerialComm<int>))));
  a->fillComplete();
  trilinos::Solver solver(a, 3);
  EXPECT_LE(round_trip_error(solver), 1e-14);
}

TEST(OwnGraph, ACommunicatorOfSomeRanksWorks) {
  const auto world = Tpetra::getDefaultComm();
  const int half = world->getRank() % 2;
  const auto a = doubling(Teuchos::rcp(new Map(12 + 6 * half, 0, world->split(half, 0))));
  a->fillComplete();
  trilinos::Solver solver(a, 3);
  EXPECT_LE(round_trip_error(solver), 1e-14);
}

TEST(OwnGraph, WhatFormsNoBlocksIsRefusedOnEveryRank) {
  const auto initialize = [](const Teuchos::RCP<CrsMatrix>& a, int block_size) {
    return [=] { trilinos::Solver(a, block_size).initialize(); };
  };
  const auto a = doubling(contiguous(10));
  EXPECT_THAT(initialize(a, 2), refuses("not fill complete"));
  a->fillComplete();
  EXPECT_THAT(initialize(a, 3), refuses("the 10 rows do not form blocks of 3"));
  EXPECT_THAT(initialize(a, 10), refuses("block size 10"));
  EXPECT_THAT(initialize(a, 0), refuses("block size 0"));

  const auto wide = doubling(contiguous(10));
  wide->fillComplete(contiguous(12), contiguous(10));
  EXPECT_THAT(initialize(wide, 2), refuses("10 x 12, not square"));

  const auto comm = Tpetra::getDefaultComm();
  const auto gapped = comm->getRank() == ranks() - 1 ? std::vector<Id>{0, 1, 2, 5} : std::vector<Id>();
  const auto b = doubling(Teuchos::rcp(new Map(4, Teuchos::arrayViewFromVector(gapped), 0, comm)));
  b->fillComplete();
  EXPECT_THAT(initialize(b, 2), refuses("global id 5 of the range map is in no block of 2"));
}

}  // namespace

}  // namespace breccia::test
