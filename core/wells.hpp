#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/well.hpp>
#include <breccia/core/well_layout.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace breccia {

/// C^T y, as kernels take it. A contact is where one well meets one cell.
struct WellContacts {
  int count = 0;  ///< Of perforated cells.
  int block_size = 0;
  const int* cells = nullptr;
  const int* cell_contacts = nullptr;  ///< Offsets into the contacts.
  const int* contact_links = nullptr;  ///< Offsets into the links, each a row of a block of C.
  const int* link_unknowns = nullptr;
  const double* link_values = nullptr;
  const double* y = nullptr;
  /// For each perforated cell, the sum of its block column of -C^T inv(D) B, over all ranks.
  const double* column_sums = nullptr;

  /// Component c of C^T y, from the contacts [begin, end) of one cell.
  KOKKOS_FORCEINLINE_FUNCTION double product(int begin, int end, int c) const {
    double sum = 0;
    for (std::int64_t k = contact_links[begin]; k < contact_links[end]; ++k)
      sum += link_values[k * block_size + c] * y[link_unknowns[k]];
    return sum;
  }
};

/// A rank's wells in the solver's memory, in double. They hold unknowns y, which one call computes
/// and the next uses. Calls are collective.
class Wells {
 public:
  Wells(const ExecutionSpace& space, const Halo& rows, int block_size);

  /// Replaces all wells. If it throws, the earlier ones stay.
  void assign(std::vector<Well> wells);

  const std::vector<Well>& list() const { return list_; }
  /// A new object whenever a well opens, shuts or changes its perforations on any rank.
  const std::shared_ptr<const WellLayout>& layout() const { return layout_; }
  /// Whether there are none on any rank.
  bool empty() const { return layout_->global_wells == 0; }
  /// The first well that holds a NaN or an infinity, counted through the ranks.
  std::optional<std::int64_t> first_non_finite() const;

  /// y = inv(D) (w - B x), where a null x or an empty w is zero. `w` has all wells' rows in order.
  template <class Scalar>
  void solve(const Scalar* x, const std::vector<double>& w = {}) const;
  /// y = -inv(D) B x, for the x in which unknown `index` of every cell is 1 and the others 0.
  void solve_for_uniform(int index) const;
  /// y, in the order of the wells.
  std::vector<double> unknowns() const;

  /// r += factor C^T y
  template <class Scalar>
  void add_product(double factor, Scalar* r) const;
  /// r = scale (b - A x - C^T y) in the perforated cells, evaluated in double and rounded once.
  template <class Scalar>
  void residual(const BlockMatrix<Scalar>& a, const Scalar* b, const Scalar* x, double scale, Scalar* r) const;
  const WellContacts& contacts() const { return contacts_; }

  /// The assignments of each well: a stage for -B x, and then those for inv(D).
  struct Program {
    const int *well_stages, *stages, *targets, *offsets, *sources;
    const double* coefficients;
    double* v;
  };

 private:
  template <class Input>
  void run(const Input& x, bool given) const;

  ExecutionSpace space_;
  Halo rows_;
  int block_size_;
  std::vector<Well> list_;
  std::shared_ptr<const WellLayout> layout_;
  Indices indices_;  // all that program_ and contacts_ point to
  Vector<double> values_, work_;
  Program program_{};
  WellContacts contacts_;
};

}  // namespace breccia
