// Offsets from counts, and the numbering of marked items. Not part of the API.
#pragma once

#include <breccia/core/intrinsics.hpp>
#include <breccia/core/pattern.hpp>
#include <breccia/formats/streaming.hpp>

namespace breccia::detail {

struct StoreCount {
  int* counts;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int row, int count) const { counts[row] = count; }
};

struct Counted {
  Indices offsets;
  int total;
};

/// The offsets of `rows` rows of `length(row)` entries each. A host thread calls `length` once for a row.
template <class Length>
Counted count_entries(const char* label, const ExecutionSpace& space, int rows, const Length& length) {
  const Indices offsets = allocate_large<int>("offsets", rows + 1);
  stream(label, space, rows, length, StoreCount{offsets.data()});
  return {offsets, counts_to_offsets(space, offsets)};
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

  /// Returns how many bits are set in all.
  int count(const ExecutionSpace& space);

 private:
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");
  using Word = std::uint64_t;

  Vector<Word> words_;
  Indices before_words_;
};

}  // namespace breccia::detail
