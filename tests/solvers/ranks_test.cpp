// The same code on several ranks.
#include <algorithm>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/precond/pressure_system.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/ranks.hpp>
#include <cmath>

namespace breccia::test {
namespace {

using Ranks = std::shared_ptr<const Communicator>;

/// One rank's share of a matrix. Rank r has the rows [starts[r], starts[r + 1]).
class Share {
 public:
  Share(const HostMatrix& whole, const std::vector<int>& starts, const Ranks& ranks)
      : first_(starts[ranks->rank()]), last_(starts[ranks->rank() + 1]), a(extract(whole, starts, ranks)) {}

  /// This rank's part of an array with `width` entries for each row.
  Values of(const Values& whole, int width) const {
    return {whole.begin() + first_ * width, whole.begin() + last_ * width};
  }
  void put(const Values& part, Values& whole) const {
    std::copy(part.begin(), part.end(), whole.begin() + first_ * a.block_size());
  }

 private:
  BlockMatrix<double> extract(const HostMatrix& whole, const std::vector<int>& starts, const Ranks& ranks) const {
    std::vector<int> offsets{0}, columns;
    std::vector<Owner> owners;
    std::map<int, int> ghosts;
    for (int i = first_; i < last_; ++i) {
      for (int k = whole.offsets[i]; k < whole.offsets[i + 1]; ++k) {
        const int j = whole.columns[k];
        const int rank = int(std::upper_bound(starts.begin(), starts.end(), j) - starts.begin()) - 1;
        if (rank != ranks->rank() && ghosts.try_emplace(j, last_ - first_ + int(owners.size())).second)
          owners.push_back({rank, j - starts[rank]});
        columns.push_back(rank == ranks->rank() ? j - first_ : ghosts[j]);
      }
      offsets.push_back(int(columns.size()));
    }
    const std::size_t area = whole.block_size * whole.block_size;
    BlockMatrix<double> part(whole.block_size, offsets, columns, Halo(ranks, last_ - first_, owners, ExecutionSpace()));
    part.set_values(wrap(whole.values.data() + whole.offsets[first_] * area, columns.size() * area));
    return part;
  }

  int first_;
  int last_;

 public:
  BlockMatrix<double> a;
};

/// Uneven shares. With more than two ranks, the second has no rows.
std::vector<int> partition(int rows, int ranks) {
  std::vector<int> starts(ranks + 1, rows);
  for (int r = 0; r < ranks; ++r) starts[r] = r * (rows - 7) / ranks;
  if (ranks > 2) starts[2] = starts[1];
  return starts;
}

/// Solves on several ranks, which must all get the same result.
Solved solve_on(int count, const HostMatrix& host, const Values& b, const Options& options = {}) {
  std::vector<Result> results(count);
  Values x(b.size());
  on_ranks(count, [&](const Ranks& ranks) {
    const Share share(host, partition(host.rows(), count), ranks);
    Solver<double> solver(share.a, options);
    Values part(share.a.size());
    results[ranks->rank()] = solver.solve(share.of(b, host.block_size), part);
    share.put(part, x);
  });
  for (const Result& result : results) {
    EXPECT_EQ(result.status, results[0].status);
    EXPECT_EQ(result.iterations, results[0].iterations);
    EXPECT_EQ(result.failed_row, results[0].failed_row);
  }
  if (results[0].status == Status::converged) {
    EXPECT_LE(relative_residual(host, b, x), 1e-8);
  }
  return {results[0], x};
}

TEST(SeveralRanks, PressureWeightsAreThoseOfOneRank) {
  const HostMatrix host = reservoir_matrix({8, 7, 6, 3, 1});
  const auto weights = [](const BlockMatrix<double>& a) {
    const System<double> solved(a);
    PressureSystem<double, double> system(solved, {1, true, true}, true);
    system.update(1);
    return download(system.weights());
  };
  Values gathered(host.size());
  on_ranks(7, [&](const Ranks& ranks) {
    const Share share(host, partition(host.rows(), 7), ranks);
    share.put(weights(share.a), gathered);
  });
  EXPECT_LT(relative_error(gathered, weights(upload(host))), rounding<double>);
}

TEST(SeveralRanks, MultigridIsTheSameOperatorAsOnOneRank) {
  // Few enough levels that no near-tie between weights can fall differently.
  const HostMatrix host = reservoir_matrix({10, 9, 12, 1, 0, 1, 1e-2, 1.0});
  const Values r = random_values(host.size(), 1);
  const auto cycle = [](const BlockMatrix<double>& a, const Values& input) {
    const System<double> system(a);
    const auto m = make_preconditioner<double, double>(system, {PressureStage<double>{&system, {}}, std::nullopt});
    m->update(Reuse::nothing);
    m->update(Reuse::structure);
    const auto z = upload<double>(input);
    m->apply(z, z);
    return download(z);
  };
  const Values expected = cycle(upload(host), r);
  for (const int count : {2, 3, 16}) {
    Values z(r.size());
    on_ranks(count, [&](const Ranks& ranks) {
      const Share share(host, partition(host.rows(), count), ranks);
      share.put(cycle(share.a, share.of(r, 1)), z);
    });
    EXPECT_LT(relative_error(z, expected), 1e-10) << count << " ranks";
  }
}

TEST(SeveralRanks, CprTakesFewMoreIterationsWhenCutAcrossItsStrongestCouplings) {
  const HostMatrix host = reservoir_matrix({24, 24, 16, 2, 1});
  const Values b = random_values(host.size(), 1);
  const int alone = solve_checked(host, b).iterations;
  for (const int count : {2, 7}) EXPECT_LE(solve_on(count, host, b).iterations, alone + 4) << count << " ranks";
}

TEST(SeveralRanks, BadLocalNumbersOnOneRankAreRefusedOnAll) {
  on_ranks(2, [](const Ranks& ranks) {
    const bool culprit = ranks->rank() == 1;
    const std::vector<int> offsets{0, 1}, columns{culprit ? 5 : 0};
    EXPECT_THAT([&] { return BlockMatrix<double>(1, offsets, columns, Halo(ranks, 1, {}, ExecutionSpace())); },
                refuses("rank 1: block row 1 has column 5"));
    EXPECT_THAT(
        [&] {
          return Halo(ranks, 1, {{1 - ranks->rank(), culprit ? 3 : 0}}, ExecutionSpace());
        },
        refuses("rank "));
  });
}

}  // namespace
}  // namespace breccia::test
