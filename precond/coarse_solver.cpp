#include <algorithm>
#include <breccia/core/small_block.hpp>
#include <breccia/precond/coarse_solver.hpp>
#include <breccia/precond/sparse_lu.hpp>
#include <numeric>
#include <utility>

namespace breccia {

namespace {

/// In-place Gauss-Jordan inversion of a row-major matrix by one team. Rows are scaled to a largest
/// entry of 1 and pivoted without being moved. A column with no pivot above `noise` is left out.
struct DenseInversion {
  double* matrix;
  int n;
  double noise;

  std::size_t scratch_bytes() const { return (std::size_t(n) * n + 5 * n) * sizeof(double) + 64; }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const a = static_cast<double*>(team.team_shmem().get_shmem((n * n + 3 * n) * sizeof(double)));
    double* const scale = a + n * n;
    double* const pivot_row = scale + n;
    double* const pivot_column = pivot_row + n;
    auto* const row_of = static_cast<int*>(team.team_shmem().get_shmem(2 * n * sizeof(int)));  // each column's pivot
    int* const column_of = row_of + n;
    const auto each = [&](int count, const auto& body) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), body);
      team.team_barrier();
    };
    const auto each_entry = [&](const auto& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n), [&](int i) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, n), [&](int j) { body(i, j); });
      });
      team.team_barrier();
    };

    each_entry([&](int i, int j) { a[i * n + j] = matrix[i * n + j]; });
    each(n, [&](int i) {
      double largest = 0;
      for (int j = 0; j < n; ++j) largest = larger(largest, magnitude(a[i * n + j]));
      scale[i] = largest > 0 ? 1 / largest : 0;
      row_of[i] = column_of[i] = -1;
    });
    each_entry([&](int i, int j) { a[i * n + j] *= scale[i]; });

    for (int k = 0; k < n; ++k) {
      // The bits of a positive float order as it does, and its last few can carry the row.
      int best = 0;
      const auto offer = [&](int i, int& top) {
        const double size = column_of[i] < 0 && magnitude(a[i * n + k]) > noise ? magnitude(a[i * n + k]) : 0;
        const auto rounded = float(size);
        int key = 0;
        memcpy(&key, &rounded, sizeof key);
        top = larger(top, size > 0 ? key / dense_rows * dense_rows + i : 0);
      };
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team, n), offer, Kokkos::Max<int>(best));
      if (best <= 0) continue;
      const int p = best % dense_rows;
      each(n, [&](int j) {
        pivot_row[j] = (j == k ? 1 : a[p * n + j]) / a[p * n + k];
        pivot_column[j] = a[j * n + k];
      });
      each_entry([&](int i, int j) {
        double& entry = a[i * n + j];
        entry = i == p ? pivot_row[j] : (j == k ? 0 : entry) - pivot_column[i] * pivot_row[j];
        if (i == p && j == k) {
          row_of[k] = p;
          column_of[p] = k;
        }
      });
    }
    each_entry([&](int i, int j) {
      matrix[i * n + j] = row_of[i] < 0 || column_of[j] < 0 ? 0 : a[row_of[i] * n + column_of[j]] * scale[j];
    });
  }
};

/// Adds up a small array over the ranks, by way of the host.
void sum_over_ranks(const ExecutionSpace& space, const Halo& halo, const Vector<double>& values) {
  if (!halo.distributed()) return;
  std::vector<double> host = to_host(space, values);
  halo.communicator()->all_reduce(Combine::sum, host.data(), host.size());
  Span<const double>(host).copy_to(space, values);
  space.fence();
}

template <class Real>
class DenseSolver final : public CoarseSolver<Real> {
 public:
  DenseSolver(const ExecutionSpace& space, Csr<Real> a, const Halo& halo)
      : a_(std::move(a)),
        halo_(halo),
        n_(int(halo.global_rows())),
        inverse_(allocate<double>("dense_inverse", std::size_t(n_) * n_)),
        gathered_(allocate<double>("dense_rhs", n_)) {
    std::vector<int> numbers(halo.extent());
    std::iota(numbers.begin(), numbers.end(), int(halo.first_global_row()));
    global_columns_ = to_device(space, "dense_columns", numbers);
    halo.update_ghosts(space, global_columns_.data());
  }

  void update(const ExecutionSpace& space) override {
    scatter(space);
    sum_over_ranks(space, halo_, inverse_);
    const DenseInversion inversion{inverse_.data(), n_, 4 * double(epsilon<Real>)};
    Kokkos::parallel_for("breccia::dense_invert",
                         teams<512>(space, 1, 32).set_scratch_size(0, Kokkos::PerTeam(inversion.scratch_bytes())),
                         inversion);
  }

