#include <breccia/tests/robustness/door.hpp>

namespace breccia::test {

struct Door::Handles {
  Handles(const HostMatrix& host, const Options& options) : matrix(upload(host)), solver(matrix, options) {}
  BlockMatrix<double> matrix;
  Solver<double> solver;
};

Door::Door(const HostMatrix& host, const Options& options) : handles_(std::make_unique<Handles>(host, options)) {}
Door::~Door() = default;

void Door::set_values(const Values& values) { handles_->matrix.set_values(values); }
void Door::set_wells(const std::vector<Well>& wells) { handles_->solver.set_wells(wells); }
void Door::update() { handles_->solver.update(); }

Result Door::solve(const Values& b, Values& x, bool transposed) {
  return transposed ? handles_->solver.solve_transposed(b, x) : handles_->solver.solve(b, x);
}

Values Door::precondition(const Values& r) {
  Values z(r.size());
  EXPECT_EQ(handles_->solver.precondition(r, z), std::nullopt);
  return z;
}

Values Door::values() const { return download(handles_->matrix.values()); }
Options Door::options() const { return handles_->solver.options(); }

}  // namespace breccia::test
