#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace breccia {

/// The scalar entries of a matrix, in any order. Duplicates are summed.
struct Triplets {
  std::vector<std::int64_t> rows, columns;
  std::vector<double> values;

  void add(std::int64_t row, std::int64_t column, double value) {
    if (value == 0) return;
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
};

/// UMFPACK's LU factors of a square matrix, on the host.
class SparseLu {
 public:
  SparseLu(std::int64_t size, Triplets entries);

  /// A row that is left without a pivot, if the matrix is singular.
  std::optional<std::int64_t> singular_row() const { return singular_row_; }
  /// Replaces b by the solution. The matrix must not be singular.
  void solve(std::vector<double>& b);

 private:
  std::shared_ptr<void> numeric_;
  std::optional<std::int64_t> singular_row_;
  std::vector<std::int64_t> index_work_;
  std::vector<double> value_work_, x_;
};

}  // namespace breccia
