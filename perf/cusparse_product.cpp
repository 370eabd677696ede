#include <breccia/perf/cusparse.hpp>
#include <breccia/perf/cusparse_product.hpp>

namespace breccia::perf {

namespace {

constexpr double one = 1, zero = 0;
constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

std::function<void()> scalar_product(const BlockMatrix<double>& matrix, const Vector<double>& x,
                                     const Vector<double>& y) {
  const Pattern& pattern = matrix.pattern();
  const auto context = cusparse_on(matrix.space());
  const auto a = own(cusparseCreateCsr, cusparseDestroySpMat, pattern.rows, pattern.rows, pattern.entries(),
                     pattern.offsets.data(), pattern.columns.data(), matrix.values().data(), CUSPARSE_INDEX_32I,
                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  const auto input = own(cusparseCreateDnVec, cusparseDestroyDnVec, pattern.rows, x.data(), CUDA_R_64F);
  const auto output = own(cusparseCreateDnVec, cusparseDestroyDnVec, pattern.rows, y.data(), CUDA_R_64F);
  const auto call = [=](auto function, auto last) {
    check(function(context.get(), plain, &one, a.get(), input.get(), &zero, output.get(), CUDA_R_64F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  };

  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const Vector<char> workspace = allocate<char>("perf::cusparse_workspace", bytes);
  call(cusparseSpMV_preprocess, workspace.data());
  return [=] { call(cusparseSpMV, workspace.data()); };
}

}  // namespace

std::function<void()> cusparse_product(const BlockMatrix<double>& matrix, const Vector<double>& x,
                                       const Vector<double>& y) {
  if (matrix.block_size() == 1) return scalar_product(matrix, x, y);
  const auto context = cusparse_on(matrix.space());
  const auto general = own(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  return [&matrix, &x, &y, context, general] {
    const Pattern& pattern = matrix.pattern();
    check(cusparseDbsrmv(context.get(), CUSPARSE_DIRECTION_ROW, plain, pattern.rows, pattern.rows, pattern.entries(),
                         &one, general.get(), matrix.values().data(), pattern.offsets.data(), pattern.columns.data(),
                         matrix.block_size(), x.data(), &zero, y.data()));
  };
}

}  // namespace breccia::perf
