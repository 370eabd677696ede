// The laws of rock and fluids in one cell. An amount of fluid is its volume at the reference pressure.
#pragma once

#include <breccia/core/parallel.hpp>
#include <breccia/examples/waterflood/units.hpp>
#include <cmath>

namespace breccia::waterflood {

inline constexpr int water = 0;
inline constexpr int oil = 1;
inline constexpr int phases = 2;

inline constexpr double reference_pressure = 6000 * psi;
inline constexpr double rock_compressibility = 1e-6 / psi;
/// A phase does not flow below this saturation.
inline constexpr double residual_saturation = 0.2;

/// A quantity with its derivatives by one cell's water saturation and pressure.
struct Dual {
  double value;
  double ds;
  double dp;
};

KOKKOS_INLINE_FUNCTION Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.ds + b.ds, a.dp + b.dp}; }
KOKKOS_INLINE_FUNCTION Dual operator-(Dual a, double b) { return {a.value - b, a.ds, a.dp}; }
KOKKOS_INLINE_FUNCTION Dual operator*(double a, Dual b) { return {a * b.value, a * b.ds, a * b.dp}; }
KOKKOS_INLINE_FUNCTION Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, a.ds * b.value + a.value * b.ds, a.dp * b.value + a.value * b.dp};
}

KOKKOS_INLINE_FUNCTION double clamped(double value, double least, double most) {
  return smaller(larger(value, least), most);
}

/// The unknowns of a cell.
struct State {
  double water_saturation;
  double pressure;
};

struct Fluid {
  double density;
  double viscosity;
  double compressibility;
};

KOKKOS_INLINE_FUNCTION Fluid fluid(int phase) {
  return phase == water ? Fluid{1025, 0.3e-3, 3e-6 / psi} : Fluid{849, 3e-3, 1.4e-6 / psi};
}

/// The pressure under a column of the phase.
KOKKOS_INLINE_FUNCTION double head(int phase, double height) { return fluid(phase).density * 9.80665 * height; }

KOKKOS_INLINE_FUNCTION double layer_depth(int layer) { return (layer + 0.5) * cell_dz; }

/// The limits of the pressure in a well.
KOKKOS_INLINE_FUNCTION double injector_pressure(double depth) { return 10000 * psi + head(water, depth); }
KOKKOS_INLINE_FUNCTION double producer_pressure(double depth) { return 4000 * psi + head(oil, depth); }

KOKKOS_INLINE_FUNCTION Dual saturation(int phase, State state) {
  return phase == water ? Dual{state.water_saturation, 1, 0} : Dual{1 - state.water_saturation, -1, 0};
}

/// exp(compressibility (p - reference_pressure))
KOKKOS_INLINE_FUNCTION Dual compression(double compressibility, State state) {
  const double factor = exp(compressibility * (state.pressure - reference_pressure));
  return {factor, 0, compressibility * factor};
}

/// The amount of the phase in a unit of pore volume.
KOKKOS_INLINE_FUNCTION Dual content(int phase, State state) {
  return compression(fluid(phase).compressibility + rock_compressibility, state) * saturation(phase, state);
}

/// The rate of flow for a unit of transmissibility and of pressure drop, by Corey's quadratic law.
KOKKOS_INLINE_FUNCTION Dual mobility(int phase, State state) {
  Dual mobile = 1 / (1 - 2 * residual_saturation) * (saturation(phase, state) - residual_saturation);
  if (mobile.value < 0 || mobile.value > 1) mobile = {clamped(mobile.value, 0, 1), 0, 0};
  return 1 / fluid(phase).viscosity * compression(fluid(phase).compressibility, state) * mobile * mobile;
}

}  // namespace breccia::waterflood
