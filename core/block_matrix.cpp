#include <breccia/core/block_matrix.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/spmv.hpp>
#include <utility>

namespace breccia {

namespace {

void check_offsets(const std::vector<int>& offsets, std::size_t entries, const Halo& halo) {
  if (offsets.size() != std::size_t(halo.owned()) + 1)
    fail("there are ", offsets.size(), " row offsets for ", halo.owned(), " block rows; there must be one more");
  if (offsets.front() != 0) fail("the first row offset is ", offsets.front(), ", but indices start at 0");
  for (int i = 0; i < halo.owned(); ++i)
    if (offsets[i + 1] < offsets[i])
      fail("block row ", halo.first_global_row() + i, " starts at offset ", offsets[i], " but ends at ",
           offsets[i + 1]);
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
        fail("block row ", halo.first_global_row() + i, " has column ", j, ", outside 0 to ", halo.extent() - 1);
      if (std::exchange(last_row[j], i) == i)
        fail("block row ", halo.first_global_row() + i, " has column ", j, " twice");
      if (j == i) diagonal[i] = k;
    }
  return diagonal;
}

Halo halo_of_one_rank(const IndexList& row_offsets) {
  const std::size_t size = row_offsets.values().size();
  if (size == 0 || size > std::size_t(std::numeric_limits<int>::max() / 2))
    fail("there are ", size, " row offsets; there must be one more than block rows, and fewer than 2^30");
  return Halo(int(size) - 1);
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
BlockMatrix<Scalar>::BlockMatrix(int block_size, const IndexList& row_offsets, const IndexList& columns,
                                 const ExecutionSpace& space)
    : BlockMatrix(block_size, row_offsets, columns, halo_of_one_rank(row_offsets), space) {}

template <class Scalar>
BlockMatrix<Scalar>::BlockMatrix(int block_size, const IndexList& row_offsets, const IndexList& columns, Halo halo,
                                 const ExecutionSpace& space)
    : space_(space), block_size_(block_size), halo_(std::move(halo)) {
  std::vector<int> diagonal;
  std::string fault;
  try {
    with_block_size(block_size, [](auto /*size*/) {});
    check_offsets(row_offsets.values(), columns.values().size(), halo_);
    diagonal = find_diagonal(row_offsets.values(), columns.values(), halo_);
  } catch (const Error& error) {
    fault = error.what();
  }
  halo_.communicator()->fail_together(fault);
  const auto missing = std::find(diagonal.begin(), diagonal.end(), -1);
  row_without_diagonal_ = halo_.communicator()->lowest(
      missing == diagonal.end() ? std::nullopt
                                : std::optional(halo_.first_global_row() + (missing - diagonal.begin())));

  pattern_ = {halo_.owned(), halo_.extent(), to_device(space, "row_offsets", row_offsets.values()),
              to_device(space, "columns", columns.values())};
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
  if (values.size() != values_.size())
    fail("got ", values.size(), " values, but ", pattern_.entries(), " blocks of size ", block_size_, " hold ",
         values_.size());
  if (values.data() != values_.data()) values.copy_to(space_, values_);
  space_.fence();
}

template <class Scalar>
void BlockMatrix<Scalar>::apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const {
  check_vectors(*this, x, y);
  halo_.update_ghosts(space_, x.data(), block_size_);
  spmv<Scalar, Scalar>(*this, x.data(), nullptr, -1, y.data());
}

template <class Scalar>
void BlockMatrix<Scalar>::residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                                   const Vector<Scalar>& r) const {
  check_vectors(*this, x, r);
  if (std::int64_t(b.size()) < this->size()) fail("a residual needs ", this->size(), " entries of b, not ", b.size());
  halo_.update_ghosts(space_, x.data(), block_size_);
  spmv<double>(*this, x.data(), b.data(), scale, r.data());
}

#define BRECCIA_INSTANTIATE(Scalar) template class BlockMatrix<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
