#include <array>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/krylov.hpp>
#include <cmath>

namespace breccia {

namespace {

/// Van der Vorst's method. A vanishing denominator ends the cycle, and the next one starts with a
/// new shadow residual.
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
        z_(this->new_vector("z")) {}

 private:
  int cycle(Preconditioner<Scalar>& m, const typename Krylov<Scalar>::Goal& goal) override {
    const VectorKernels<Scalar>& kernels = this->kernels_;
    Scalar* const r = this->r_.data();
    Scalar* const next = this->next_.data();
    const Scalar* x = this->x_.data();

    kernels.combine(shadow_.data(), {{1, r}});
    kernels.combine(p_.data(), {{1, r}});
    double rho = goal.norm * goal.norm;
    for (int iteration = 1;; ++iteration, x = next) {
      m.apply(p_, y_);
      this->a_.apply(y_, v_);
      const double alpha = rho / kernels.dot(shadow_.data(), v_.data());
      if (!std::isfinite(alpha)) {
        kernels.combine(next, {{1, x}});
        return iteration;
      }

      double omega = 0;
      if (kernels.combine_norm(r, {{1, r}, {-alpha, v_.data()}}) > goal.target) {
        m.apply(this->r_, z_);
        this->a_.apply(z_, t_);
        std::array<double, 2> products{};
        kernels.dots(t_.data(), std::array<const Scalar*, 2>{r, t_.data()}.data(), 2, products.data());
        omega = products[0] / products[1];
      }
      if (omega == 0 || !std::isfinite(omega)) {
        kernels.combine(next, {{1, x}, {goal.unit * alpha, y_.data()}});
        return iteration;
      }

      kernels.combine(next, {{1, x}, {goal.unit * alpha, y_.data()}, {goal.unit * omega, z_.data()}});
      const double norm = kernels.combine_norm(r, {{1, r}, {-omega, t_.data()}});
      if (!(norm > goal.target) || iteration == goal.max_iterations) return iteration;

      const double next_rho = kernels.dot(shadow_.data(), r);
      if (std::abs(next_rho) <= epsilon<double> * goal.norm * norm && norm < goal.norm) return iteration;
      const double beta = (next_rho / rho) * (alpha / omega);
      kernels.combine(p_.data(), {{beta, p_.data()}, {1, r}, {-beta * omega, v_.data()}});
      rho = next_rho;
    }
  }

  Vector<Scalar> shadow_, p_, v_, t_, y_, z_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>& a) {
  return std::make_unique<Bicgstab<Scalar>>(a);
}

#define BRECCIA_INSTANTIATE(Scalar) template std::unique_ptr<Krylov<Scalar>> make_bicgstab(const Operator<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
