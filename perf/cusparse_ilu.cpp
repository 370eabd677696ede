#include <breccia/core/dispatch.hpp>
#include <breccia/core/small_block.hpp>
#include <breccia/perf/cusparse.hpp>
#include <breccia/perf/cusparse_ilu.hpp>
#include <breccia/solvers/krylov.hpp>

namespace breccia::perf {

namespace {

template <int B>
struct InvertDiagonal {
  const double* values;
  const int* diagonal_entries;
  double* inverses;
  KOKKOS_FUNCTION void operator()(int i) const {
    Block<double, B> inverse;
    invert(read_block<double, B>(values, diagonal_entries[i]), inverse);
    BRECCIA_UNROLL
    for (int e = 0; e < B * B; ++e) inverses[std::int64_t(i) * B * B + e] = inverse(e / B, e % B);
  }
};

// Multiplies each of a list of row-major B x Width blocks by the inverse of its row, a scalar a thread.
template <int B, int Width>
struct ScaleBlocks {
  const double* inverses;
  const int* rows;  // null if block k is in row k
  const double* input;
  double* output;
  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    const std::int64_t k = e / (B * Width), row = rows == nullptr ? k : rows[k];
    double sum = 0;
    BRECCIA_UNROLL
    for (int j = 0; j < B; ++j)
      sum += inverses[(row * B + e / Width % B) * B + j] * input[(k * B + j) * Width + e % Width];
    output[e] = sum;
  }
};

// cuSPARSE does not pivot inside a block, and real blocks have zeros on their diagonals. So it is
// given D^-1 A, which leaves block ILU0 unchanged, in place of the copy of A that it needs anyway.
class CusparseIlu final : public Preconditioner<double> {
 public:
  explicit CusparseIlu(const BlockMatrix<double>& matrix)
      : matrix_(matrix),
        context_(cusparse_on(matrix.space())),
        rows_(entry_rows(matrix.space(), matrix.pattern())),
        inverses_(allocate<double>("perf::inverses", matrix.size() * matrix.block_size())),
        factors_(filled(matrix.space(), "perf::factors", matrix.values().size(), 0.0)),
        scaled_(allocate<double>("perf::scaled", matrix.size())),
        halfway_(allocate<double>("perf::halfway", matrix.size())) {
    int bytes = 0;
    call_ilu(cusparseDbsrilu02_bufferSize, &bytes);
    workspace_ = allocate<char>("perf::ilu_workspace", bytes);
    call_ilu(cusparseDbsrilu02_analysis, policy, workspace_.data());
    analyse(lower_, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT);
    analyse(upper_, CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT);
  }

  /// Does not wait to ask for zero pivots; they show as a failed solve.
  Setup update(Reuse /*reuse*/) override {
    with_block_size(matrix_.block_size(), [&](auto size) {
      constexpr int b = decltype(size)::value;
      const double* const values = matrix_.values().data();
      for_each("perf::invert_diagonal", matrix_.space(), matrix_.block_rows(),
               InvertDiagonal<b>{values, matrix_.diagonal_entries().data(), inverses_.data()});
      for_each("perf::scale_matrix", matrix_.space(), std::int64_t(factors_.size()),
               ScaleBlocks<b, b>{inverses_.data(), rows_.data(), values, factors_.data()});
    });
    call_ilu(cusparseDbsrilu02, policy, workspace_.data());
    return {};
  }

  void apply(const Vector<const double>& r, const Vector<double>& z) override {
    with_block_size(matrix_.block_size(), [&](auto size) {
      for_each("perf::scale_residual", matrix_.space(), matrix_.size(),
               ScaleBlocks<decltype(size)::value, 1>{inverses_.data(), nullptr, r.data(), scaled_.data()});
    });
    substitute(lower_, scaled_, halfway_);
    substitute(upper_, halfway_, z);
  }

 private:
  static constexpr cusparseDirection_t layout = CUSPARSE_DIRECTION_ROW;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr cusparseSolvePolicy_t policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;

