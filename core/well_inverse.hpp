#pragma once

#include <breccia/core/well.hpp>
#include <vector>

namespace breccia {

/// A linear map as a list of assignments to an array v: row r sets v[targets[r]] to the sum of
/// coefficients[k] v[sources[k]] over k from offsets[r] to offsets[r + 1]. Rows are grouped into
/// stages, within which none reads what another writes.
struct Assignments {
  std::vector<int> stages{0};  ///< The first row of each, and then the number of rows.
  std::vector<int> targets;
  std::vector<int> offsets{0};
  std::vector<int> sources;
  std::vector<double> coefficients;

  void add_term(int source, double coefficient) {
    sources.push_back(source);
    coefficients.push_back(coefficient);
  }
  void end_row(int target) {
    targets.push_back(target);
    offsets.push_back(int(sources.size()));
  }
  void end_stage() { stages.push_back(int(targets.size())); }
  void append(const Assignments& later);
};

/// Appends stages that apply inv(D) to the well's unknowns at `first` in v. They leave the result
/// at `first + 2 * stride`, and use those at `first + stride` between. Returns false if D is
/// singular to working precision, whatever its units.
///
/// A small D gives its inverse, in one stage. Any other gives its sparse LU factors, in which a row
/// takes in those that it depends on while it has at most `most_terms`: that makes for fewer stages.
bool append_inverse(const Well& well, int first, int stride, int most_terms, Assignments& list);

}  // namespace breccia
