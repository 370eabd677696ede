// The rules by which ELL, DIA and HYB spend padding, for the conversions and for `breccia info`.
#pragma once

#include <cstdint>

namespace breccia {

/// ELL and DIA refuse a matrix whose padding would pass this many times its entries.
inline constexpr double default_padding_limit = 5;

inline bool exceeds_padding(std::int64_t slots, std::int64_t entries, double limit = default_padding_limit) {
  return double(slots - entries) > limit * double(entries);
}

/// The mean length of a row, rounded up.
inline int default_hyb_width(int rows, std::int64_t entries) {
  return rows == 0 ? 0 : int((entries + rows - 1) / rows);
}

}  // namespace breccia
