#pragma once

#include <breccia/formats/saved_system.hpp>
#include <vector>

namespace breccia {

/// Makes block row `rows[n]` of the system its row n, in the matrices, the vectors and the wells.
void renumber(SavedSystem& system, const std::vector<int>& rows);

}  // namespace breccia
