#include <algorithm>
#include <breccia/core/small_block.hpp>
#include <breccia/core/sparse_lu.hpp>
#include <breccia/precond/coarse_solver.hpp>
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

template <class Real>
class DenseSolver final : public CoarseSolver<Real> {
 public:
  explicit DenseSolver(Csr<Real> a)
      : a_(std::move(a)), n_(a_.pattern.rows), inverse_(allocate<double>("dense_inverse", std::size_t(n_) * n_)) {}

  // The transpose is stored and inverted, so that threads on neighbouring rows read together.
  void update(const ExecutionSpace& space) override {
    const CsrRows<Real> a = a_;
    const int n = n_;
    double* const dense = inverse_.data();
    fill(space, inverse_, 0);
    for_each(
        "breccia::dense_scatter", space, n, KOKKOS_LAMBDA(int i) {
          for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) dense[a.columns[k] * n + i] += a.values[k];
        });
    const DenseInversion inversion{dense, n, 4 * double(epsilon<Real>)};
    Kokkos::parallel_for("breccia::dense_invert",
                         teams<512>(space, 1, 32).set_scratch_size(0, Kokkos::PerTeam(inversion.scratch_bytes())),
                         inversion);
  }

  void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) override {
    const int n = n_;
    const double* const inverse = inverse_.data();
    for_each(
        "breccia::dense_solve", space, n, KOKKOS_LAMBDA(int i) {
          double sum = 0;
          for (int j = 0; j < n; ++j) sum += inverse[j * n + i] * b(j);
          x(i) = Real(sum);
        });
  }

 private:
  Csr<Real> a_;
  int n_;
  Vector<double> inverse_;
};

template <class Real>
class SparseSolver final : public CoarseSolver<Real> {
 public:
  SparseSolver(const ExecutionSpace& space, Csr<Real> a)
      : a_(std::move(a)),
        offsets_(to_host(space, a_.pattern.offsets)),
        columns_(to_host(space, a_.pattern.columns)),
        staged_(a_.pattern.rows) {}

  void update(const ExecutionSpace& space) override {
    const std::vector<Real> values = to_host(space, a_.values);
    Triplets entries;
    for (int i = 0; i < a_.pattern.rows; ++i)
      for (int k = offsets_[i]; k < offsets_[i + 1]; ++k) entries.add(i, columns_[k], values[k]);
    lu_.emplace(a_.pattern.rows, std::move(entries));
  }

  void solve(const ExecutionSpace& space, const Vector<Real>& b, const Vector<Real>& x) override {
    if (lu_->singular_row()) return fill(space, x, 0);
    Span<Real>(staged_).copy_from(space, b);
    space.fence();
    solution_.assign(staged_.begin(), staged_.end());
    lu_->solve(solution_);
    std::copy(solution_.begin(), solution_.end(), staged_.begin());
    Span<Real>(staged_).copy_to(space, x);
    space.fence();
  }

 private:
  Csr<Real> a_;
  std::vector<int> offsets_, columns_;
  std::vector<Real> staged_;
  std::vector<double> solution_;
  std::optional<SparseLu> lu_;
};

}  // namespace

template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_dense_solver(const Csr<Real>& a) {
  return std::make_unique<DenseSolver<Real>>(a);
}

template <class Real>
std::unique_ptr<CoarseSolver<Real>> make_sparse_solver(const ExecutionSpace& space, const Csr<Real>& a) {
  return std::make_unique<SparseSolver<Real>>(space, a);
}

template std::unique_ptr<CoarseSolver<float>> make_dense_solver(const Csr<float>&);
template std::unique_ptr<CoarseSolver<double>> make_dense_solver(const Csr<double>&);
template std::unique_ptr<CoarseSolver<float>> make_sparse_solver(const ExecutionSpace&, const Csr<float>&);
template std::unique_ptr<CoarseSolver<double>> make_sparse_solver(const ExecutionSpace&, const Csr<double>&);

}  // namespace breccia
