#pragma once

#include <breccia/breccia.hpp>
#include <breccia/tests/support/device.hpp>

namespace breccia::test {

struct Solved : Result {
  Values x;
};

/// Holds a result to an independent residual.
inline void expect_honest(const Solved& solved, const HostMatrix& host, const Values& b, const Options& options) {
  EXPECT_LE(solved.iterations, options.max_iterations);
  EXPECT_EQ(solved.message.empty(), solved.status == Status::converged);
  if (solved.status == Status::non_finite) return;
  const double residual = relative_residual(host, b, solved.x);
  EXPECT_NEAR(solved.relative_residual, residual, 0.01 * residual + 1e-11);
  EXPECT_EQ(solved.status == Status::converged, solved.relative_residual <= *options.tolerance);
}

/// Updates and solves through host arrays, and expects an honest result.
template <class Scalar>
Solved solve_checked(Solver<Scalar>& solver, HostMatrix host, const Values& b, const Values& guess = {}) {
  std::vector<Scalar> x = convert<Scalar>(guess.empty() ? Values(b.size()) : guess);
  solver.update();
  Solved solved{solver.solve(convert<Scalar>(b), x), {}};
  solved.x = convert<double>(x);
  host.values = rounded<Scalar>(host.values);
  expect_honest(solved, host, rounded<Scalar>(b), solver.options());
  return solved;
}

template <class Scalar = double>
Solved solve_checked(const HostMatrix& host, const Values& b, const Options& options = {}, const Values& guess = {}) {
  Solver<Scalar> solver(upload<Scalar>(host), options);
  return solve_checked(solver, host, b, guess);
}

inline Options options_of(const std::map<std::string, std::string>& keys) {
  Options options;
  for (const auto& [key, value] : keys) options.set(key, value);
  return options;
}

/// Every method for unsymmetric matrices, with every preconditioner that suits the block size.
inline std::vector<std::pair<Method, Precond>> pairings(int block_size) {
  std::vector<std::pair<Method, Precond>> list{{Method::direct, Precond::none}};
  for (const Method method : {Method::bicgstab, Method::gmres})
    for (const Precond precond :
         {Precond::cpr, Precond::amg, Precond::ilu0, Precond::dilu, Precond::jacobi, Precond::none})
      if (precond != Precond::amg || block_size == 1) list.emplace_back(method, precond);
  return list;
}

/// Calls `check(options)` for each of those.
template <class Check>
void for_each_pairing(int block_size, const Check& check) {
  for (const auto& [method, precond] : pairings(block_size)) {
    SCOPED_TRACE(text(name(method), " with ", name(precond), ", block size ", block_size));
    Options options;
    options.method = method;
    options.precond = precond;
    check(options);
  }
}

/// A reservoir that every pairing solves, even no preconditioner.
inline HostMatrix mild_reservoir(int block_size) { return reservoir_matrix({6, 5, 4, block_size, 0, 1, 10.0, 0.03}); }

}  // namespace breccia::test
