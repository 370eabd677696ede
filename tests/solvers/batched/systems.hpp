// Batches on the host, and checks that share no code with the solvers.
#pragma once

#include <breccia/solvers/batched/batch.hpp>
#include <breccia/tests/support/device.hpp>
#include <cmath>
#include <random>

namespace breccia::test {

/// Sizes on both sides of every change of kernel.
inline const std::vector<int> edge_sizes{1,  2,  3,  4,  5,  6,  7,  8,  9,  12,  13, 16,
                                         17, 24, 25, 32, 33, 48, 49, 64, 65, 127, 128};

/// Random systems with entries in (-1, 1), plus `shift` on the diagonal.
template <class T>
struct Systems {
  batched::Shape shape;
  std::vector<T> matrices, b, x;

  explicit Systems(const batched::Shape& own, double shift = 0)
      : shape(own), matrices(own.count * own.size * own.size), b(own.count * own.size), x(b.size()) {
    std::mt19937 random(1000 + own.size);
    for (std::vector<T>* values : {&matrices, &b})
      for (T& value : *values) value = T(std::ldexp(random(), -31) - 1);
    for (int k = 0; k < shape.count; ++k)
      for (int i = 0; i < shape.size; ++i) a(k, i, i) += T(shift);
  }

  T& a(int k, int i, int j) {
    const int n = shape.size;
    return matrices[k * n * n + (shape.layout == batched::Layout::row_major ? i * n + j : j * n + i)];
  }
  /// Calls `change(entry, i, j)` on each entry of system k.
  template <class Change>
  void edit(int k, const Change& change) {
    for (int i = 0; i < shape.size; ++i)
      for (int j = 0; j < shape.size; ++j) change(a(k, i, j), i, j);
  }
  std::vector<T> solution(int k) const { return {x.begin() + k * shape.size, x.begin() + (k + 1) * shape.size}; }

  /// Row i of b - A x, and of |b| + |A| |x|.
  std::pair<long double, long double> residual(int k, int i) {
    long double sum = b[k * shape.size + i], size = std::abs(sum);
    for (int j = 0; j < shape.size; ++j) {
      const long double term = static_cast<long double>(a(k, i, j)) * x[k * shape.size + j];
      sum -= term;
      size += std::abs(term);
    }
    return {sum, size};
  }
  /// The least relative change to the entries of A and b that makes x exact. NaN counts as infinite.
  double backward_error(int k) {
    double worst = 0;
    for (int i = 0; i < shape.size; ++i) {
      const auto [sum, size] = residual(k, i);
      if (sum != 0) worst = std::max(worst, std::min(HUGE_VAL, double(std::abs(sum) / size)));
    }
    return worst;
  }
  /// ||W (b - A x)|| / ||W b||
  double relative_residual(int k, const std::vector<T>& weights = {}) {
    long double above = 0, below = 0;
    for (int i = 0; i < shape.size; ++i) {
      const long double weight = weights.empty() ? 1 : weights[k * shape.size + i];
      above = std::hypot(above, weight * residual(k, i).first);
      below = std::hypot(below, weight * b[k * shape.size + i]);
    }
    return double(above / below);
  }
};

template <class T>
std::vector<Status> statuses(const batched::Batch<T>& solver) {
  return to_host(solver.space(), solver.status());
}

inline auto all_nan() {
  return testing::Each(testing::Truly([](double x) { return std::isnan(x); }));
}

}  // namespace breccia::test
