#include <array>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/krylov.hpp>
#include <cmath>
#include <utility>

namespace breccia {

namespace {

// The residual need not fall steadily, but this many iterations without a new low end a cycle.
constexpr int most_fruitless = 300;

/// Van der Vorst's method. A vanishing denominator ends the cycle, and the next one starts from the
/// best iterate with a new shadow residual.
template <class Scalar>
class Bicgstab final : public Krylov<Scalar> {
 public:
  explicit Bicgstab(const Operator<Scalar>& a)
      : Krylov<Scalar>(a),
        shadow_(this->new_vector("shadow")),
        p_(this->new_vector("p")),
        v_(this->new_vector("v")),
        t_(this->new_vector("t")),
        y_(this->new_vector("y")),
        z_(this->new_vector("z")),
        trial_(this->new_vector("trial")) {}

 private:
  int cycle(Preconditioner<Scalar>& m, const typename Krylov<Scalar>::Goal& goal) override {
    const VectorKernels<Scalar>& kernels = this->kernels_;
    Scalar* const r = this->r_.data();
    const Scalar* x = this->x_.data();
    double best = goal.norm;
    int best_iteration = 0;

    kernels.combine(this->next_.data(), {{1, x}});
    kernels.combine(shadow_.data(), {{1, r}});
    kernels.combine(p_.data(), {{1, r}});
    double rho = goal.norm * goal.norm;
    for (int iteration = 1;; ++iteration) {
      m.apply(p_, y_);
      this->a_.apply(y_, v_);
      const double alpha = rho / kernels.dot(shadow_.data(), v_.data());
      if (!std::isfinite(alpha)) return iteration;

      double norm = kernels.combine_norm(r, {{1, r}, {-alpha, v_.data()}});
      double omega = 0;
      if (norm > goal.target) {
        m.apply(this->r_, z_);
        this->a_.apply(z_, t_);
        std::array<double, 2> products{};
        kernels.dots(t_.data(), std::array<const Scalar*, 2>{r, t_.data()}.data(), 2, products.data());
        omega = products[0] / products[1];
      }
      const bool whole_step = omega != 0 && std::isfinite(omega);
      if (whole_step) norm = kernels.combine_norm(r, {{1, r}, {-omega, t_.data()}});

      const typename Krylov<Scalar>::Term step[]{
          {1, x}, {goal.unit * alpha, y_.data()}, {goal.unit * omega, z_.data()}};
      kernels.combine(trial_.data(), step, whole_step ? 3 : 2);
      x = trial_.data();
      if (norm < best) {
        std::swap(trial_, this->next_);
        best = norm;
        best_iteration = iteration;
      }
      if (!whole_step || !(norm > goal.target) || iteration == goal.max_iterations ||
          iteration - best_iteration == most_fruitless)
        return iteration;

      const double next_rho = kernels.dot(shadow_.data(), r);
      if (std::abs(next_rho) <= epsilon<Scalar> * goal.norm * norm && best < goal.norm / 2) return iteration;
      const double beta = (next_rho / rho) * (alpha / omega);
      kernels.combine(p_.data(), {{beta, p_.data()}, {1, r}, {-beta * omega, v_.data()}});
      rho = next_rho;
    }
  }

  Vector<Scalar> shadow_, p_, v_, t_, y_, z_;
  Vector<Scalar> trial_;  // the iterate, while it is not the best
};

}  // namespace

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>& a) {
  return std::make_unique<Bicgstab<Scalar>>(a);
}

#define BRECCIA_INSTANTIATE(Scalar) template std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
