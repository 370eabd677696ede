#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/krylov.hpp>
#include <cmath>
#include <vector>

namespace breccia {

namespace {

// With a strong preconditioner a restart loses little, and a short basis saves memory and
// orthogonalisation. A cycle that may end early does so from this length on, once it has cut the
// residual to the first share, or to the second in a solve that has already proved hard.
constexpr int short_cycle = 6;
constexpr double usual_reduction = 0.7;
constexpr double hard_reduction = 0.01;
constexpr int hard_iterations = 36;

/// Minimises || norm e_1 - H y || for a Hessenberg matrix that grows by columns, by Givens rotations.
class LeastSquares {
 public:
  explicit LeastSquares(int capacity)
      : capacity_(capacity),
        r_(std::size_t(capacity) * capacity),
        cosines_(capacity),
        sines_(capacity),
        g_(capacity + 1) {}

  void start(double norm) {
    columns_ = 0;
    g_[0] = norm;
  }
  int columns() const { return columns_; }
  double residual() const { return std::abs(g_[columns_]); }

  /// Appends the column `h`, of columns() + 2 entries, unless it is dependent or not finite.
  bool append(std::vector<double>& h) {
    const int j = columns_;
    for (int i = 0; i < j; ++i) {
      const double upper = cosines_[i] * h[i] + sines_[i] * h[i + 1];
      h[i + 1] = cosines_[i] * h[i + 1] - sines_[i] * h[i];
      r(i, j) = upper;
    }
    r(j, j) = std::hypot(h[j], h[j + 1]);
    if (r(j, j) == 0 || !std::isfinite(r(j, j))) return false;
    cosines_[j] = h[j] / r(j, j);
    sines_[j] = h[j + 1] / r(j, j);
    g_[j + 1] = -sines_[j] * g_[j];
    g_[j] *= cosines_[j];
    ++columns_;
    return true;
  }

  /// The minimiser, in the first columns() entries. Ends the cycle.
  const std::vector<double>& solve() {
    for (int j = columns_ - 1; j >= 0; --j) {
      g_[j] /= r(j, j);
      for (int i = 0; i < j; ++i) g_[i] -= r(i, j) * g_[j];
    }
    return g_;
  }

 private:
  double& r(int i, int j) { return r_[std::size_t(j) * capacity_ + i]; }

  int capacity_;
  int columns_ = 0;
  std::vector<double> r_, cosines_, sines_, g_;
};

/// Saad's flexible GMRES, with classical Gram-Schmidt. The basis is stored unnormalised beside its
/// norms, which saves a pass over each vector.
template <class Scalar>
class Gmres final : public Krylov<Scalar> {
 public:
  Gmres(const Operator<Scalar>& a, int restart, bool early)
      : Krylov<Scalar>(a),
        restart_(restart),
        early_(early),
        least_squares_(restart),
        basis_{this->r_, this->next_},
        directions_{this->new_vector("gmres_direction")},
        basis_data_(restart + 1),
        norms_(restart + 1),
        h_(restart + 1),
        products_(restart + 1),
        terms_(restart + 1) {
    reserve(std::min(restart, short_cycle));
  }

 private:
  void reserve(int iterations) {
    while (int(directions_.size()) < iterations) {
      const Vector<Scalar> direction = this->new_vector("gmres_direction");
      basis_.push_back(this->new_vector("gmres_basis"));
      directions_.push_back(direction);
    }
  }

  /// Makes basis vector j + 1 orthogonal to those before it, and fills h_ with its coordinates,
  /// relative to the norm of vector j.
  void orthogonalise(int j) {
    Scalar* const w = basis_[j + 1].data();
    for (int i = 0; i <= j + 1; ++i) basis_data_[i] = basis_[i].data();
    std::fill_n(h_.begin(), j + 2, 0.0);
    double unit = 1 / norms_[j];
    for (int pass = 0; pass < 2; ++pass) {
      this->kernels_.dots(w, basis_data_.data(), j + 2, products_.data());
      const double before = std::sqrt(products_[j + 1]);
      norms_[j + 1] = 0;
      if (before == 0) break;
      terms_[0] = {1 / before, w};
      for (int i = 0; i <= j; ++i) {
        h_[i] += unit * products_[i] / norms_[i];
        terms_[i + 1] = {-products_[i] / (norms_[i] * norms_[i] * before), basis_data_[i]};
      }
      norms_[j + 1] = this->kernels_.combine_norm(w, terms_.data(), j + 2);
      unit *= before;
      // Only after heavy cancellation does the rounding of one pass matter.
      if (!(norms_[j + 1] < 30 * std::sqrt(epsilon<Scalar>))) break;
    }
    h_[j + 1] = unit * norms_[j + 1];
  }

  void cycle(Preconditioner<Scalar>& m, const typename Krylov<Scalar>::Goal& goal) override {
    // The basis loses orthogonality in step with the residual, which bounds what one cycle can gain.
    const double target = std::max(goal.target, 0.1 * std::sqrt(double(epsilon<Scalar>)) * goal.norm);
    const double enough = (goal.iterations_done < hard_iterations ? usual_reduction : hard_reduction) * goal.norm;
    basis_[1] = this->next_;  // which is not needed until the basis is spent
    least_squares_.start(goal.norm);
    norms_[0] = goal.norm;
    for (int j = 0; j < restart_; ++j) {
      reserve(j + 1);
      m.apply(basis_[j], directions_[j]);
      this->a_.apply(directions_[j], basis_[j + 1]);
      orthogonalise(j);
      const bool independent = least_squares_.append(h_);
      const double norm = least_squares_.residual();
      if (!goal.count(norm) || !independent || norm <= target) break;
      if (early_ && j + 1 >= short_cycle && norm <= enough) break;
    }

    const int columns = least_squares_.columns();
    const std::vector<double>& y = least_squares_.solve();
    terms_[0] = {1, this->x_.data()};
    for (int j = 0; j < columns; ++j) terms_[j + 1] = {goal.unit * y[j] / norms_[j], directions_[j].data()};
    this->kernels_.combine(this->next_.data(), terms_.data(), columns + 1);
  }

  int restart_;
  bool early_;
  LeastSquares least_squares_;
  std::vector<Vector<Scalar>> basis_;
  std::vector<Vector<Scalar>> directions_;  // the preconditioned basis
  std::vector<const Scalar*> basis_data_;
  std::vector<double> norms_, h_, products_;
  std::vector<typename Krylov<Scalar>::Term> terms_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_gmres(const Operator<Scalar>& a, int restart, bool early) {
  return std::make_unique<Gmres<Scalar>>(a, restart, early);
}

#define BRECCIA_INSTANTIATE(Scalar) \
  template std::unique_ptr<Krylov<Scalar>> make_gmres(const Operator<Scalar>&, int, bool);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
