// BiCGStab and CG, which keep a fixed number of vectors.
#include <array>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/krylov.hpp>
#include <cmath>
#include <utility>

namespace breccia {

namespace {

// The residual need not fall steadily, but this many iterations without a new low end a cycle.
constexpr int most_fruitless = 300;

/// Keeps the best iterate of a cycle in next_, without copying.
template <class Scalar>
class ShortRecurrence : public Krylov<Scalar> {
 protected:
  using Goal = typename Krylov<Scalar>::Goal;
  using Term = typename Krylov<Scalar>::Term;

  explicit ShortRecurrence(const Operator<Scalar>& a) : Krylov<Scalar>(a), trial_(this->new_vector("trial")) {}

  void start(const Goal& goal) {
    iterate_ = this->x_.data();
    best_ = goal.norm;
    fruitless_ = 0;
    this->kernels_.combine(this->next_.data(), {{1, iterate_}});
  }

  /// Adds the steps to the iterate, which leaves a residual of `norm`. Says whether to go on.
  bool advance(const Goal& goal, double norm, Term first, Term second = {0, nullptr}) {
    const Term terms[]{
        {1, iterate_}, {goal.unit * first.coefficient, first.vector}, {goal.unit * second.coefficient, second.vector}};
    this->kernels_.combine(trial_.data(), terms, second.coefficient != 0 ? 3 : 2);
    iterate_ = trial_.data();
    ++fruitless_;
    if (norm < best_) {
      std::swap(trial_, this->next_);
      best_ = norm;
      fruitless_ = 0;
    }
    return goal.count(norm) && norm > goal.target && fruitless_ < most_fruitless;
  }

  /// Counts an iteration that found no step to take.
  void give_up(const Goal& goal) const { goal.count(best_); }
  double best() const { return best_; }

 private:
  Vector<Scalar> trial_;  // the iterate, while it is not the best
  const Scalar* iterate_ = nullptr;
  double best_ = 0;
  int fruitless_ = 0;
};

/// Van der Vorst's method. A vanishing denominator ends the cycle, and the next one starts from the
/// best iterate with a new shadow residual.
template <class Scalar>
class Bicgstab final : public ShortRecurrence<Scalar> {
 public:
  explicit Bicgstab(const Operator<Scalar>& a)
      : ShortRecurrence<Scalar>(a),
        shadow_(this->new_vector("shadow")),
        p_(this->new_vector("p")),
        v_(this->new_vector("v")),
        t_(this->new_vector("t")),
        y_(this->new_vector("y")),
        z_(this->new_vector("z")) {}

 private:
  void cycle(Preconditioner<Scalar>& m, const typename Krylov<Scalar>::Goal& goal) override {
    const VectorKernels<Scalar>& kernels = this->kernels_;
    Scalar* const r = this->r_.data();
    this->start(goal);
    kernels.combine(shadow_.data(), {{1, r}});
    kernels.combine(p_.data(), {{1, r}});
    for (double rho = goal.norm * goal.norm;;) {
      m.apply(p_, y_);
      this->a_.apply(y_, v_);
      const double alpha = rho / kernels.dot(shadow_.data(), v_.data());
      if (!std::isfinite(alpha)) return this->give_up(goal);

      double norm = kernels.combine_norm(r, {{1, r}, {-alpha, v_.data()}});
      double omega = 0;
      if (norm > goal.target) {
        m.apply(this->r_, z_);
        this->a_.apply(z_, t_);
        std::array<double, 2> products{};
        kernels.dots(t_.data(), std::array<const Scalar*, 2>{r, t_.data()}.data(), 2, products.data());
        if (std::isfinite(products[0] / products[1])) omega = products[0] / products[1];
      }
      if (omega != 0) norm = kernels.combine_norm(r, {{1, r}, {-omega, t_.data()}});
      if (!this->advance(goal, norm, {alpha, y_.data()}, {omega, z_.data()}) || omega == 0) return;

      const double next_rho = kernels.dot(shadow_.data(), r);
      if (std::abs(next_rho) <= epsilon<Scalar> * goal.norm * norm && this->best() < goal.norm / 2) return;
      const double beta = (next_rho / rho) * (alpha / omega);
      kernels.combine(p_.data(), {{beta, p_.data()}, {1, r}, {-beta * omega, v_.data()}});
      rho = next_rho;
    }
  }

  Vector<Scalar> shadow_, p_, v_, t_, y_, z_;
};

/// Each direction is made conjugate to the last explicitly, which tolerates a preconditioner that is
/// rounded to float, and so not quite symmetric.
template <class Scalar>
class Cg final : public ShortRecurrence<Scalar> {
 public:
  explicit Cg(const Operator<Scalar>& a)
      : ShortRecurrence<Scalar>(a), p_(this->new_vector("p")), q_(this->new_vector("q")), z_(this->new_vector("z")) {}

 private:
  void cycle(Preconditioner<Scalar>& m, const typename Krylov<Scalar>::Goal& goal) override {
    const VectorKernels<Scalar>& kernels = this->kernels_;
    Scalar* const r = this->r_.data();
    this->start(goal);
    m.apply(this->r_, p_);
    while (true) {
      this->a_.apply(p_, q_);
      std::array<double, 2> products{};
      kernels.dots(p_.data(), std::array<const Scalar*, 2>{r, q_.data()}.data(), 2, products.data());
      const double curvature = products[1], alpha = products[0] / curvature;
      if (!std::isfinite(alpha)) return this->give_up(goal);
      if (!this->advance(goal, kernels.combine_norm(r, {{1, r}, {-alpha, q_.data()}}), {alpha, p_.data()})) return;

      m.apply(this->r_, z_);
      const double beta = -kernels.dot(z_.data(), q_.data()) / curvature;
      kernels.combine(p_.data(), {{beta, p_.data()}, {1, z_.data()}});
    }
  }

  Vector<Scalar> p_, q_, z_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>& a) {
  return std::make_unique<Bicgstab<Scalar>>(a);
}

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_cg(const Operator<Scalar>& a) {
  return std::make_unique<Cg<Scalar>>(a);
}

#define BRECCIA_INSTANTIATE(Scalar)                                                \
  template std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>&); \
  template std::unique_ptr<Krylov<Scalar>> make_cg(const Operator<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
