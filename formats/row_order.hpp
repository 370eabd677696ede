// Finds the order of a list of entries. Not part of the API.
#pragma once

#include <breccia/formats/coo.hpp>

namespace breccia::detail {

/// Found once for each pattern.
const RowOrder& order_of(const ExecutionSpace& space, const CooPattern& list);

/// The order of compressed rows whose columns are not sorted.
RowOrder order_of(const ExecutionSpace& space, const CompressedRows& rows);

/// A pattern without its duplicates. Its entry k sums those in [starts(k), starts(k + 1)) of the old one.
struct DistinctRows {
  CompressedRows rows;
  Indices starts;  ///< Empty if there were no duplicates.
};

/// The columns of each row must not descend.
DistinctRows distinct(const ExecutionSpace& space, const CompressedRows& rows);

}  // namespace breccia::detail
