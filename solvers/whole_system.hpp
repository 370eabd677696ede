// A distributed system, brought together in rank 0's host memory. Calls are collective, and give
// the other ranks nothing.
#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/wells.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <vector>

namespace breccia {

/// Columns keep their order within each row. Throws if the whole is too large for one rank.
template <class Scalar>
HostMatrix gather_matrix(const BlockMatrix<Scalar>& a);

/// A vector on A's rows, in the solver's memory.
template <class Scalar>
std::vector<double> gather_vector(const BlockMatrix<Scalar>& a, const Scalar* vector);

/// With global cells. The parts of a shared well are joined.
std::vector<Well> gather_wells(const Wells& wells, const Halo& rows);

}  // namespace breccia
