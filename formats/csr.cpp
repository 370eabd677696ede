#include <breccia/core/dispatch.hpp>
#include <breccia/formats/csr.hpp>
#include <breccia/formats/row_kernels.hpp>

namespace breccia {

namespace detail {

namespace {

Tiles make_tiles(const ExecutionSpace& space, const Pattern& pattern, int items) {
  const int rows = pattern.rows, count = int(divide_up<std::int64_t>(std::int64_t(rows) + pattern.entries(), items));
  const Indices first_rows = allocate<int>("tiles", count + 1);
  const int* const offsets = pattern.offsets.data();
  for_each(
      "breccia::tiles", space, count + 1,
      KOKKOS_LAMBDA(int tile) { first_rows(tile) = rows_before(offsets, rows, std::int64_t(tile) * items); });
  return {first_rows, {}};
}

void check_offsets(const ExecutionSpace& space, const Indices& offsets, int entries, const char* unit) {
  const int rows = int(offsets.size()) - 1;
  if (const int first = read_one(space, offsets, 0); first != 0)
    fail("the first row offset is ", first, ", but indices start at 0");
  const auto drop = first_where(
      "breccia::check_offsets", space, rows, KOKKOS_LAMBDA(int i) { return offsets(i + 1) < offsets(i); });
  if (drop)
    fail(unit, "row ", *drop, " starts at offset ", read_one(space, offsets, *drop), " but ends at ",
         read_one(space, offsets, *drop + 1));
  if (const int last = read_one(space, offsets, rows); last != entries)
    fail("the last row offset is ", last, ", but there are ", entries, " columns");
}

// Returns whether they are sorted.
bool check_columns(const ExecutionSpace& space, const CompressedRows& pattern, const char* unit) {
  const FirstIndex outside(space), outside_row(space), unsorted(space);
  const int* const columns = pattern.columns.data();
  const int width = pattern.width;
  for_each_entry(
      "breccia::check_columns", space, pattern, KOKKOS_LAMBDA(Entry entry) {
        const int column = columns[entry.index];
        if (column < 0 || column >= width) {
          outside.report(entry.index);
          outside_row.report(entry.row);
        }
        if (entry.place > 0 && column <= columns[entry.index - 1]) unsorted.report(0);
      });
  if (const auto k = outside.get(space))
    fail(unit, "row ", *outside_row.get(space), " has column ", read_one(space, pattern.columns, *k), ", outside 0 to ",
         width - 1);
  return !unsorted.get(space);
}

}  // namespace

int Marks::count(const ExecutionSpace& space) {
  const Word* const words = words_.data();
  const Counted bits = count_entries(
      "breccia::count_marks", space, int(words_.size()), KOKKOS_LAMBDA(int i) { return count_bits(words[i]); });
  before_words_ = bits.offsets;
  return bits.total;
}

const Tiles& tiles_of(const ExecutionSpace& space, const CompressedRows& pattern, int block_size, int items) {
  return pattern.tiles.get([&] { return make_tiles(space, pattern, items); }, block_size);
}

CompressedRows checked_rows(const ExecutionSpace& space, int rows, int width, Span<const int> offsets,
                            Span<const int> columns, const char* unit) {
  CompressedRows pattern{{checked_count(rows, "rows"), checked_count(width, "columns"),
                          copy_of(space, "row offsets", offsets, std::int64_t(rows) + 1),
                          copy_of(space, "columns", columns, checked_count(std::int64_t(columns.size()), "entries"))},
                         false,
                         {}};
  check_offsets(space, pattern.offsets, pattern.entries(), unit);
  pattern.sorted = check_columns(space, pattern, unit);
  return pattern;
}

}  // namespace detail

template <class Scalar>
Csr<Scalar>::Csr(int height, int width, Span<const int> offsets, Span<const int> columns, Span<const Scalar> values,
                 const ExecutionSpace& space)
    : Csr(space, detail::checked_rows(space, height, width, offsets, columns, ""),
          detail::copy_of(space, "values", values, std::int64_t(columns.size()))) {}

template <class Scalar>
void Csr<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
  this->check_vectors(x, y);
  const detail::ScalarTerm<Scalar> term{pattern_.columns.data(), this->values().data(), x.data()};
  detail::sum_rows<1>("breccia::csr_product", this->space(), pattern_, term, false, y.data());
}

#define BRECCIA_INSTANTIATE(Scalar) template class Csr<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
