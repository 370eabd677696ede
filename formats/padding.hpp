// The rule by which the formats spend padding, for the conversions and for `breccia info`.
#pragma once

#include <breccia/core/error.hpp>
#include <cstdint>

namespace breccia {

/// A conversion refuses a matrix whose padding would pass this many times its entries.
inline constexpr double default_padding_limit = 5;

inline bool exceeds_padding(std::int64_t padding, std::int64_t entries, double limit = default_padding_limit) {
  return double(padding) > limit * double(entries);
}

/// The mean row length, rounded up.
inline int default_hyb_slots(std::int64_t rows, std::int64_t entries) {
  return rows == 0 ? 0 : int((entries + rows - 1) / rows);
}

/// Throws if there is too much padding. The parts of `layout` say where it comes from.
template <class... Parts>
void check_padding(std::int64_t padding, std::int64_t entries, double limit, const Parts&... layout) {
  if (!(limit >= 0)) fail("the limit on padding is ", limit, ", but must be 0 or more");
  if (exceeds_padding(padding, entries, limit))
    fail(layout..., ", and the padding of ", padding, " would pass ", limit, " times the ", entries,
         " entries; use CSR, or HYB with its default slots, or raise the limit");
}

}  // namespace breccia
