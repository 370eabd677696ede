// The symbolic half of the conversions between CSR and block CSR. Not part of the API.
#pragma once

#include <breccia/formats/bsr.hpp>

namespace breccia::detail {

/// One matrix in both forms. A line's entries follow each other in the scalar rows.
struct Blocking {
  CompressedRows scalars;
  BsrPattern blocks;
  Indices starts;  ///< Where each line's begin. Empty on the host, whose threads walk along the rows.
};

inline const std::uint8_t* stored_or_null(const BsrPattern& pattern) {
  return pattern.stored.size() > 0 ? pattern.stored.data() : nullptr;
}

/// Throws unless this build has the block size, and it divides the height and the width.
void check_block_size(int height, int width, int block_size);

/// `scalars` must be sorted.
Blocking find_blocks(const ExecutionSpace& space, const CompressedRows& scalars, int block_size);

/// The scalar columns are allocated, and left to be filled in with the values.
Blocking find_scalars(const ExecutionSpace& space, const BsrPattern& blocks);

}  // namespace breccia::detail
