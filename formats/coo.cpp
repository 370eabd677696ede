#include <breccia/core/dispatch.hpp>
#include <breccia/formats/coo.hpp>
#include <breccia/formats/row_kernels.hpp>
#include <breccia/formats/row_order.hpp>

namespace breccia {

using namespace detail;

namespace {

CooPattern checked_list(const ExecutionSpace& space, int height, int width, Span<const int> row_array,
                        Span<const int> column_array) {
  checked_count(height, "rows");
  checked_count(width, "columns");
  const int entries = checked_count(std::int64_t(row_array.size()), "entries");
  const Indices rows = copy_of(space, "rows", row_array, entries),
                columns = copy_of(space, "columns", column_array, entries);
  const auto outside = first_where(
      "breccia::check_entries", space, entries,
      KOKKOS_LAMBDA(int k) { return rows(k) < 0 || rows(k) >= height || columns(k) < 0 || columns(k) >= width; });
  if (outside)
    fail("entry ", *outside, " is at (", read_one(space, rows, *outside), ", ", read_one(space, columns, *outside),
         "), outside the matrix of ", height, " x ", width);
  const auto unsorted = first_where(
      "breccia::check_order", space, entries - 1, KOKKOS_LAMBDA(int k) {
        return rows(k) > rows(k + 1) || (rows(k) == rows(k + 1) && columns(k) >= columns(k + 1));
      });
  return {height, width, rows, columns, !unsorted, {}};
}

Indices rows_of_entries(const ExecutionSpace& space, const CompressedRows& pattern) {
  Indices rows = allocate_large<int>("rows", pattern.entries());
  for_each_entry(
      "breccia::rows_of_entries", space, pattern, KOKKOS_LAMBDA(Entry entry) { rows(entry.index) = entry.row; });
  return rows;
}

template <class Scalar>
void sum_duplicates(const ExecutionSpace& space, const Indices& sources, const Indices& starts, const Scalar* from,
                    const Vector<Scalar>& to) {
  const auto sum = KOKKOS_LAMBDA(int k) {
    if (starts.size() == 0) return from[sources(k)];
    Scalar total = from[sources(starts(k))];
    for (int i = starts(k) + 1; i < starts(k + 1); ++i) total += from[sources(i)];
    return total;
  };
  stream(
      "breccia::sum_duplicates", space, int(to.size()), sum, KOKKOS_LAMBDA(int k, Scalar value) { to(k) = value; });
}

template <class Scalar>
Converted<Csr<Scalar>> in_order(const ExecutionSpace& space, const RowOrder& order, const Vector<Scalar>& listed) {
  if (order.rows.sorted) return {Csr<Scalar>(space, order.rows, listed), [] {}};
  const DistinctRows pattern = distinct(space, order.rows);
  const Vector<Scalar> values = allocate_large<Scalar>("values", pattern.rows.entries());
  const auto update = [=, sources = order.sources, starts = pattern.starts] {
    sum_duplicates(space, sources, starts, listed.data(), values);
  };
  update();
  return {Csr<Scalar>(space, pattern.rows, values), update};
}

template <class Scalar>
struct ListedTerm : ScalarTerm<Scalar> {
  const int* sources;
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int k, int /*line*/) const {
    return this->values[sources[k]] * this->x[this->columns[k]];
  }
};

}  // namespace

template <class Scalar>
Coo<Scalar>::Coo(int height, int width, Span<const int> rows, Span<const int> columns, Span<const Scalar> values,
                 const ExecutionSpace& space)
    : Coo(space, checked_list(space, height, width, rows, columns),
          copy_of(space, "values", values, std::int64_t(rows.size()))) {}

template <class Scalar>
void Coo<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y, bool add) const {
  this->check_vectors(x, y);
  if (add && this->entries() == 0) return;
  if (!on_gpu && !pattern_.sorted && this->space().concurrency() == 1) {  // one thread needs no order
    if (!add) std::fill_n(y.data(), y.size(), Scalar(0));
    for (std::int64_t k = 0; k < this->entries(); ++k)
      y(pattern_.rows(k)) += this->values()(k) * x(pattern_.columns(k));
    return;
  }
  const RowOrder& order = order_of(this->space(), pattern_);
  const ScalarTerm<Scalar> term{order.rows.columns.data(), this->values().data(), x.data()};
  if (pattern_.sorted) return sum_rows<1>("breccia::coo_product", this->space(), order.rows, term, add, y.data());
  sum_rows<1>("breccia::coo_product", this->space(), order.rows, ListedTerm<Scalar>{term, order.sources.data()}, add,
              y.data());
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Csr<Scalar>& matrix) {
  if (matrix.pattern().sorted) return {matrix, [] {}};
  return in_order(matrix.space(), order_of(matrix.space(), matrix.pattern()), matrix.values());
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Coo<Scalar>& matrix) {
  return in_order(matrix.space(), order_of(matrix.space(), matrix.pattern()), matrix.values());
}

template <class Scalar>
Converted<Coo<Scalar>> to_coo(const Csr<Scalar>& matrix) {
  const Converted<Csr<Scalar>> sorted = to_csr(matrix);
  const CompressedRows& rows = sorted.matrix.pattern();
  const CooPattern list{rows.rows, rows.width, rows_of_entries(matrix.space(), rows), rows.columns, true, {}};
  list.order.get([&] { return RowOrder{rows, {}}; });
  return {Coo<Scalar>(matrix.space(), list, sorted.matrix.values()), sorted.update};
}

#define BRECCIA_INSTANTIATE(Scalar)                           \
  template class Coo<Scalar>;                                 \
  template Converted<Csr<Scalar>> to_csr(const Csr<Scalar>&); \
  template Converted<Csr<Scalar>> to_csr(const Coo<Scalar>&); \
  template Converted<Coo<Scalar>> to_coo(const Csr<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
