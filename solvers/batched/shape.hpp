#pragma once

#include <cstdint>

namespace breccia::batched {

/// The most rows that a system may have.
inline constexpr int max_size = 128;

/// The order of the entries within one matrix.
enum class Layout { column_major, row_major };

/// `count` dense systems of `size` unknowns. In the caller's arrays, the matrices lie one after
/// another without gaps, and so do the vectors.
struct Shape {
  int size = 0;
  std::int64_t count = 0;
  Layout layout = Layout::column_major;
};

/// Returns `shape`, or throws if its size or count is out of range.
const Shape& checked(const Shape& shape);

}  // namespace breccia::batched
