#include <breccia/core/dispatch.hpp>
#include <breccia/core/reducer.hpp>
#include <breccia/precond/pressure_probe.hpp>

namespace breccia {

namespace {

constexpr int most_samples = 1024;
constexpr int longest_row = 256;  // longer ones are no cells of a grid, and slow to search

// With g_ij the entry of inv(A_ii) A_ij for the unknown, sums over the sampled rows i of:
enum Measure {
  counted,    // 1
  mutual,     // sum_j g_ij g_ji, where both are negative
  coupling,   // sum_j |g_ij|
  excess,     // by how much sum_j |g_ij| passes 1, and the positive g_ij
  imbalance,  // the difference between the row's sum and the column's, both scaled as g is
  measures
};

template <class Scalar, int B>
struct Sample {
  const int* offsets;
  const int* columns;
  const int* diagonal;
  const Scalar* values;
  int rows;
  int samples;
  int unknown;

  KOKKOS_FUNCTION bool invert_diagonal(int i, Block<double, B>& inverse) const {
    return offsets[i + 1] - offsets[i] <= longest_row && invert(read_block<double, B>(values, diagonal[i]), inverse);
  }

  KOKKOS_FUNCTION double scaled(const Block<double, B>& inverse, std::int64_t entry) const {
    double sum = 0;
    for (int c = 0; c < B; ++c) sum += inverse(unknown, c) * values[(entry * B + c) * B + unknown];
    return is_finite(sum) ? sum : 0;
  }

  KOKKOS_FUNCTION SmallVector<double, measures> operator()(std::int64_t sample) const {
    // An uneven step, so that the samples do not line up with a face of the grid.
    const std::int64_t first = sample * rows / samples;
    const int i = int(first + sample * 7919 % ((sample + 1) * rows / samples - first));
    SmallVector<double, measures> sums{};
    Block<double, B> own;
    if (!invert_diagonal(i, own)) return sums;
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      const int j = columns[k];
      Block<double, B> other;
      if (j == i || j >= rows || !invert_diagonal(j, other)) continue;
      const double out = scaled(own, k);
      sums[coupling] += magnitude(out);
      sums[excess] += larger(out, 0.0);
      sums[imbalance] += out;
      for (int m = offsets[j]; m < offsets[j + 1]; ++m)
        if (columns[m] == i) {
          sums[mutual] += smaller(out, 0.0) * smaller(scaled(other, m), 0.0);
          sums[imbalance] -= scaled(own, m);
        }
    }
    // No one row may outweigh the others.
    return {{1, smaller(sums[mutual], 1.0), smaller(sums[coupling], 1.0),
             smaller(sums[excess] + larger(sums[coupling] - 1, 0.0), 1.0), smaller(magnitude(sums[imbalance]), 1.0)}};
  }
};

}  // namespace

template <class Scalar>
Pressure find_pressure(const BlockMatrix<Scalar>& a, std::optional<int> index) {
  const Reducer reducer(a.space(), a.halo().communicator());
  const int samples = std::min(a.block_rows(), most_samples);
  Pressure best;
  double best_mutual = -1;
  for (int unknown = index.value_or(0); unknown < (index ? *index + 1 : a.block_size()); ++unknown)
    with_block_size(a.block_size(), [&](auto size) {
      const auto sums = reducer.run<Combine::sum, measures>(
          "breccia::find_pressure", samples,
          Sample<Scalar, decltype(size)::value>{a.pattern().offsets.data(), a.pattern().columns.data(),
                                                a.diagonal_entries().data(), a.values().data(), a.block_rows(), samples,
                                                unknown});
      if (sums[mutual] <= best_mutual) return;
      best_mutual = sums[mutual];
      const bool evident = sums[mutual] > 0;
      const bool elliptic = evident && sums[excess] < 0.25 * sums[coupling];
      const bool conservative = sums[imbalance] < 0.15 * sums[coupling];
      best = {unknown, elliptic, conservative, evident};
    });
  return best;
}

#define BRECCIA_INSTANTIATE(Scalar) template Pressure find_pressure(const BlockMatrix<Scalar>&, std::optional<int>);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
