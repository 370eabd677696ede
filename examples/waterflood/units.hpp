// Field units in SI, and the size of a cell.
#pragma once

namespace breccia::waterflood {

inline constexpr double foot = 0.3048;
inline constexpr double barrel = 0.158987;
inline constexpr double psi = 6894.757;
inline constexpr double millidarcy = 9.869233e-16;
inline constexpr double day = 86400;

inline constexpr double cell_dx = 20 * foot;
inline constexpr double cell_dy = 10 * foot;
inline constexpr double cell_dz = 2 * foot;
inline constexpr double cell_volume = cell_dx * cell_dy * cell_dz;

}  // namespace breccia::waterflood