  struct Triangle {
    Owned<cusparseMatDescr_t> shape = own(cusparseCreateMatDescr, cusparseDestroyMatDescr);
    Owned<bsrsv2Info_t> analysis = own(cusparseCreateBsrsv2Info, cusparseDestroyBsrsv2Info);
    Vector<char> workspace;
  };

  template <class Function, class... Rest>
  void call_ilu(Function function, Rest... rest) const {
    const Pattern& pattern = matrix_.pattern();
    check(function(context_.get(), layout, pattern.rows, pattern.entries(), general_.get(), factors_.data(),
                   pattern.offsets.data(), pattern.columns.data(), matrix_.block_size(), analysis_.get(), rest...));
  }

  void analyse(Triangle& triangle, cusparseFillMode_t half, cusparseDiagType_t diagonal) const {
    check(cusparseSetMatFillMode(triangle.shape.get(), half));
    check(cusparseSetMatDiagType(triangle.shape.get(), diagonal));
    const Pattern& pattern = matrix_.pattern();
    const auto call = [&](auto function, auto... rest) {
      check(function(context_.get(), layout, plain, pattern.rows, pattern.entries(), triangle.shape.get(),
                     factors_.data(), pattern.offsets.data(), pattern.columns.data(), matrix_.block_size(),
                     triangle.analysis.get(), rest...));
    };
    int bytes = 0;
    call(cusparseDbsrsv2_bufferSize, &bytes);
    triangle.workspace = allocate<char>("perf::triangle_workspace", bytes);
    call(cusparseDbsrsv2_analysis, policy, triangle.workspace.data());
  }

  void substitute(const Triangle& triangle, const Vector<double>& input, const Vector<double>& output) const {
    const Pattern& pattern = matrix_.pattern();
    const double one = 1;
    check(cusparseDbsrsv2_solve(context_.get(), layout, plain, pattern.rows, pattern.entries(), &one,
                                triangle.shape.get(), factors_.data(), pattern.offsets.data(), pattern.columns.data(),
                                matrix_.block_size(), triangle.analysis.get(), input.data(), output.data(), policy,
                                triangle.workspace.data()));
  }

  BlockMatrix<double> matrix_;
  Owned<cusparseHandle_t> context_;
  Owned<cusparseMatDescr_t> general_ = own(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  Owned<bsrilu02Info_t> analysis_ = own(cusparseCreateBsrilu02Info, cusparseDestroyBsrilu02Info);
  Triangle lower_;
  Triangle upper_;
  Vector<char> workspace_;
  Indices rows_;
  Vector<double> inverses_;
  Vector<double> factors_;
  Vector<double> scaled_;
  Vector<double> halfway_;
};

class Cusparse final : public Contender {
 public:
  Cusparse(const BlockMatrix<double>& matrix, const Options& options)
      : matrix_(matrix), options_(options), ilu_(matrix), bicgstab_(make_bicgstab(matrix_)) {}

  void load(const Vector<double>& /*rhs*/) override { fill(matrix_.space(), bicgstab_->solution(), 0); }
  void update() override {
    ilu_.update(Reuse::nothing);
    ++updates_;
  }
  int solve(const Vector<double>& rhs, const Vector<double>& /*x*/) override {
    return bicgstab_->solve(ilu_, rhs, {options_.tolerance.value(), 0, options_.max_iterations, {}}).iterations;
  }
  void unload(const Vector<double>& x) override { Span<double>(x).copy_from(matrix_.space(), bicgstab_->solution()); }
  int rebuilds() const override { return updates_; }

 private:
  BlockMatrix<double> matrix_;
  Options options_;
  CusparseIlu ilu_;
  std::unique_ptr<Krylov<double>> bicgstab_;
  int updates_ = 0;
};

}  // namespace

std::unique_ptr<Contender> make_cusparse_ilu(const BlockMatrix<double>& matrix, const Options& options) {
  return std::make_unique<Cusparse>(matrix, options);
}

}  // namespace breccia::perf
