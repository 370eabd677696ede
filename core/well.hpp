#pragma once

#include <cstdint>
#include <vector>

namespace breccia {

/// One well's part of the system
///
///     [ A  C^T ] [x]   [b]
///     [ B   D  ] [y] = [w],
///
/// whose unknowns y are eliminated to leave A - C^T inv(D) B. The layouts are those of OPM.
struct Well {
  /// The equations of the well, or of each of its segments.
  int equations = 0;
  /// The block row of each perforation, among this rank's. Cells may repeat, also between wells.
  std::vector<int> cells = {};
  /// A row-major block of `equations` x block size for each perforation.
  std::vector<double> b = {}, c = {};
  /// Of a standard well, row-major `equations` x `equations`. Of a multisegment well, the stored
  /// values in the order of `d_rows`.
  std::vector<double> d = {};
  /// Whether a standard well's `d` holds the inverse of D.
  bool inverted = false;

  /// Empty for a standard well. Segment s has the perforations from `segment_offsets[s]` to
  /// `segment_offsets[s + 1]`, so with `cells` this is the block CSR pattern of B and C.
  std::vector<int> segment_offsets = {};
  /// The pattern of a multisegment well's D, as scalar compressed columns.
  std::vector<int> d_offsets = {}, d_rows = {};

  /// For a well that spans ranks, a number from 0 that they share. Each gives its own perforations,
  /// and the whole of D.
  std::int64_t id = -1;
  static constexpr std::int64_t most_id = std::int64_t(1) << 53;

  bool multisegment() const { return !segment_offsets.empty(); }
  int segments() const { return multisegment() ? int(segment_offsets.size()) - 1 : 1; }
  int unknowns() const { return segments() * equations; }
  /// The first perforation of segment s, for s up to `segments()`.
  int segment_start(int s) const { return multisegment() ? segment_offsets[s] : s * int(cells.size()); }

  /// Calls `visit(perforation, the first unknown of its segment)` for each perforation, in order.
  template <class Visit>
  void for_each_perforation(const Visit& visit) const {
    for (int s = 0, p = 0; s < segments(); ++s)
      for (; p < segment_start(s + 1); ++p) visit(p, s * equations);
  }

  /// Calls `visit(row, column, value)` for each value in `d`.
  template <class Visit>
  void for_each_in_d(const Visit& visit) const {
    const int n = unknowns();
    for (int j = 0; j < n; ++j)
      for (int k = multisegment() ? d_offsets[j] : 0; k < (multisegment() ? d_offsets[j + 1] : n); ++k)
        multisegment() ? visit(d_rows[k], j, d[k]) : visit(k, j, d[std::size_t(k) * n + j]);
  }
};

/// Throws, naming the well by `index`, unless its sizes and indices suit a matrix with that many
/// rows on this rank.
void check_well(const Well& well, int index, int block_size, int block_rows);

bool is_finite(const Well& well);

/// The well of the transposed system.
Well transposed(const Well& well);

}  // namespace breccia
