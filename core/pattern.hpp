// Sparsity patterns in compressed rows, and the integer kernels that build them.
#pragma once

#include <breccia/core/array.hpp>

namespace breccia {

struct Pattern {
  int rows = 0;
  int width = 0;    ///< Columns lie in [0, width).
  Indices offsets;  ///< Row i has the entries [offsets(i), offsets(i + 1)).
  Indices columns;

  int entries() const { return int(columns.size()); }
  /// Entries in a row, on average, rounded up.
  int mean_length() const { return rows == 0 ? 0 : int((std::int64_t(entries()) + rows - 1) / rows); }
};

/// A pattern whose entries are taken from another's: entry k is that one's `sources(k)`.
struct MappedPattern : Pattern {
  Indices sources;
};

/// Turns counts into offsets, in place, and returns the total. The last element is not read, and
/// receives the total. Throws if that is past the range of an int.
int counts_to_offsets(const ExecutionSpace& space, const Indices& counts);

/// Sorts each row by column. `sources`, unless empty, moves with the columns.
void sort_rows(const ExecutionSpace& space, const Pattern& pattern, const Indices& sources = {});

/// The transpose, with sorted rows.
MappedPattern transpose(const ExecutionSpace& space, const Pattern& pattern);

/// The row of each entry.
Indices entry_rows(const ExecutionSpace& space, const Pattern& pattern);

/// The position of the first of the sorted `columns[begin, end)` that is above `column`, or `end`.
KOKKOS_FORCEINLINE_FUNCTION int first_above(const int* columns, int begin, int end, int column) {
  for (int length = end - begin; length > 0;) {
    const int half = length / 2;
    const bool above = columns[begin + half] > column;
    begin += above ? 0 : half + 1;
    length = above ? half : length - half - 1;
  }
  return begin;
}

/// The position of `column` in the sorted `columns[begin, end)`, or -1.
KOKKOS_FORCEINLINE_FUNCTION int find_sorted(const int* columns, int begin, int end, int column) {
  const int k = first_above(columns, begin, end, column) - 1;
  return k >= begin && columns[k] == column ? k : -1;
}

}  // namespace breccia
