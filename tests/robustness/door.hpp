// A matrix and its solver, behind whichever interface the program was linked with.
#pragma once

#include <breccia/tests/solvers/fixtures.hpp>
#include <memory>

namespace breccia::test {

/// Bad input throws Error, and a lack of memory std::bad_alloc.
class Door {
 public:
  explicit Door(const HostMatrix& host, const Options& options = {});
  ~Door();

  void set_values(const Values& values);
  void set_wells(const std::vector<Well>& wells);
  void update();
  Result solve(const Values& b, Values& x, bool transposed = false);
  Values precondition(const Values& r);
  /// The matrix's, as they now lie in the solver's memory.
  Values values() const;
  Options options() const;

  /// A Newton step on those values, which expects an honest result.
  Solved step(const HostMatrix& host, const Values& b, const Values& guess = {}) {
    Solved solved{{}, guess.empty() ? Values(b.size()) : guess};
    set_values(host.values);
    update();
    static_cast<Result&>(solved) = solve(b, solved.x);
    expect_honest(solved, host, b, options());
    return solved;
  }

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

inline Solved solve_once(const HostMatrix& host, const Values& b, const Options& options = {},
                         const Values& guess = {}) {
  return Door(host, options).step(host, b, guess);
}

/// Calls `check(matrix, b, options)` for a scalar and a block matrix, with every pairing. CG gets a definite one.
template <class Check>
void for_each_case(const Check& check) {
  for (const int block_size : {1, 3}) {
    const HostMatrix host = mild_reservoir(block_size), definite = definite_matrix(5, block_size);
    for_each_pairing(block_size, [&](Options options) {
      check(host, random_values(host.size(), 1), options);
      if (options.method != Method::gmres || options.precond == Precond::cpr) return;
      SCOPED_TRACE("cg in place of gmres");
      options.method = Method::cg;
      check(definite, random_values(definite.size(), 1), options);
    });
  }
}

}  // namespace breccia::test
