#include <Teuchos_BLAS.hpp>
#include <Teuchos_LAPACK.hpp>
#include <Tpetra_Core.hpp>
#include <algorithm>
#include <breccia/perf/trilinos/tpetra_system.hpp>
#include <utility>

namespace breccia::perf {

template <class Visit>
void TpetraMatrix::for_each_entry(const Visit& visit) const {
  const int n = ids_per_block_;
  for (int row = 0; row < (int(offsets_.size()) - 1) * n; ++row)
    for (int k = offsets_[row / n]; k < offsets_[row / n + 1]; ++k)
      for (int c = 0; c < n; ++c)
        visit(row, columns_[k] * n + c, std::size_t(k) * block_size_ * block_size_ + row % n * n + c);
}

TpetraMatrix::TpetraMatrix(int block_size, std::vector<int> offsets, std::vector<int> columns, bool blocks)
    : block_size_(block_size),
      ids_per_block_(blocks ? 1 : block_size),
      offsets_(std::move(offsets)),
      columns_(std::move(columns)) {
  std::vector<std::size_t> lengths((offsets_.size() - 1) * ids_per_block_);
  for_each_entry([&](int row, int /*column*/, std::size_t /*value*/) { ++lengths[row]; });
  const auto map = Teuchos::rcp(new trilinos::Map(lengths.size(), 0, Tpetra::getDefaultComm()));
  const auto graph =
      Teuchos::rcp(new trilinos::CrsGraph(map, map, Teuchos::arrayViewFromVector(std::as_const(lengths))));
  for_each_entry([&](int row, int column, std::size_t /*value*/) { graph->insertLocalIndices(row, 1, &column); });
  graph->fillComplete();
  if (blocks) {
    matrix_ = Teuchos::rcp(new trilinos::BlockCrsMatrix(*graph, block_size));
  } else {
    matrix_ = Teuchos::rcp(new trilinos::CrsMatrix(graph));
  }
}

void TpetraMatrix::set_values(const std::vector<double>& values) const {
  if (auto* const blocks = dynamic_cast<trilinos::BlockCrsMatrix*>(matrix_.get()))
    return for_each_entry(
        [&](int row, int column, std::size_t value) { blocks->replaceLocalValues(row, &column, &values[value], 1); });
  auto& points = dynamic_cast<trilinos::CrsMatrix&>(*matrix_);
  points.resumeFill();
  for_each_entry(
      [&](int row, int column, std::size_t value) { points.replaceLocalValues(row, 1, &values[value], &column); });
  points.fillComplete();
}

std::vector<double> scale_rows(int block_size, const std::vector<int>& offsets, const std::vector<int>& columns,
                               std::vector<double>& values) {
  const int n = block_size;
  const std::size_t area = n * n, rows = offsets.size() - 1;
  std::vector<double> inverses(rows * area), work(area);
  std::vector<int> pivots(n);
  const Teuchos::LAPACK<int, double> lapack;
  const Teuchos::BLAS<int, double> blas;
  for (std::size_t i = 0; i < rows; ++i) {
    double* const inverse = &inverses[i * area];
    const auto diagonal = std::find(columns.begin() + offsets[i], columns.begin() + offsets[i + 1], int(i));
    std::copy_n(&values[(diagonal - columns.begin()) * area], area, inverse);
    int fault = 0;
    lapack.GETRF(n, n, inverse, n, pivots.data(), &fault);
    if (fault != 0) fail("the diagonal block of row ", i, " is singular");
    lapack.GETRI(n, inverse, n, pivots.data(), work.data(), n, &fault);
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      // BLAS sees the transposes of row-major blocks, so the factors swap.
      std::copy_n(&values[k * area], area, work.data());
      blas.GEMM(Teuchos::NO_TRANS, Teuchos::NO_TRANS, n, n, n, 1.0, work.data(), n, inverse, n, 0.0, &values[k * area],
                n);
    }
  }
  return inverses;
}

}  // namespace breccia::perf
