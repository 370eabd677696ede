// The equations of one reactor, whose state y is (u, v, w).
#pragma once

#include <breccia/core/small_block.hpp>
#include <breccia/examples/brusselator/reactors.hpp>

namespace breccia::brusselator {

KOKKOS_FORCEINLINE_FUNCTION SmallVector<double, species> rates(const Constants& c, const double* y) {
  const double u = y[0], v = y[1], w = y[2];
  return {{c.a - (w + 1) * u + v * u * u, w * u - v * u * u, (c.b - w) / c.epsilon - w * u}};
}

/// Entry [i][j] is the derivative of rate i by species j.
KOKKOS_FORCEINLINE_FUNCTION SmallVector<SmallVector<double, species>, species> jacobian(const Constants& c,
                                                                                        const double* y) {
  const double u = y[0], v = y[1], w = y[2];
  return {{{{2 * u * v - (w + 1), u * u, -u}},  //
           {{w - 2 * u * v, -u * u, u}},
           {{-w, 0, -1 / c.epsilon - u}}}};
}

}  // namespace breccia::brusselator
