// The matrices that the formats are timed on, made in the solver's memory.
#pragma once

#include <breccia/formats/coo.hpp>
#include <string>

namespace breccia::perf {

/// A sorted matrix of about `entries` entries, whose sides are multiples of 6:
///
/// - "7-point" and "27-point": stencils on a cube.
/// - "blocks": the first with whole blocks of 3 x 3.
/// - "power-law": the share of rows longer than n falls as n^-1.3, and the columns are spread at random.
Csr<double> make_matrix(const std::string& kind, double entries);

/// The entries, in an order that scatters neighbours over the whole list.
Coo<double> shuffled(const Coo<double>& sorted);

Vector<double> random_values(std::size_t count);

/// The plainest kernel, by which bandwidth is measured.
void copy(const Vector<double>& from, const Vector<double>& to);

}  // namespace breccia::perf
