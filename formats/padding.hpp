// The rules by which ELL, DIA and HYB spend padding, for the conversions and for `breccia info`.
#pragma once

#include <breccia/core/error.hpp>
#include <cstdint>

namespace breccia {

/// ELL and DIA refuse a matrix whose padding would pass this many times its entries.
inline constexpr double default_padding_limit = 5;

inline bool exceeds_padding(std::int64_t slots, std::int64_t entries, double limit = default_padding_limit) {
  return double(slots - entries) > limit * double(entries);
}

/// Throws if `rows` rows of `slots` each would have too much padding. `slot_name` says what they are.
inline void check_padding(const char* format, int rows, int slots, const char* slot_name, std::int64_t entries,
                          double limit) {
  if (!(limit >= 0)) fail("the limit on padding is ", limit, ", but must be 0 or more");
  if (const std::int64_t size = std::int64_t(rows) * slots; exceeds_padding(size, entries, limit))
    fail(format, " would give each of the ", rows, " rows ", slots, ' ', slot_name, ", and the padding of ",
         size - entries, " would pass ", limit, " times the ", entries, " entries; use HYB or CSR, or raise the limit");
}

/// The mean length of a row, rounded up.
inline int default_hyb_width(int rows, std::int64_t entries) {
  return rows == 0 ? 0 : int((entries + rows - 1) / rows);
}

}  // namespace breccia
