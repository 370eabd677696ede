#include <algorithm>
#include <breccia/formats/row_kernels.hpp>
#include <breccia/formats/row_order.hpp>

namespace breccia::detail {

namespace {

// An entry's column, then its position in the list. No two are equal, so any sort gives one result.
using Key = std::uint64_t;
KOKKOS_FORCEINLINE_FUNCTION Key make_key(int column, int source) { return Key(column) << 32 | unsigned(source); }

struct Step {
  int from, to;
};

// Entry k starts the rows after that of entry k - 1, up to its own. So that no thread has many to fill,
// it writes only the first of a whole stretch of empty rows, from which a second pass fills the rest.
Indices offsets_of_sorted(const ExecutionSpace& space, const CooPattern& list) {
  constexpr int stretch = 256;
  Indices offsets = allocate_large<int>("offsets", list.height + 1);
  const int* const rows = list.rows.data();
  const int entries = int(list.rows.size()), height = list.height;
  stream<8>(
      "breccia::row_starts", space, entries + 1,
      KOKKOS_LAMBDA(int k) {
        return Step{k > 0 ? rows[k - 1] + 1 : 0, k < entries ? rows[k] + 1 : height + 1};
      },
      KOKKOS_LAMBDA(int k, Step step) {
        for (int row = step.from; row < step.to; row += row % stretch == 0 && row + stretch <= step.to ? stretch : 1)
          offsets(row) = k;
      });
  for_each(
      "breccia::empty_rows", space, (height + 1) / stretch,
      KOKKOS_LAMBDA(int i) {
        const int top = i * stretch, k = offsets(top);
        if (k < entries && rows[k] < top + stretch - 1) return;
        for (int row = top; row < top + stretch; ++row) offsets(row) = k;
      },
      stretch);
  return offsets;
}

// A counting sort by row. Within a row, the order is arbitrary where threads share the counts.
std::pair<Indices, Vector<Key>> group_by_row(const ExecutionSpace& space, const CooPattern& list) {
  const int entries = int(list.rows.size());
  const Indices offsets = filled_large(space, "offsets", list.height + 1, 0);
  const Indices places = allocate_large<int>("places", entries);
  const Vector<Key> keys = allocate_large<Key>("keys", entries);
  const int *const rows = list.rows.data(), *const columns = list.columns.data();
  const bool shared = space.concurrency() > 1;
  for_each(
      "breccia::count_rows", space, entries,
      KOKKOS_LAMBDA(int k) { places(k) = take_number(offsets(rows[k]), shared); });
  counts_to_offsets(space, offsets);
  // Apart, the two passes each wait for memory once, and for many entries at a time.
  stream(
      "breccia::place_entries", space, entries, KOKKOS_LAMBDA(int k) { return offsets(rows[k]); },
      KOKKOS_LAMBDA(int k, int start) { places(k) += start; });
  for_each(
      "breccia::group_rows", space, entries, KOKKOS_LAMBDA(int k) {
        if (k + 32 < entries) prefetch<1>(keys.data() + places(k + 32), 0);
        keys(places(k)) = make_key(columns[k], k);
      });
  return {offsets, keys};
}

struct SortedOutput {
  int* columns;
  int* sources;
  KOKKOS_FORCEINLINE_FUNCTION void put(int k, Key key) const {
    columns[k] = int(key >> 32);
    sources[k] = int(key & 0xFFFFFFFFU);
  }
};

// Short runs are sorted by counting the keys below each one.
constexpr int short_run = 32;
KOKKOS_FORCEINLINE_FUNCTION int count_below(const Key* keys, int count, Key key) {
  int below = 0;
  for (int i = 0; i < count; ++i) below += keys[i] < key ? 1 : 0;
  return below;
}

KOKKOS_FORCEINLINE_FUNCTION int search_below(const Key* keys, int count, Key key) {
  int below = 0;
  for (; count > 1; count -= count / 2) below += keys[below + count / 2] < key ? count / 2 : 0;
  return below + (keys[below] < key ? 1 : 0);
}

// One pass of a merge sort of all rows at once, in which each key finds its own place. It makes
// sorted runs of `length` from those of `run`, and finishes the rows that are no longer.
[[maybe_unused]] void merge_runs(const ExecutionSpace& space, const CompressedRows& pattern, std::int64_t run,
                                 std::int64_t length, const Key* keys, Key* merged, SortedOutput output,
                                 const FirstIndex& unfinished) {
  const int* const offsets = pattern.offsets.data();
  for_each_entry(
      "breccia::merge_runs", space, pattern, KOKKOS_LAMBDA(Entry entry) {
        const int begin = entry.index - entry.place, row_length = offsets[entry.row + 1] - begin;
        if (run > 1 && row_length <= run) return;
        const int first = int(entry.place & -length), count = int(smaller<std::int64_t>(length, row_length - first));
        const Key key = keys[entry.index], *const group = keys + begin + first;
        int place = run == 1 ? count_below(group, count, key) : 0;
        for (std::int64_t i = 0; run > 1 && i < count; i += run)
          place += first + i == (entry.place & -run) ? int(entry.place & (run - 1))
                                                     : search_below(group + i, int(smaller(run, count - i)), key);
        if (row_length <= length) return output.put(begin + place, key);
        merged[begin + first + place] = key;
        if (entry.place == 0) unfinished.report(0);
      });
}

template <class Space>
void sort_keys(const Space& space, const CompressedRows& pattern, Vector<Key> keys, SortedOutput output) {
  if constexpr (in_teams) {
    Vector<Key> merged = allocate_large<Key>("merged_keys", pattern.entries());
    for (std::int64_t run = 1, length = short_run;; run = std::exchange(length, 4 * length)) {
      const FirstIndex unfinished(space);
      merge_runs(space, pattern, run, length, keys.data(), merged.data(), output, unfinished);
      if (!unfinished.get(space)) return;
      std::swap(keys, merged);
    }
  } else {
    for_each_host_row("breccia::sort_keys", space, pattern, [=](int /*row*/, int begin, int end) {
      Key* const row = keys.data() + begin;
      const int length = end - begin;
      const bool counted = length <= 2 * short_run;
      if (!counted) std::sort(row, row + length);
      for (int i = 0; i < length; ++i) output.put(begin + (counted ? count_below(row, length, row[i]) : i), row[i]);
    });
  }
}

RowOrder sort_rows(const ExecutionSpace& space, int height, int width, const Indices& offsets,
                   const Vector<Key>& keys) {
  const auto entries = std::int64_t(keys.size());
  RowOrder order{{{height, width, offsets, allocate_large<int>("columns", entries)}, false, {}},
                 allocate_large<int>("sources", entries)};
  sort_keys(space, order.rows, keys, {order.rows.columns.data(), order.sources.data()});
  return order;
}

}  // namespace

const RowOrder& order_of(const ExecutionSpace& space, const CooPattern& list) {
  return list.order.get([&]() -> RowOrder {
    if (list.sorted) return {{{list.height, list.width, offsets_of_sorted(space, list), list.columns}, true, {}}, {}};
    const auto [offsets, keys] = group_by_row(space, list);
    return sort_rows(space, list.height, list.width, offsets, keys);
  });
}

RowOrder order_of(const ExecutionSpace& space, const CompressedRows& rows) {
  const Vector<Key> keys = allocate_large<Key>("keys", rows.entries());
  const int* const columns = rows.columns.data();
  for_each(
      "breccia::make_keys", space, rows.entries(), KOKKOS_LAMBDA(int k) { keys(k) = make_key(columns[k], k); });
  return sort_rows(space, rows.rows, rows.width, rows.offsets, keys);
}

DistinctRows distinct(const ExecutionSpace& space, const CompressedRows& rows) {
  const int entries = rows.entries();
  const int *const offsets = rows.offsets.data(), *const columns = rows.columns.data();
  Marks firsts(space, entries);
  stream_entries(
      "breccia::mark_distinct", space, rows,
      KOKKOS_LAMBDA(Entry entry) { return entry.place == 0 || columns[entry.index] != columns[entry.index - 1]; },
      KOKKOS_LAMBDA(Entry entry, bool first) { firsts[entry.index] = first ? 1 : 0; });
  const int count = firsts.count(space);
  if (count == entries) return {{rows, true, rows.tiles}, {}};

  const Indices new_offsets = allocate_large<int>("offsets", rows.rows + 1);
  const Indices new_columns = allocate_large<int>("columns", count), starts = allocate_large<int>("starts", count + 1);
  for_each(
      "breccia::distinct_offsets", space, rows.rows + 1,
      KOKKOS_LAMBDA(int row) { new_offsets(row) = firsts.before(offsets[row]); });
  for_each(
      "breccia::distinct_columns", space, entries + 1, KOKKOS_LAMBDA(int k) {
        if (k < entries && firsts[k] == 0) return;
        const int place = firsts.before(k);
        if (k < entries) new_columns(place) = columns[k];
        starts(place) = k;
      });
  return {{{rows.rows, rows.width, new_offsets, new_columns}, true, {}}, starts};
}

}  // namespace breccia::detail
