// Scalar matrices of any shape on the host, with exactly the entries that a file stores. Indices are 0-based.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace breccia {

/// Entries in any order. Those in one place stand for their sum.
struct HostCoo {
  int height = 0;
  int width = 0;
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<double> values;

  HostCoo() = default;
  /// Empty, with room for `entries`.
  HostCoo(int row_count, int column_count, std::size_t entries);

  void add(int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
  void append(const HostCoo& more);
  /// Keeps the room.
  void clear();
};

/// Compressed rows, whose columns ascend strictly.
struct HostCsr {
  int height = 0;
  int width = 0;
  std::vector<std::int64_t> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;

  std::int64_t entries() const { return offsets.back(); }
  /// The value stored in a place, if any.
  std::optional<double> find(int row, int column) const;
};

/// Sorts the entries and sums duplicates, in the order given. Zeros are kept.
HostCsr compress(HostCoo entries);

/// A single row or column, with its zeros filled in.
std::vector<double> dense_vector(HostCoo entries);

}  // namespace breccia
