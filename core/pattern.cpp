#include <breccia/core/parallel.hpp>
#include <breccia/core/pattern.hpp>
#include <climits>

namespace breccia {

int counts_to_offsets(const ExecutionSpace& space, const Indices& counts) {
  // A step of Kokkos's scan costs far more than its memory does, so each takes a batch of counts.
  constexpr int batch = 8;
  const int last = int(counts.size()) - 1, steps = last / batch + 1;
  const auto scan_batch = KOKKOS_LAMBDA(int step, std::int64_t& sum, bool final) {
    const int first = step * batch;
    int loaded[batch];
    BRECCIA_UNROLL
    for (int u = 0; u < batch; ++u) loaded[u] = first + u < last ? counts(first + u) : 0;
    BRECCIA_UNROLL
    for (int u = 0; u < batch; ++u) {
      if (final && first + u <= last) counts(first + u) = sum <= INT_MAX ? int(sum) : -1;
      sum += loaded[u];
    }
  };
  if (on_gpu || worth_threads(space, last)) {
    Kokkos::parallel_scan("breccia::counts_to_offsets", Kokkos::RangePolicy<ExecutionSpace>(space, 0, steps),
                          scan_batch);
  } else {
    std::int64_t sum = 0;
    for (int step = 0; step < steps; ++step) scan_batch(step, sum, true);
  }
  // Kokkos 3 fetches a scan's total without waiting for the instance, so it is read from the array.
  const int total = read_one(space, counts, last);
  if (total < 0) fail("a sparse pattern has more than 2^31 - 1 entries");
  return total;
}

void sort_rows(const ExecutionSpace& space, const Pattern& pattern, const Indices& sources) {
  const Indices offsets = pattern.offsets;
  int* const all_columns = pattern.columns.data();
  int* const all_sources = sources.size() > 0 ? sources.data() : nullptr;
  // Shell sort: plain insertion on the usual short row, and far from quadratic on a long one.
  const auto sort_row = KOKKOS_LAMBDA(int row) {
    const int length = offsets(row + 1) - offsets(row);
    int* const column = all_columns + offsets(row);
    int* const source = all_sources != nullptr ? all_sources + offsets(row) : nullptr;
    int gap = 1;
    while (gap < length / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
      for (int i = gap; i < length; ++i) {
        const int key = column[i];
        const int payload = source != nullptr ? source[i] : 0;
        int k = i;
        for (; k >= gap && column[k - gap] > key; k -= gap) {
          column[k] = column[k - gap];
          if (source != nullptr) source[k] = source[k - gap];
        }
        column[k] = key;
        if (source != nullptr) source[k] = payload;
      }
  };
  for_each("breccia::sort_rows", space, pattern.rows, sort_row, pattern.mean_length());
}

MappedPattern transpose(const ExecutionSpace& space, const Pattern& pattern) {
  const Indices offsets = filled(space, "transpose_offsets", std::size_t(pattern.width) + 1, 0);
  const Indices places = allocate<int>("transpose_places", pattern.entries());
  const Indices columns = allocate<int>("transpose_columns", pattern.entries());
  const Indices sources = allocate<int>("transpose_sources", pattern.entries());
  const bool shared = space.concurrency() > 1;
  for_each(
      "breccia::transpose_count", space, pattern.entries(),
      KOKKOS_LAMBDA(int k) { places(k) = take_number(offsets(pattern.columns(k)), shared); });
  counts_to_offsets(space, offsets);
  for_each(
      "breccia::transpose_fill", space, pattern.rows, KOKKOS_LAMBDA(int i) {
        for (int k = pattern.offsets(i); k < pattern.offsets(i + 1); ++k) {
          const int place = offsets(pattern.columns(k)) + places(k);
          columns(place) = i;
          sources(place) = k;
        }
      });
  MappedPattern result{{pattern.width, pattern.rows, offsets, columns}, sources};
  if (shared) sort_rows(space, result, sources);  // the atomics gave an arbitrary order
  return result;
}

Indices entry_rows(const ExecutionSpace& space, const Pattern& pattern) {
  Indices rows = allocate<int>("entry_rows", pattern.entries());
  const Indices offsets = pattern.offsets;
  for_each(
      "breccia::entry_rows", space, pattern.rows, KOKKOS_LAMBDA(int i) {
        for (int k = offsets(i); k < offsets(i + 1); ++k) rows(k) = i;
      });
  return rows;
}

}  // namespace breccia
