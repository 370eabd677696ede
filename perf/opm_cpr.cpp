#include <breccia/core/dispatch.hpp>
#include <breccia/perf/opm_cpr.hpp>
#include <dune/istl/bcrsmatrix.hh>
#include <dune/istl/bvector.hh>
#include <dune/istl/operators.hh>
#include <opm/simulators/linalg/FlexibleSolver.hpp>
#include <opm/simulators/linalg/PropertyTree.hpp>
#include <opm/simulators/linalg/matrixblock.hh>
#include <optional>

namespace breccia::perf {

namespace {

// The settings that `flow --linear-solver=cpr` reports, but for the variant.
Opm::PropertyTree settings(const OpmCpr::Setup& setup) {
  using namespace std::string_literals;
  Opm::PropertyTree tree;
  tree.put("solver", "bicgstab"s);
  tree.put("tol", setup.tolerance);
  tree.put("maxiter", setup.max_iterations);
  tree.put("preconditioner.type", "cpr"s);
  tree.put("preconditioner.finesmoother.type", "ParOverILU0"s);
  tree.put("preconditioner.finesmoother.relaxation", 1.0);

  const std::string cycle = "preconditioner.coarsesolver.", amg = cycle + "preconditioner.";
  tree.put(cycle + "solver", "loopsolver"s);
  tree.put(cycle + "maxiter", 1);
  tree.put(cycle + "tol", 0.1);
  tree.put(amg + "type", "amg"s);
  tree.put(amg + "smoother", "ILU0"s);
  for (const auto& [key, value] : {std::pair("alpha", 1.0 / 3),
                                   {"beta", 1e-5},
                                   {"relaxation", 1.0},
                                   {"prolongationdamping", setup.variant.correction_factor}})
    tree.put(amg + key, value);
  for (const auto& [key, value] : {std::pair("iterations", 1),
                                   {"pre_smooth", 1},
                                   {"post_smooth", 1},
                                   {"coarsenTarget", 1200},
                                   {"maxlevel", 15},
                                   {"skip_isolated", 0},
                                   {"accumulate", 1},
                                   {"maxdistance", 2},
                                   {"maxconnectivity", 15},
                                   {"minaggsize", 4},
                                   {"maxaggsize", 6}})
    tree.put(amg + key, value);
  return tree;
}

template <int B>
class SizedCpr final : public OpmCpr {
 public:
  SizedCpr(const std::vector<int>& offsets, const std::vector<int>& columns, const Setup& setup)
      : setup_(setup),
        matrix_(offsets.size() - 1, offsets.size() - 1, columns.size(), Matrix::row_wise),
        operator_(matrix_),
        rhs_(matrix_.N()),
        x_(matrix_.N()),
        pivots_(matrix_.N()) {
    for (auto row = matrix_.createbegin(); row != matrix_.createend(); ++row)
      for (int k = offsets[row.index()]; k < offsets[row.index() + 1]; ++k) row.insert(columns[k]);
  }

  void load(const std::vector<double>& values, const std::vector<double>& rhs) override {
    auto value = values.begin();
    for (auto& row : matrix_)
      for (auto& block : row)
        for (int e = 0; e < B * B; ++e) block[e / B][e % B] = *value++;
    for (std::size_t i = 0; i < rhs.size(); ++i) rhs_[i / B][i % B] = rhs[i];
    x_ = 0;
  }

  void update() override {
    if (solver_) {
      solver_->preconditioner().update();
    } else {
      solver_.emplace(
          operator_, settings(setup_), [this] { return weights(); }, setup_.pressure_index);
    }
  }

  int solve() override {
    Dune::InverseOperatorResult result;
    try {
      solver_->apply(x_, rhs_, result);
    } catch (const Dune::SolverAbort&) {
      x_ = 0;  // a breakdown, which the caller sees as a residual of 1
    }
    return result.iterations;
  }

  std::vector<double> solution() const override {
    std::vector<double> x(x_.dim());
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = x_[i / B][i % B];
    return x;
  }

 private:
  using Block = Dune::FieldMatrix<double, B, B>;
  using Matrix = Dune::BCRSMatrix<Opm::MatrixBlock<double, B, B>>;
  using Vector = Dune::BlockVector<Dune::FieldVector<double, B>>;
  using Operator = Dune::MatrixAdapter<Matrix, Vector, Vector>;

  // Solves pivot^T w = e_pressure, so that w^T pivot is zero for the other unknowns.
  Vector weights() {
    if (setup_.variant.weights == Weights::quasi_impes) {
      for (std::size_t i = 0; i < pivots_.size(); ++i) pivots_[i] = matrix_[i][i];
    } else {
      std::fill(pivots_.begin(), pivots_.end(), Block(0));
      for (const auto& row : matrix_)
        for (auto block = row.begin(); block != row.end(); ++block) pivots_[block.index()] += *block;
    }
    Dune::FieldVector<double, B> pressure(0);
    pressure[setup_.pressure_index] = 1;
    Vector weights(pivots_.size());
    for (std::size_t i = 0; i < pivots_.size(); ++i) {
      pivots_[i].transposed().solve(weights[i], pressure);
      weights[i] /= weights[i].infinity_norm();
    }
    return weights;
  }

  Setup setup_;
  Matrix matrix_;
  Operator operator_;
  Vector rhs_;
  Vector x_;
  std::vector<Block> pivots_;
  std::optional<Dune::FlexibleSolver<Operator>> solver_;
};

}  // namespace

std::unique_ptr<OpmCpr> OpmCpr::make(const std::vector<int>& offsets, const std::vector<int>& columns,
                                     const Setup& setup) {
  std::unique_ptr<OpmCpr> solver;
  const auto construct = [&](auto size) { solver = std::make_unique<SizedCpr<size>>(offsets, columns, setup); };
  if (setup.pressure_index >= setup.block_size || !with_constant<2, 3, 4>(setup.block_size, construct))
    fail("OPM is timed on blocks of 2 to 4 that hold the pressure, but the block size is ", setup.block_size,
         " and the pressure index ", setup.pressure_index);
  return solver;
}

}  // namespace breccia::perf
