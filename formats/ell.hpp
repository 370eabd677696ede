#pragma once

#include <breccia/formats/coo.hpp>
#include <breccia/formats/padding.hpp>

namespace breccia {

struct EllPattern {
  int height = 0;
  int width = 0;
  int slots = 0;  ///< In each row: ELL's own width.
  Indices columns;
  std::int64_t entries = 0;
  bool sorted = false;  ///< Each row's columns are known to ascend strictly.
};

/// Rows of one length, stored slot by slot: slot j of row i is at j * height + i of the columns and the
/// values. A row's entries come first, and then padding, whose column is -1.
template <class Scalar>
class Ell : public SparseMatrix<Scalar> {
 public:
  /// Copies and checks the arrays, which may be on the host or the device.
  Ell(int height, int width, int slots, Span<const int> columns, Span<const Scalar> values,
      const ExecutionSpace& space = ExecutionSpace());
  /// Shares arrays that are known to be valid.
  Ell(const ExecutionSpace& space, const EllPattern& pattern, const Vector<Scalar>& values)
      : SparseMatrix<Scalar>(space, pattern.height, pattern.width, pattern.entries, values), pattern_(pattern) {}

  const EllPattern& pattern() const { return pattern_; }
  /// y = A x.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const;

 private:
  EllPattern pattern_;
};

/// The sum of an ELL matrix, for the first entries of each row, and a list of the rest.
template <class Scalar>
class Hyb {
 public:
  /// Shares the parts, which must have one shape and one execution space. `sorted` promises that each
  /// row's columns ascend strictly through both.
  Hyb(const Ell<Scalar>& ell, const Coo<Scalar>& rest, bool sorted = false);

  const ExecutionSpace& space() const { return ell_.space(); }
  int height() const { return ell_.height(); }
  int width() const { return ell_.width(); }
  std::int64_t entries() const { return ell_.entries() + rest_.entries(); }
  bool sorted() const { return sorted_; }
  const Ell<Scalar>& ell() const { return ell_; }
  const Coo<Scalar>& rest() const { return rest_; }
  /// y = A x.
  void apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const;

 private:
  Ell<Scalar> ell_;
  Coo<Scalar> rest_;
  bool sorted_;
};

/// Throws, before it allocates the result, if the padding would pass `padding_limit` times the entries.
template <class Scalar>
Converted<Ell<Scalar>> to_ell(const Csr<Scalar>& matrix, double padding_limit = default_padding_limit);

/// Left unset, `slots` is the mean length of a row, rounded up. More than that are refused as by `to_ell`.
template <class Scalar>
Converted<Hyb<Scalar>> to_hyb(const Csr<Scalar>& matrix, std::optional<int> slots = std::nullopt,
                              double padding_limit = default_padding_limit);

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Ell<Scalar>& matrix);
template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Hyb<Scalar>& matrix);

}  // namespace breccia
