#include <algorithm>
#include <breccia/core/block_matrix.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/spmv.hpp>
#include <breccia/core/stopwatch.hpp>
#include <utility>

namespace breccia {

namespace {

void check_offsets(const std::vector<int>& offsets, std::size_t entries, const Halo& halo) {
  if (offsets.size() != std::size_t(halo.owned()) + 1)
    fail("there are ", offsets.size(), " row offsets for ", halo.owned(), " block rows; there must be one more");
  if (offsets.front() != 0) fail("the first row offset is ", offsets.front(), ", but indices start at 0");
  for (int i = 0; i < halo.owned(); ++i)
    if (offsets[i + 1] < offsets[i])
      fail("block row ", halo.name(i), " starts at offset ", offsets[i], " but ends at ", offsets[i + 1]);
  if (std::size_t(offsets.back()) != entries)
    fail("the last row offset is ", offsets.back(), ", but there are ", entries, " columns");
}

/// Checks the columns, and returns each row's diagonal entry or -1.
std::vector<int> find_diagonal(const std::vector<int>& offsets, const std::vector<int>& columns, const Halo& halo) {
  std::vector<int> diagonal(halo.owned(), -1);
  std::vector<int> last_row(halo.extent(), -1);
  for (int i = 0; i < halo.owned(); ++i)
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      const int j = columns[k];
      if (j < 0 || j >= halo.extent())
        fail("block row ", halo.name(i), " has column ", j, ", outside 0 to ", halo.extent() - 1);
      if (std::exchange(last_row[j], i) == i)
        fail("block row ", halo.name(i), " has ", halo.distributed() ? "a column" : text("column ", j), " twice");
      if (j == i) diagonal[i] = k;
    }
  return diagonal;
}

template <class Scalar>
void check_vectors(const BlockMatrix<Scalar>& a, const Vector<Scalar>& x, const Vector<Scalar>& y) {
  if (std::int64_t(x.size()) < a.ghosted_size() || std::int64_t(y.size()) < a.size())
    fail("a product needs vectors of ", a.ghosted_size(), " and ", a.size(), " entries, not ", x.size(), " and ",
         y.size());
  if (a.size() > 0 && x.data() == y.data()) fail("a product cannot overwrite its input");
}

}  // namespace

template <class Scalar>
BlockMatrix<Scalar>::BlockMatrix(int block_size, const OffsetList& row_offsets, const IndexList& columns,
                                 const ExecutionSpace& space)
    : BlockMatrix(block_size, row_offsets, columns, Halo(count_rows(row_offsets)), space) {}

template <class Scalar>
BlockMatrix<Scalar>::BlockMatrix(int block_size, const OffsetList& row_offsets, const IndexList& columns, Halo halo,
                                 const ExecutionSpace& space)
    : space_(space), block_size_(block_size), halo_(std::move(halo)) {
  std::vector<int> diagonal;
  halo_.communicator()->together([&] {
    with_block_size(block_size, [](auto /*size*/) {});
    check_offsets(row_offsets.values(), columns.values().size(), halo_);
    diagonal = find_diagonal(row_offsets.values(), columns.values(), halo_);
  });
  const auto missing = std::find(diagonal.begin(), diagonal.end(), -1);
  row_without_diagonal_ = halo_.communicator()->lowest(
      missing == diagonal.end() ? std::nullopt : std::optional(halo_.global(int(missing - diagonal.begin()))));
  if (row_without_diagonal_) row_without_diagonal_ = halo_.name_of_global(*row_without_diagonal_);

  pattern_ = {halo_.owned(), halo_.extent(), to_device(space, "row_offsets", row_offsets.values()),
              to_device(space, "columns", columns.values())};
  split_ = RowSplit(space, pattern_, halo_);
  diagonal_entries_ = to_device(space, "diagonal_entries", diagonal);
  values_ = filled(space, "values", columns.values().size() * block_size * block_size, Scalar(0));
  space.fence();
}

template <class Scalar>
const Indices& BlockMatrix<Scalar>::diagonal_entries() const {
  if (row_without_diagonal_)
    fail("block row ", *row_without_diagonal_, " has no diagonal block; store one, even if it is zero");
  return diagonal_entries_;
}

template <class Scalar>
void BlockMatrix<Scalar>::set_values(Span<const Scalar> values) {
  halo_.communicator()->together([&] {
    if (values.size() != values_.size())
      fail("got ", values.size(), " values, but ", pattern_.entries(), " blocks of size ", block_size_, " hold ",
           values_.size());
  });
  const Region region("breccia::upload");
  Stopwatch watch(space_);
  if (values.data() != values_.data()) ferry().upload(space_, values, values_);
  uploads_->seconds += watch.lap();
}

template <class Scalar>
void BlockMatrix<Scalar>::apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const {
  check_vectors(*this, x, y);
  split_.overlap(space_, halo_, x.data(), block_size_,
                 [&](const Rows& rows) { spmv<Scalar, Scalar>(*this, rows, x.data(), nullptr, -1, y.data()); });
}

template <class Scalar>
void BlockMatrix<Scalar>::residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                                   const Vector<Scalar>& r) const {
  check_vectors(*this, x, r);
  if (std::int64_t(b.size()) < this->size()) fail("a residual needs ", this->size(), " entries of b, not ", b.size());
  split_.overlap(space_, halo_, x.data(), block_size_,
                 [&](const Rows& rows) { spmv<double>(*this, rows, x.data(), b.data(), scale, r.data()); });
}

#define BRECCIA_INSTANTIATE(Scalar) template class BlockMatrix<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