  void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) override {
    if (!halo_.distributed()) return multiply(space, b.data(), x.data());
    gather(space, b.data());
    sum_over_ranks(space, halo_, gathered_);
    multiply(space, gathered_.data(), x.data());
  }

  // The transpose is stored and inverted, so that threads on neighbouring rows read together.
  void scatter(const ExecutionSpace& space) const {
    const CsrRows<Real> a = a_;
    const int n = n_;
    const int* const global = global_columns_.data();
    double* const dense = inverse_.data();
    fill(space, inverse_, 0);
    for_each(
        "breccia::dense_scatter", space, halo_.owned(), KOKKOS_LAMBDA(int i) {
          for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
            dense[global[a.columns[k]] * n + global[i]] += a.values[k];
        });
  }

  void gather(const ExecutionSpace& space, const Real* b) const {
    double* const own = gathered_.data() + halo_.first_global_row();
    fill(space, gathered_, 0);
    for_each(
        "breccia::dense_gather", space, halo_.owned(), KOKKOS_LAMBDA(int i) { own[i] = b[i]; });
  }

  template <class T>
  void multiply(const ExecutionSpace& space, const T* b, Real* x) const {
    const int n = n_;
    const double* const own = inverse_.data() + halo_.first_global_row();
    for_each(
        "breccia::dense_solve", space, halo_.owned(), KOKKOS_LAMBDA(int i) {
          double sum = 0;
          for (int j = 0; j < n; ++j) sum += own[j * n + i] * b[j];
          x[i] = Real(sum);
        });
  }

 private:
  Csr<Real> a_;
  Halo halo_;
  int n_;
  Indices global_columns_;
  Vector<double> inverse_;
  Vector<double> gathered_;
};

template <class Real>
class SparseSolver final : public CoarseSolver<Real> {
 public:
  SparseSolver(const ExecutionSpace& space, Csr<Real> a)
      : a_(std::move(a)),
        staged_(std::max(a_.values.size(), std::size_t(a_.pattern.rows))),
        b_(a_.pattern.rows),
        x_(b_) {
    const std::vector<int> all_offsets = to_host(space, a_.pattern.offsets);
    const std::vector<int> all_columns = to_host(space, a_.pattern.columns);
    std::vector<int> offsets{0};
    for (int i = 0; i < a_.pattern.rows; ++i) {
      for (int k = all_offsets[i]; k < all_offsets[i + 1]; ++k)
        if (all_columns[k] < a_.pattern.rows) sources_.push_back(k);
      std::sort(sources_.begin() + offsets.back(), sources_.end(),
                [&](int k, int l) { return all_columns[k] < all_columns[l]; });
      offsets.push_back(int(sources_.size()));
    }
    std::vector<int> columns(sources_.size());
    std::transform(sources_.begin(), sources_.end(), columns.begin(), [&](int k) { return all_columns[k]; });
    values_.resize(sources_.size());
    if (!columns.empty()) lu_.emplace(std::move(offsets), std::move(columns));
  }

  void update(const ExecutionSpace& space) override {
    Span<Real>(wrap(staged_.data(), a_.values.size())).copy_from(space, a_.values);
    space.fence();
    std::transform(sources_.begin(), sources_.end(), values_.begin(), [&](int k) { return staged_[k]; });
    regular_ = lu_ && lu_->factorise(values_);
  }

  void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) override {
    if (!regular_) return fill(space, x, 0);
    const Span<Real> staged(wrap(staged_.data(), b_.size()));
    staged.copy_from(space, b);
    space.fence();
    std::copy_n(staged_.begin(), b_.size(), b_.begin());
    lu_->solve(b_, x_);
    std::copy(x_.begin(), x_.end(), staged_.begin());
    staged.copy_to(space, x);
    space.fence();
  }

 private:
  Csr<Real> a_;
  std::vector<int> sources_;  // the entries of a_ that lu_ has, in its order
  std::vector<Real> staged_;
  std::vector<double> values_, b_, x_;
  std::optional<SparseLu> lu_;
  bool regular_ = false;
};

}  // namespace

template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_dense_solver(const ExecutionSpace& space, const Csr<Real>& a,
                                                      const Halo& halo) {
  return std::make_unique<DenseSolver<Real>>(space, a, halo);
}

template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_sparse_solver(const ExecutionSpace& space, const Csr<Real>& a) {
  return std::make_unique<SparseSolver<Real>>(space, a);
}

template std::unique_ptr<CoarseSolver<float>> make_dense_solver(const ExecutionSpace&, const Csr<float>&, const Halo&);
template std::unique_ptr<CoarseSolver<double>> make_dense_solver(const ExecutionSpace&, const Csr<double>&,
                                                                 const Halo&);
template std::unique_ptr<CoarseSolver<float>> make_sparse_solver(const ExecutionSpace&, const Csr<float>&);
template std::unique_ptr<CoarseSolver<double>> make_sparse_solver(const ExecutionSpace&, const Csr<double>&);

}  // namespace breccia
