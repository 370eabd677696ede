#pragma once

#include <breccia/core/well.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <vector>

namespace breccia {

/// The part, from 0, of each block row, by METIS. Parts have about equal numbers of blocks; it avoids
/// cutting strong couplings, and wells most of all. A small matrix leaves some parts empty.
std::vector<int> partition(const HostMatrix& matrix, int parts, const std::vector<Well>& wells = {});

}  // namespace breccia
