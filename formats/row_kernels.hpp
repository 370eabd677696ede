// Loops and products over compressed rows of any lengths. Not part of the API.
//
// Work is divided along the list of each row's entries followed by a mark for its end, so neither a long
// row nor a run of empty ones holds up a thread. A GPU team takes one tile of that list.
#pragma once

#include <breccia/formats/counting.hpp>
#include <breccia/formats/sparse_matrix.hpp>

namespace breccia::detail {

/// The items of the list that a GPU thread takes, where an entry is a block of size B.
template <int B>
inline constexpr int thread_items = B < 8 ? 8 / B : 1;
template <int B>
inline constexpr int tile_items = thread_items<B>* team_threads;

/// The number of rows that end before `item` of the list.
KOKKOS_FORCEINLINE_FUNCTION int rows_before(const int* offsets, int rows, std::int64_t item) {
  int low = 0;
  for (int high = rows; low < high;) {
    const int middle = low + (high - low) / 2;
    if (std::int64_t(offsets[middle + 1]) + middle < item) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const Tiles& tiles_of(const ExecutionSpace& space, const CompressedRows& pattern, int block_size, int items);

/// Copies and checks the caller's offsets and columns. `unit` is "" or "block ", for messages.
CompressedRows checked_rows(const ExecutionSpace& space, int rows, int width, Span<const int> offsets,
                            Span<const int> columns, const char* unit);

/// An entry of a pattern.
struct Entry {
  int row;
  int index;  ///< Among all entries.
  int place;  ///< Within its row.
};

/// A team's entries [begin, end). The rows [first_row, last_row) end in the tile, and last_row goes on.
struct Tile {
  int first_row, last_row, begin, end;
};

struct NoLoad {};

template <int B>
struct Tiling {
  const int* offsets;
  const int* first_rows;
  int entries;
  int count;

  Tiling(const ExecutionSpace& space, const CompressedRows& pattern)
      : offsets(pattern.offsets.data()), entries(pattern.entries()) {
    const Indices& rows = tiles_of(space, pattern, B, tile_items<B>).first_rows;
    first_rows = rows.data();
    count = int(rows.size()) - 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Tile operator[](int tile) const {
    const int first = first_rows[tile], last = first_rows[tile + 1];
    const std::int64_t item = std::int64_t(tile) * tile_items<B>;
    return {first, last, int(item - first), int(smaller<std::int64_t>(item + tile_items<B> - last, entries))};
  }
};

// Each row writes its number into scratch memory for its entries up to the next group of 32, and once for
// each group that it covers the start of. So no row has much to write, and no entry has to search.
template <int B, class Load, class Store>
struct EntryTiles {
  static constexpr int items = tile_items<B>, group = 32;
  struct Cover {
    std::uint16_t row, end;
  };
  struct Shared {
    int starts[items + 1];
    Cover covers[items / group];
    std::uint16_t rows[items];
  };

  Tiling<B> tiling;
  Load load;
  Store store;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Tile tile = tiling[team.league_rank()];
    const int count = tile.end - tile.begin;
    if (count == 0) return;
    Shared& shared = *scratch<Shared>(team, sizeof(Shared));
    each_thread(team, [&](int t) {
      for (int i = t, row = tile.first_row + t; row <= tile.last_row; i += team_threads, row += team_threads) {
        const int end = row < tile.last_row ? tiling.offsets[row + 1] - tile.begin : count;
        int k = larger(shared.starts[i] = tiling.offsets[row] - tile.begin, 0);
        for (; k < end && k % group != 0; ++k) shared.rows[k] = i;
        for (; k < end; k += group) shared.covers[k / group] = {std::uint16_t(i), std::uint16_t(end)};
      }
    });
    team.team_barrier();
    const auto entry_at = [&](int position) {
      const unsigned k = smaller(position, count - 1);
      const Cover cover = shared.covers[k / group];
      const int i = k < cover.end ? cover.row : shared.rows[k];
      return Entry{tile.first_row + i, tile.begin + int(k), int(k) - shared.starts[i]};
    };
    each_thread(team, [&](int t) {
      if constexpr (std::is_same_v<Load, NoLoad>) {
        for (int k = t; k < count; k += team_threads) store(entry_at(k));
      } else {
        decltype(load(Entry())) loaded[thread_items<B>];
        BRECCIA_UNROLL
        for (int u = 0; u < thread_items<B>; ++u) loaded[u] = load(entry_at(u * team_threads + t));
        BRECCIA_UNROLL
        for (int u = 0; u < thread_items<B>; ++u)
          if (const int k = u * team_threads + t; k < count) store(entry_at(k), loaded[u]);
      }
    });
  }
};

/// Calls `body(row, begin, end)` for each row, on host threads with equal shares of the list.
template <class Body>
void for_each_host_row(const char* label, const ExecutionSpace& space, const Pattern& pattern, const Body& body) {
  const int* const offsets = pattern.offsets.data();
  const auto share = [&](int /*share*/, std::int64_t first_item, std::int64_t last_item) {
    const Body local = body;  // NOLINT(performance-unnecessary-copy-initialization): as in for_each
    const int last = rows_before(offsets, pattern.rows, last_item);
    for (int row = rows_before(offsets, pattern.rows, first_item); row < last; ++row)
      local(row, offsets[row], offsets[row + 1]);
  };
  for_each_share(label, space, std::int64_t(pattern.rows) + pattern.entries(), share);
}

/// Calls `store(entry, load(entry))` for each entry, as `stream` does. B is the pattern's block size.
template <int B = 1, class Load, class Store>
void stream_entries(const char* label, const ExecutionSpace& space, const CompressedRows& pattern, const Load& load,
                    const Store& store) {
  if (pattern.entries() == 0) return;
  if constexpr (in_teams) {
    using Kernel = EntryTiles<B, Load, Store>;
    constexpr int resident = std::is_same_v<Load, NoLoad> ? 8 : 5;
    const Tiling<B> tiling(space, pattern);
    launch<resident>(label, space, tiling.count, Kernel{tiling, load, store}, sizeof(typename Kernel::Shared));
  } else {
    for_each_host_row(label, space, pattern, [=](int row, int begin, int end) {
      for (Entry entry{row, begin, 0}; entry.index < end; ++entry.index, ++entry.place) {
        if constexpr (std::is_same_v<Load, NoLoad>) {
          store(entry);
        } else {
          store(entry, load(entry));
        }
      }
    });
  }
}

/// Calls `body(entry)` for each entry.
template <int B = 1, class Body>
void for_each_entry(const char* label, const ExecutionSpace& space, const CompressedRows& pattern, const Body& body) {
  stream_entries<B>(label, space, pattern, NoLoad(), body);
}

/// A column and its value, on their way.
template <class Scalar>
struct Item {
  int column;
  Scalar value;
};

/// The term of a product for an entry that is one scalar. The cache is kept for x.
template <class Scalar>
struct ScalarTerm {
  const int* columns;
  const Scalar* values;
  const Scalar* x;
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int k, int /*line*/) const {
    prefetch<1>(values + k);
    return load_once(values + k) * x[load_once(columns + k)];
  }
};

// A team puts its terms in scratch memory, where a thread sums each scalar row's.
template <int B, class Scalar, class Term>
struct ProductTiles {
  static constexpr int lines = tile_items<B> * B, scratch_bytes = skewed(lines) * sizeof(Scalar);
  Tiling<B> tiling;
  Term term;
  bool add;
  Scalar* y;
  double* carries;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Tile tile = tiling[team.league_rank()];
    Scalar* const terms = scratch<Scalar>(team, scratch_bytes);
    each_thread(team, [&](int t) {
      if (tile.begin == tile.end) return;
      Scalar loaded[lines / team_threads];
      BRECCIA_UNROLL
      for (int u = 0; u < lines / team_threads; ++u) {
        const unsigned line = smaller(u * team_threads + t, (tile.end - tile.begin) * B - 1);
        loaded[u] = term(tile.begin + int(line / B), int(line % B));
      }
      BRECCIA_UNROLL
      for (int u = 0; u < lines / team_threads; ++u) terms[skewed(u * team_threads + t)] = loaded[u];
    });
    team.team_barrier();
    each_thread(team, [&](int t) {
      for (int item = t; item < (tile.last_row - tile.first_row + 1) * B; item += team_threads) {
        const int row = tile.first_row + item / B, i = item % B;
        const bool ends_here = row < tile.last_row;
        const int end = (ends_here ? load_once(tiling.offsets + row + 1) : tile.end) - tile.begin;
        Scalar sums[4] = {};
        int k = larger(load_once(tiling.offsets + row) - tile.begin, 0);
        for (; k + 4 <= end; k += 4) {
          BRECCIA_UNROLL
          for (int u = 0; u < 4; ++u) sums[u] += terms[skewed((k + u) * B + i)];
        }
        for (; k < end; ++k) sums[0] += terms[skewed(k * B + i)];
        const Scalar sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        if (!ends_here) {
          carries[team.league_rank() * B + i] = sum;
        } else if (!add) {
          store_once(y + row * B + i, sum);
        } else if (sum != 0) {
          y[row * B + i] += sum;
        }
      }
    });
  }
};

// The first tile that ends within a row adds the carries of all that do, in a fixed order.
template <int B, class Scalar>
struct AddCarries {
  static constexpr int batch = 32;
  Tiling<B> tiling;
  int rows;
  const double* carries;
  Scalar* y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item) const {
    const int tile = item / B, row = tiling.first_rows[tile + 1];
    if (row == rows || (tile > 0 && tiling.first_rows[tile] == row)) return;
    const int last = int((std::int64_t(tiling.offsets[row + 1]) + row) / tile_items<B>);
    double sum = 0;
    for (int first = tile; first < last; first += batch) {
      double loaded[batch];
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) loaded[u] = first + u < last ? carries[(first + u) * B + item % B] : 0;
      BRECCIA_UNROLL
      for (const double carry : loaded) sum += carry;
    }
    y[row * B + item % B] += Scalar(sum);
  }
};

