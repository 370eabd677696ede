#pragma once

#include <breccia/examples/waterflood/grid.hpp>
#include <breccia/perf/output.hpp>

namespace breccia::perf {

/// Reports and returns the streaming bandwidth, in bytes per second. Figures are medians of `passes`.
double time_streams(int passes, Output& output);

/// Reports for each block size y = A x on the grid's pattern, against its floor: the time to stream
/// the matrix, x and y once.
void time_products(const waterflood::Grid& grid, double bandwidth, int passes, Output& output);

}  // namespace breccia::perf
