// Offsets from counts, and the numbering of marked items. Not part of the API.
#pragma once

#include <breccia/core/intrinsics.hpp>
#include <breccia/core/pattern.hpp>
#include <breccia/formats/streaming.hpp>

namespace breccia::detail {

// The teams' scan, which is several times as fast as that of Kokkos 3. A team takes a chunk of rows. The
// first pass leaves its total in the chunk's first offset, one team scans those, and the second pass fills in the rest.
inline constexpr int scan_batch = 8, scan_chunk = scan_batch * team_threads;

void scan_chunk_totals(const ExecutionSpace& space, int* offsets, int chunks);

template <bool Final, class Length>
struct ScanChunks {
  static constexpr int scratch_bytes = Final ? skewed(scan_chunk) * sizeof(int) : 0;
  int rows;
  Length length;
  int* offsets;

  KOKKOS_FORCEINLINE_FUNCTION int length_at(int row) const {
    const int value = length(smaller(row, rows - 1));
    return row < rows ? value : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int first = team.league_rank() * scan_chunk;
    const auto threads = Kokkos::TeamThreadRange(team, 0, int(team_threads));
    if constexpr (!Final) {
      int total = 0;
      Kokkos::parallel_reduce(
          threads,
          [&](int t, int& sum) {
            BRECCIA_UNROLL
            for (int u = 0; u < scan_batch; ++u) sum += length_at(first + u * team_threads + t);
          },
          total);
      if (team.team_rank() == 0) offsets[first] = total;
    } else {
      int* const counts = scratch<int>(team, scratch_bytes);
      const int start = offsets[first];
      each_thread(team, [&](int t) {
        int loaded[scan_batch];
        BRECCIA_UNROLL
        for (int u = 0; u < scan_batch; ++u) loaded[u] = length_at(first + u * team_threads + t);
        BRECCIA_UNROLL
        for (int u = 0; u < scan_batch; ++u) counts[skewed(u * team_threads + t)] = loaded[u];
      });
      team.team_barrier();
      Kokkos::parallel_scan(threads, [&](int t, int& sum, bool final) {
        BRECCIA_UNROLL
        for (int u = 0; u < scan_batch; ++u) {
          int& count = counts[skewed(t * scan_batch + u)];
          const int before = sum;
          sum += count;
          if (final) count = start + before;
        }
      });
      team.team_barrier();
      each_thread(team, [&](int t) {
        for (int i = t; i < scan_chunk && first + i <= rows; i += team_threads) offsets[first + i] = counts[skewed(i)];
      });
    }
  }
};

/// The offsets of `rows` rows of `length(row)` entries each, whose total must fit an int.
template <class Length>
Indices offsets_for(const char* label, const ExecutionSpace& space, int rows, const Length& length) {
  if (rows == 0) return filled_large(space, "offsets", 1, 0);
  Indices offsets = allocate_large<int>("offsets", rows + 1);
  if constexpr (in_teams) {
    const int chunks = rows / scan_chunk + 1;
    launch<6>(label, space, chunks, ScanChunks<false, Length>{rows, length, offsets.data()});
    scan_chunk_totals(space, offsets.data(), chunks);
    launch<6>(label, space, chunks, ScanChunks<true, Length>{rows, length, offsets.data()},
              ScanChunks<true, Length>::scratch_bytes);
  } else if (!worth_threads(space, rows)) {
    int* const next = offsets.data();
    next[0] = 0;
    for (int row = 0, total = 0; row < rows; ++row) next[row + 1] = total += length(row);
  } else {
    for_each(label, space, rows, [=, counts = offsets.data()](int row) { counts[row] = length(row); });
    counts_to_offsets(space, offsets);
  }
  return offsets;
}

/// The bits of `mask` below `bit`, counted.
KOKKOS_FORCEINLINE_FUNCTION int bits_below(unsigned mask, int bit) { return count_bits(mask & ((1U << bit) - 1)); }

/// A row of bytes that can say, once counted, how many of their bits are set before any one of them.
/// This numbers the marked items of a list for a fraction of the memory that a scan of it would move.
class Marks {
 public:
  /// All are clear.
  Marks(const ExecutionSpace& space, std::int64_t size)
      : words_(filled_large(space, "marks", checked_count(size / 8 + 1, "words of marks"), Word(0))) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint8_t& operator[](std::int64_t i) const {
    return reinterpret_cast<std::uint8_t*>(words_.data())[i];
  }
  /// For i up to the size, after `count`.
  KOKKOS_FORCEINLINE_FUNCTION int before(std::uint64_t i) const {
    return before_words_(i / 8) + count_bits(words_(i / 8) & ((Word(1) << 8 * (i % 8)) - 1));
  }

  void count(const ExecutionSpace& space);
  /// Waits for `count`.
  int total(const ExecutionSpace& space) const { return read_one(space, before_words_, words_.size()); }

 private:
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");
  using Word = std::uint64_t;

  Vector<Word> words_;
  Indices before_words_;
};

}  // namespace breccia::detail
