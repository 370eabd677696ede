// Finding the data at fault after a failure. Calls are collective.
#pragma once

#include <breccia/core/block_matrix.hpp>
#include <cstdint>
#include <optional>

namespace breccia {

/// The first global block row of A that holds a NaN or an infinity.
template <class Scalar>
std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>& a);

/// The same for a vector on A's rows.
template <class Scalar>
std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>& a, const Scalar* vector);

}  // namespace breccia
