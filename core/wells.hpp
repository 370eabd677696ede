#pragma once

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/well.hpp>
#include <breccia/core/well_layout.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace breccia {

/// B and C, as kernels take them.
struct WellContacts : WellLinks {
  int count = 0;  ///< Of perforated cells.
  int block_size = 0;
  const double* y = nullptr;
  const double* weights = nullptr;  ///< inv(D)^T times the sums of the rows of C: a row for each unknown.
  const double* b = nullptr;        ///< A row for each link.
  const double* c = nullptr;

  /// Component j of C^T y, from the contacts [begin, end) of one cell.
  KOKKOS_FORCEINLINE_FUNCTION double product(int begin, int end, int j) const {
    double sum = 0;
    for (int k = contact_offsets[begin]; k < contact_offsets[end]; ++k)
      sum += c[by_contact[k] * block_size + j] * y[unknowns[by_contact[k]]];
    return sum;
  }

  /// Entry (i, j) of the sum of the n-th perforated cell's block column of -C^T inv(D) B, over all ranks.
  KOKKOS_FORCEINLINE_FUNCTION double column_sum(int n, int i, int j) const {
    double sum = 0;
    for (int k = contact_offsets[cell_contacts[n]]; k < contact_offsets[cell_contacts[n + 1]]; ++k)
      sum -= weights[unknowns[by_contact[k]] * block_size + i] * b[by_contact[k] * block_size + j];
    return sum;
  }
};

/// A rank's wells in the solver's memory, in double. They hold unknowns y, which one call computes
/// and the next uses. Calls are collective.
class Wells {
 public:
  Wells(const ExecutionSpace& space, Halo rows, int block_size);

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

  /// The Assignments that apply each well's inv(D).
  struct Program {
    const int *well_stages, *stages, *targets, *offsets, *sources;
    const double* coefficients;
    double* v;
  };

 private:
  /// Arrays that go to the solver's memory end to end, in one transfer.
  template <class T>
  class Store {
   public:
    void reserve(std::size_t size);
    /// Returns where the part will be.
    const T* add(const std::vector<T>& part);
    void send(const ExecutionSpace& space);

   private:
    Kokkos::View<T*, PinnedSpace> host_;
    Vector<T> device_;  // the same memory, without a GPU
    std::size_t used_ = 0;
  };

  template <class Input>
  void run(const Input& x, bool given) const;

  ExecutionSpace space_;
  Halo rows_;
  int block_size_;
  std::vector<Well> list_;
  std::shared_ptr<const WellLayout> layout_;
  Store<int> indices_;
  Store<double> values_;
  Vector<double> work_;
  int mean_cost_ = 0;  // of a well
  Program program_{};
  WellContacts contacts_;
};

}  // namespace breccia
