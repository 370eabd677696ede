// What `breccia info` finds out about a matrix.
#pragma once

#include <breccia/formats/host_csr.hpp>
#include <string>
#include <vector>

namespace breccia {

/// The memory that a format would take, with values in double.
struct StorageCost {
  std::string format;
  std::string shape;  ///< Like "7 diagonals"; may be empty.
  double bytes;
  std::int64_t padding;  ///< Slots that hold no entry.
  bool refused;          ///< At the default limit on padding.
};

struct Summary {
  std::int64_t zeros = 0;       ///< Among the stored entries.
  std::int64_t non_finite = 0;  ///< Likewise.
  double smallest = 0;          ///< The least and the greatest finite magnitude that is not zero.
  double largest = 0;
  int shortest_row = 0;
  int longest_row = 0;
  int empty_rows = 0;
  int zero_diagonals = 0;  ///< Absent ones included.
  int lower_bandwidth = 0;
  int upper_bandwidth = 0;
  /// "symmetric", "skew-symmetric", "symmetric pattern", "unsymmetric" or "not square". Values are compared exactly.
  std::string symmetry;
  std::int64_t blocks = 0;
  std::vector<StorageCost> costs;
};

/// `block_size` must divide both dimensions.
Summary summarise(const HostCsr& matrix, int block_size);

/// The block size from 1 to 6 that the pattern suggests.
int likely_block_size(const HostCsr& matrix);

/// The pattern in lines of at most `width` characters, each of which is darker the more entries it covers.
std::vector<std::string> picture(const HostCsr& matrix, int width);

}  // namespace breccia
