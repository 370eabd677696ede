// A distributed matrix's entries, moved to other rows or ranks. Calls are collective.
#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/core/pattern.hpp>

namespace breccia {

/// The transpose of a distributed square pattern. Each rank keeps its rows.
class Transposition {
 public:
  Transposition(const ExecutionSpace& space, const Pattern& pattern, const Halo& halo);

  const Pattern& pattern() const { return pattern_; }
  const Halo& halo() const { return halo_; }
  /// Fills in the transpose's row-major blocks from the original's.
  template <class T>
  void transpose(const ExecutionSpace& space, const T* values, int block_size, T* transposed) const;

 private:
  MappedPattern pattern_;  // a source past this rank's entries is one that `crossing_` brings
  Halo halo_;
  Indices leaving_;  // this rank's entries in other ranks' columns
  Halo crossing_;    // its rows are those entries
  mutable Vector<char> buffer_;
};

/// A distributed pattern on fewer ranks: rank 0, `stride`, 2 `stride`, ... each take over the rows
/// of the ranks up to the next. Global numbers stay as they are.
struct Gathering {
  Gathering(const ExecutionSpace& space, const Pattern& spread, const Halo& spread_halo, int stride);

  bool leads;  ///< Whether this rank takes rows.
  Pattern pattern;
  Halo halo;  ///< That of one rank alone, if one takes all.
  /// A leader's ghosts in these are the rows and the entries that it takes over, in order. So
  /// `update_ghosts` gathers an array in place.
  Halo rows, entries;
};

/// The row offsets of the ranks that name this one as `target`, as those of one matrix.
std::vector<int> gather_offsets(const Communicator& communicator, std::vector<int> offsets, int target = 0);

}  // namespace breccia