/// y(B row + i) = the sum of `term(k, i)` over the row's entries k, and over y's old value if `add`.
template <int B, class Scalar, class Term>
void sum_rows(const char* label, const ExecutionSpace& space, const CompressedRows& pattern, const Term& term, bool add,
              Scalar* y) {
  if (pattern.rows == 0) return;
  if constexpr (in_teams) {
    const Tiling<B> tiling(space, pattern);
    const auto make_carries = [&] { return allocate<double>("carries", tiling.count * B); };
    double* const carries = tiles_of(space, pattern, B, tile_items<B>).carries.get(make_carries).data();
    const ProductTiles<B, Scalar, Term> kernel{tiling, term, add, y, carries};
    launch<B == 1 ? 6 : 5>(label, space, tiling.count, kernel, kernel.scratch_bytes);
    for_each("breccia::add_carries", space, tiling.count * B, AddCarries<B, Scalar>{tiling, pattern.rows, carries, y});
  } else {
    for_each_host_row(label, space, pattern, [=](int row, int begin, int end) {
      Scalar sums[B] = {};
      for (int k = begin; k < end; ++k) {
        BRECCIA_UNROLL
        for (int i = 0; i < B; ++i) sums[i] += term(k, i);
      }
      for (int i = 0; i < B; ++i) y[row * B + i] = add ? y[row * B + i] + sums[i] : sums[i];
    });
  }
}

}  // namespace breccia::detail
