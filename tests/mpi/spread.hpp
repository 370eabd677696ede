#pragma once

#include <breccia/mpi/distribution.hpp>
#include <breccia/tests/mpi/world.hpp>
#include <breccia/tests/solvers/fixtures.hpp>

namespace breccia::test {

/// Runs of `run` rows go to the ranks in turn. With more than two ranks, the second gets none.
inline std::vector<int> deal(int rows, int ranks, int run) {
  std::vector<int> owners(rows);
  for (int i = 0; i < rows; ++i) owners[i] = ranks > 2 && i / run % ranks == 1 ? 0 : i / run % ranks;
  return owners;
}

/// A system, dealt out to the ranks.
class Spread {
 public:
  Spread(const Ranks& ranks, const HostMatrix& a, const Values& b, const std::vector<Well>& wells, int run)
      : ranks_(ranks),
        distribution_(ranks, deal(a.rows(), ranks->size(), run)),
        part(distribution_.share({{a.block_size, a.offsets, a.columns, a.values}, b, {}, wells})),
        matrix(distribution_.matrix<double>(part.matrix)) {
    matrix.set_values(part.matrix.values);
  }

  Solver<double> solver(const Options& options = {}) const {
    Solver<double> made(matrix, options);
    made.set_wells(part.wells);
    return made;
  }
  Values whole(const Values& share) const {
    return ranks_->broadcast(distribution_.gather(share, matrix.block_size()));
  }
  /// Expects the same result on every rank.
  Solved solve(const Options& options = {}, bool transposed = false) const {
    Values x(part.rhs.size());
    const Result result =
        transposed ? solver(options).solve_transposed(part.rhs, x) : solver(options).solve(part.rhs, x);
    const Values own{double(result.status), double(result.iterations), double(result.failed_row.value_or(-1))};
    EXPECT_EQ(own, ranks_->broadcast(own));
    return {result, whole(x)};
  }

 private:
  Ranks ranks_;
  Distribution distribution_;

 public:
  SavedSystem part;
  BlockMatrix<double> matrix;
};

}  // namespace breccia::test
