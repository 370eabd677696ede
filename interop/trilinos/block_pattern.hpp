#pragma once

#include <breccia/core/halo.hpp>
#include <vector>

namespace breccia::trilinos {

/// This rank's part of a graph whose rows and columns may belong to any rank. Each is named by its
/// place among the solver's: `Owner::row` is block * `ids_per_block` + its position in the block.
struct PlacedGraph {
  int ids_per_block;
  std::vector<Owner> rows, columns;
  std::vector<int> offsets, entries;  ///< Compressed rows, which index the two lists.
};

/// The blocks that the entries of all ranks fill in this rank's block rows, and the diagonal ones.
struct BlockPattern {
  /// Collective. A row's blocks keep the order in which the graph first touches them.
  /// Throws if a rank would need 2^31 places or more.
  BlockPattern(const Communicator& communicator, int block_rows, PlacedGraph graph);

  std::vector<int> offsets{0};
  std::vector<int> columns;  ///< Numbered as in a Halo with these ghosts.
  std::vector<Owner> ghosts;
  /// Where each of the graph's entries goes, with `ids_per_block` squared places to a block.
  std::vector<Owner> places;
};

}  // namespace breccia::trilinos
