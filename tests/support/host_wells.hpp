// Wells for the tests, and their elimination by dense arithmetic.
#pragma once

#include <breccia/core/well.hpp>
#include <breccia/tests/support/host_system.hpp>

namespace breccia::test {

struct WellShape {
  int equations = 3;
  int perforations = 5;
  int segments = 0;  ///< 0 for a standard well. Segments form a random tree.
  bool inverted = false;
};

/// A well in random cells, which may repeat, with terms of about the size of the matrix's. Its D needs pivoting.
Well random_well(const HostMatrix& a, const WellShape& shape, unsigned seed);
/// Several of each kind.
std::vector<Well> mixed_wells(const HostMatrix& a, unsigned seed);
/// An injector on rate control through a column of a reservoir, with that well index in each layer. Its part
/// of the diagonal blocks is added to `a`.
Well rate_well(HostMatrix& a, const Reservoir& reservoir, int x, int y, double index);

/// A - C^T inv(D) B
HostMatrix assembled(const HostMatrix& a, const std::vector<Well>& wells);
/// The residuals of the cells' and then the wells' equations, b - A x - C^T y and w - B x - D y.
Values bordered_residual(const HostMatrix& a, const std::vector<Well>& wells, const Values& b, const Values& w,
                         const Values& x, const Values& y);

}  // namespace breccia::test
