// The square block matrix that is read for a solve, and its assembly from scalar entries.
#pragma once

#include <breccia/formats/host_csr.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

/// A square matrix in block CSR, with row-major blocks and 0-based indices. Each row's columns
/// ascend, and include the diagonal.
struct HostMatrix {
  int block_size = 1;
  std::vector<int> row_offsets{0};
  std::vector<int> columns;
  std::vector<double> values;

  int block_rows() const { return int(row_offsets.size()) - 1; }
  /// The number of scalar rows.
  std::int64_t size() const { return std::int64_t(block_rows()) * block_size; }
};

/// Why a matrix of `size` rows cannot have blocks of `block_size`, if it cannot.
std::optional<std::string> block_size_fault(std::int64_t size, int block_size);

/// The matrix that holds the square `entries`, for a block size without fault. They may come in any
/// order; duplicates are summed and zeros are kept. A row without a diagonal block gets one of zeros.
HostMatrix assemble(HostCoo entries, int block_size);

/// Every scalar of every block, row by row.
HostCoo scalar_entries(const HostMatrix& matrix);

/// A * ones.
std::vector<double> row_sums(const HostMatrix& matrix);

}  // namespace breccia
