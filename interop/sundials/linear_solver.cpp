#include <breccia/core/vector_kernels.hpp>
#include <breccia/interop/sundials/linear_solver.hpp>
#include <breccia/solvers/batched/lu.hpp>
#include <cmath>
#include <utility>

namespace breccia::sun {

namespace {

/// The calls return SUNDIALS' codes.
class Content {
 public:
  virtual ~Content() = default;
  virtual const batched::Batch<Real>& batch() const = 0;
  virtual int setup(SUNMatrix matrix) = 0;
  virtual int solve(SUNMatrix matrix, N_Vector x, N_Vector b, Real tolerance) = 0;

  int last_flag = 0;

 protected:
  const Vector<Real>& checked_values(SUNMatrix matrix) const {
    if (shape(matrix).size != batch().shape().size) fail("the matrix has blocks of another size than the solver");
    return values(matrix);
  }
};

class Direct : public Content {
 public:
  explicit Direct(SUNMatrix matrix) : lu_(shape(matrix), space(matrix)) {}

  const batched::Batch<Real>& batch() const override { return lu_; }
  int setup(SUNMatrix matrix) override {
    lu_.factor(checked_values(matrix));
    return lu_.failures().count == 0 ? 0 : SUNLS_LUFACT_FAIL;
  }
  int solve(SUNMatrix /*matrix*/, N_Vector x, N_Vector b, Real /*tolerance*/) override {
    lu_.solve(values(b), values(x));
    return lu_.failures().count == 0 ? 0 : SUNLS_PACKAGE_FAIL_REC;
  }

 private:
  batched::Lu<Real> lu_;
};

struct SquaredResiduals {
  const Real* norms;
  double scale;
  KOKKOS_FORCEINLINE_FUNCTION Single operator()(std::int64_t i) const {
    return {{(scale * norms[i]) * (scale * norms[i])}};
  }
};

struct Iterations {
  const int* counts;
  KOKKOS_FORCEINLINE_FUNCTION Single operator()(std::int64_t i) const { return {{double(counts[i])}}; }
};

class Iterative : public Content {
 public:
  Iterative(SUNMatrix matrix, const batched::KrylovOptions& options)
      : krylov_(shape(matrix), options, space(matrix)), reducer_(space(matrix), serial_communicator()) {}

  const batched::Batch<Real>& batch() const override { return krylov_; }
  int setup(SUNMatrix matrix) override {
    checked_values(matrix);
    return 0;
  }
  int solve(SUNMatrix matrix, N_Vector x, N_Vector b, Real tolerance) override {
    const std::int64_t count = krylov_.shape().count;
    batched::KrylovOptions options = krylov_.options();
    // SUNDIALS bounds the norm over all blocks. With an equal share, each meets the integrator's own test.
    options.absolute_tolerance = tolerance / std::sqrt(double(count));
    options.tolerance = 0;
    options.zero_guess = std::exchange(zero_guess, false);
    krylov_.set_options(options);
    std::optional<Span<const Real>> scaling;
    if (weights != nullptr) scaling = values(weights);
    krylov_.solve(checked_values(matrix), values(b), values(x), scaling);
    last_x = x;

    // In units of the tolerance, so that no square that matters vanishes or overflows.
    const SquaredResiduals squares{krylov_.residual_norms().data(), scale_to_unit(tolerance)};
    const double sum = reducer_.run<Combine::sum, 1>("breccia::sun::residual_norm", count, squares)[0];
    residual_norm = Real(std::sqrt(sum) / squares.scale);
    return residual_norm <= tolerance ? 0 : SUNLS_CONV_FAIL;
  }
  int iterations() const {
    const Iterations counts{krylov_.iterations().data()};
    return int(reducer_.run<Combine::max, 1>("breccia::sun::iterations", krylov_.shape().count, counts)[0]);
  }

  N_Vector weights = nullptr, last_x = nullptr;
  bool zero_guess = false;
  Real residual_norm = 0;

 private:
  batched::Krylov<Real> krylov_;
  Reducer reducer_;
};

template <class Kind = Content>
Kind& content(SUNLinearSolver solver) {
  return static_cast<Kind&>(*static_cast<Content*>(solver->content));
}

int destroy(SUNLinearSolver solver) {
  delete static_cast<Content*>(solver->content);
  SUNLinSolFreeEmpty(solver);
  return 0;
}

Owned<SUNLinearSolver> make(std::unique_ptr<Content> own, SUNContext context) {
  Owned<SUNLinearSolver> solver(SUNLinSolNewEmpty(context), [](SUNLinearSolver s) { destroy(s); });
  solver.get()->content = own.release();
  auto& ops = *solver.get()->ops;
  ops.getid = [](SUNLinearSolver) { return SUNLINEARSOLVER_CUSTOM; };
  ops.free = destroy;
  ops.setup = [](SUNLinearSolver s, SUNMatrix a) {
    return content(s).last_flag = code_of([&] { return content(s).setup(a); });
  };
  ops.solve = [](SUNLinearSolver s, SUNMatrix a, N_Vector x, N_Vector b, Real tolerance) {
    return content(s).last_flag = code_of([&] { return content(s).solve(a, x, b, tolerance); });
  };
  ops.lastflag = [](SUNLinearSolver s) { return sunindextype(content(s).last_flag); };
  return solver;
}

}  // namespace

Owned<SUNLinearSolver> make_lu(SUNMatrix matrix) {
  auto own = std::make_unique<Direct>(matrix);
  Owned<SUNLinearSolver> solver = make(std::move(own), matrix->sunctx);
  solver.get()->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  return solver;
}

Owned<SUNLinearSolver> make_krylov(SUNMatrix matrix, const batched::KrylovOptions& options) {
  auto own = std::make_unique<Iterative>(matrix, options);
  Owned<SUNLinearSolver> solver = make(std::move(own), matrix->sunctx);
  auto& ops = *solver.get()->ops;
  ops.gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_MATRIX_ITERATIVE; };
  // The second vector scales the unknowns, which the diagonal preconditioner would undo.
  ops.setscalingvectors = [](SUNLinearSolver s, N_Vector rows, N_Vector /*columns*/) {
    content<Iterative>(s).weights = rows;
    return 0;
  };
  ops.setzeroguess = [](SUNLinearSolver s, sunbooleantype zero) {
    content<Iterative>(s).zero_guess = zero != SUNFALSE;
    return 0;
  };
  ops.numiters = [](SUNLinearSolver s) { return content<Iterative>(s).iterations(); };
  // After a solve of no iterations, IDA takes this vector for the answer.
  ops.resid = [](SUNLinearSolver s) { return content<Iterative>(s).last_x; };
  ops.resnorm = [](SUNLinearSolver s) { return content<Iterative>(s).residual_norm; };
  return solver;
}

const batched::Batch<Real>& batch(SUNLinearSolver solver) {
  if (solver == nullptr || solver->ops->free != destroy) fail("a SUNLinearSolver is not one of breccia's");
  return content(solver).batch();
}

}  // namespace breccia::sun
