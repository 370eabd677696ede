#pragma once

#include <breccia/examples/waterflood/grid.hpp>
#include <breccia/perf/output.hpp>

namespace breccia::perf {

/// Reports the streaming bandwidth, and for each block size y = A x on the grid's pattern against
/// its floor: the time to stream the matrix, x and y once. Figures are medians of `passes`.
void time_kernels(const waterflood::Grid& grid, int passes, Output& output);

}  // namespace breccia::perf
