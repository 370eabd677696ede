// The scalar matrices of the AMG hierarchy, and kernels over their rows.
#pragma once

#include <breccia/core/lanes.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/pattern.hpp>
#include <breccia/core/row_split.hpp>

namespace breccia {

template <class Real>
struct Csr {
  Pattern pattern;
  Vector<Real> values;
};

/// A Csr as kernels take it.
template <class Real>
struct CsrRows {
  const int* offsets;
  const int* columns;
  Real* values;

  CsrRows(const Csr<Real>& a)  // NOLINT(google-explicit-constructor)
      : offsets(a.pattern.offsets.data()), columns(a.pattern.columns.data()), values(a.values.data()) {}
};

/// GPU threads to give a row so that each has about `load` entries: a power of two.
inline int lanes_for(const Pattern& pattern, int load) {
  const int most = std::min(32, Kokkos::TeamPolicy<ExecutionSpace>::vector_length_max());
  int lanes = 1;
  while (lanes < most && lanes * load < pattern.mean_length()) lanes *= 2;
  return lanes;
}

namespace detail {

template <class Real, class Finish>
struct RowProducts {
  static constexpr int batch = 4;
  CsrRows<Real> a;
  const Real* x;
  Rows rows;
  int entries;
  int lanes;
  Finish finish;

  /// The terms first, first + stride, ... before `end`. A batch is loaded before any is used.
  KOKKOS_FORCEINLINE_FUNCTION Real partial(int first, int end, int stride) const {
    Real sum = 0;
    for (int k = first; k < end; k += batch * stride) {
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) {
        const bool real = u * stride < end - k;
        const int entry = real ? k + u * stride : k;
        sum += (real ? a.values[entry] : Real(0)) * x[a.columns[entry]];
      }
    }
    return sum;
  }

  /// On a CPU, whole batches that run on into the next row make the length of the loop easier to
  /// predict, which matters more than the terms wasted.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item) const {
    const int i = rows[item];
    const int end = a.offsets[i + 1];
    if (entries - end < batch) return finish(i, partial(a.offsets[i], end, 1));
    prefetch<32>(a.values + end, stream_distance / 2);
    prefetch<32>(a.columns + end, stream_distance / 2);
    Lanes<Real, batch> sums{};
    for (int k = a.offsets[i]; k < end; k += batch) {
      const int* const j = a.columns + k;
      sums.add(Lanes<Real, batch>::load(a.values + k),
               Lanes<Real, batch>{{x[j[0]], x[j[1]], x[j[2]], x[j[3]]}}.first(end - k));
    }
    finish(i, (sums[0] + sums[2]) + (sums[1] + sums[3]));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    // From the end, so that the long rows of wells run beside the others, not after them.
    const int item = (team.league_size() - 1 - team.league_rank()) * team.team_size() + team.team_rank();
    if (item >= rows.count) return;
    const int i = rows[item];
    Real product = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, lanes),
        [&](int lane, Real& sum) { sum += partial(a.offsets[i] + lane, a.offsets[i + 1], lanes); }, product);
    Kokkos::single(Kokkos::PerThread(team), [&] { finish(i, product); });
  }
};

template <class Body>
struct EachEntry {
  const int* offsets;
  int rows;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const {
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) body(i, k);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int i = team.league_rank() * team.team_size() + team.team_rank();
    if (i < rows)
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, offsets[i], offsets[i + 1]), [&](int k) { body(i, k); });
  }
};

}  // namespace detail

/// Runs a kernel that can take a row either alone or, on a GPU, with `lanes` threads.
template <class Kernel>
void launch_rows(const char* label, const ExecutionSpace& space, int rows, int length, int lanes,
                 const Kernel& kernel) {
  if (rows == 0) return;
  if constexpr (on_gpu) {
    Kokkos::parallel_for(label, teams(space, divide_up(rows, team_threads / lanes), lanes), kernel);
  } else {
    for_each(label, space, rows, kernel, length);
  }
}

/// Calls `finish(i, (A x)_i)` for each of the rows.
template <class Real, class Finish>
void for_each_product(const char* label, const ExecutionSpace& space, const Csr<Real>& a, const Rows& rows,
                      const Real* x, const Finish& finish) {
  // A matrix too small to fill the GPU waits on latency, which more threads shorten.
  const int lanes = lanes_for(a.pattern, a.pattern.entries() > 4 * space.concurrency() ? 8 : 2);
  launch_rows(label, space, rows.count, a.pattern.mean_length(), lanes,
              detail::RowProducts<Real, Finish>{a, x, rows, a.pattern.entries(), lanes, finish});
}

/// Calls `body(row, entry)` for each entry, in any order.
template <class Body>
void for_each_entry(const char* label, const ExecutionSpace& space, const Pattern& pattern, const Body& body) {
  launch_rows(label, space, pattern.rows, pattern.mean_length(), lanes_for(pattern, 1),
              detail::EachEntry<Body>{pattern.offsets.data(), pattern.rows, body});
}

}  // namespace breccia
