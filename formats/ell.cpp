#include <breccia/core/dispatch.hpp>
#include <breccia/core/reducer.hpp>
#include <breccia/formats/ell.hpp>
#include <breccia/formats/row_kernels.hpp>

namespace breccia {

using namespace detail;

namespace {

// The loads that a GPU thread makes before it uses any.
constexpr int batch = 8;

// The entries of a row of ELL.
struct RowLength {
  const int* columns;
  std::int64_t height;
  int slots;

  explicit RowLength(const EllPattern& ell) : columns(ell.columns.data()), height(ell.height), slots(ell.slots) {}

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int row) const {
    if (slots == 0 || columns[(slots - 1) * height + row] >= 0) return slots;
    int length = 0;
    for (int left = slots; left > 1; left -= left / 2)
      length += columns[(length + left / 2 - 1) * height + row] >= 0 ? left / 2 : 0;
    return length;
  }
};

EllPattern checked_slots(const ExecutionSpace& space, int height, int width, int slots, Span<const int> array) {
  EllPattern ell{checked_count(height, "rows"), checked_count(width, "columns"), checked_count(slots, "slots in a row"),
                 copy_of(space, "columns", array, std::int64_t(height) * slots)};
  const int* const columns = ell.columns.data();
  const FirstIndex outside(space), gap(space), unsorted(space);
  const auto check_row = KOKKOS_LAMBDA(std::int64_t index) {
    const int row = int(index);
    int length = 0, previous = -1;
    for (int j = 0; j < slots; ++j) {
      const int column = columns[std::int64_t(j) * height + row];
      if (column < -1 || column >= width) outside.report(row);
      if (column < 0) continue;
      if (length++ != j) gap.report(row);
      if (column <= previous) unsorted.report(0);
      previous = column;
    }
    return Single{{double(length)}};
  };
  ell.entries = std::int64_t(
      Reducer(space, serial_communicator()).run<Combine::sum, 1>("breccia::check_slots", height, check_row)[0]);
  if (const auto row = outside.get(space))
    fail("row ", *row, " has a column outside 0 to ", width - 1, " that is not -1, for padding");
  if (const auto row = gap.get(space)) fail("row ", *row, " has an entry after its padding");
  ell.sorted = !unsorted.get(space);
  return ell;
}

int longest_row(const ExecutionSpace& space, const Pattern& pattern) {
  const int* const offsets = pattern.offsets.data();
  const int mean = pattern.mean_length();
  const FirstIndex negated(space);
  stream(
      "breccia::longest_row", space, pattern.rows, KOKKOS_LAMBDA(int row) { return offsets[row + 1] - offsets[row]; },
      KOKKOS_LAMBDA(int /*row*/, int length) {
        if (length > mean) negated.report(-length);
      });
  return -negated.get(space).value_or(-mean);
}

// Columns and values go apart, since a GPU's cache cannot hold its threads' rows of both.
template <class T>
void fill_slots(const ExecutionSpace& space, const Pattern& rows, int slots, const T* from, T padding, T* to) {
  const int* const offsets = rows.offsets.data();
  const std::int64_t height = rows.rows;
  const auto fill_row = KOKKOS_LAMBDA(int row) {
    constexpr int piece = in_teams ? 16 : 1;  // several whole sectors of a GPU's memory
    const int begin = offsets[row], length = smaller(offsets[row + 1] - begin, slots);
    for (int first = 0; first < slots; first += piece) {
      T items[piece];
      BRECCIA_UNROLL
      for (int u = 0; u < piece; ++u) items[u] = first + u < length ? from[begin + first + u] : padding;
      BRECCIA_UNROLL
      for (int u = 0; u < piece; ++u)
        if (first + u < slots) to[(first + u) * height + row] = items[u];
    }
  };
  for_each("breccia::fill_slots", space, rows.rows, fill_row, slots);
}

template <class Scalar>
void fill_values(const Csr<Scalar>& csr, const Ell<Scalar>& ell) {
  fill_slots(csr.space(), csr.pattern(), ell.pattern().slots, csr.values().data(), Scalar(0), ell.values().data());
}

template <class Scalar>
Ell<Scalar> first_slots(const Csr<Scalar>& csr, int slots, std::int64_t entries) {
  const std::int64_t size = std::int64_t(csr.height()) * slots;
  Ell<Scalar> ell(csr.space(), {csr.height(), csr.width(), slots, allocate_large<int>("columns", size), entries, true},
                  allocate_large<Scalar>("values", size));
  fill_slots(csr.space(), csr.pattern(), slots, csr.pattern().columns.data(), -1, ell.pattern().columns.data());
  fill_values(csr, ell);
  return ell;
}

CompressedRows rows_past(const ExecutionSpace& space, const Pattern& pattern, int slots) {
  const int* const offsets = pattern.offsets.data();
  const auto [rest, count] = count_entries(
      "breccia::count_rest", space, pattern.rows,
      KOKKOS_LAMBDA(int row) { return larger(offsets[row + 1] - offsets[row] - slots, 0); });
  return {{pattern.rows, pattern.width, rest, allocate_large<int>("columns", count)}, true, {}};
}

// Here and below, the columns are copied with the values only if `with_columns`.
template <class Scalar>
void fill_rest(const Csr<Scalar>& csr, int slots, const CompressedRows& rows, const Coo<Scalar>& rest,
               bool with_columns) {
  const int *const offsets = csr.pattern().offsets.data(), *const columns = csr.pattern().columns.data();
  const Scalar* const values = csr.values().data();
  int *const to_rows = rest.pattern().rows.data(), *const to_columns = rest.pattern().columns.data();
  Scalar* const to_values = rest.values().data();
  stream_entries(
      "breccia::fill_rest", csr.space(), rows,
      KOKKOS_LAMBDA(Entry entry) {
        const int k = offsets[entry.row] + slots + entry.place;
        return Item<Scalar>{with_columns ? columns[k] : 0, values[k]};
      },
      KOKKOS_LAMBDA(Entry entry, Item<Scalar> item) {
        to_values[entry.index] = item.value;
        if (!with_columns) return;
        to_rows[entry.index] = entry.row;
        to_columns[entry.index] = item.column;
      });
}

// `rest` holds the offsets of the entries that follow ELL's in each row, or is null.
CompressedRows joined_rows(const ExecutionSpace& space, const EllPattern& ell, const int* rest, bool sorted) {
  const RowLength length(ell);
  const auto [offsets, count] = count_entries(
      "breccia::count_slots", space, ell.height,
      KOKKOS_LAMBDA(int row) { return length(row) + (rest != nullptr ? rest[row + 1] - rest[row] : 0); });
  return {{ell.height, ell.width, offsets, allocate_large<int>("columns", count)}, sorted, {}};
}

template <class Scalar>
void fill_rows(const Ell<Scalar>& ell, const std::optional<Csr<Scalar>>& rest, const Csr<Scalar>& csr,
               bool with_columns) {
  const int *const offsets = csr.pattern().offsets.data(), *const columns = ell.pattern().columns.data();
  const int* const rest_offsets = rest ? rest->pattern().offsets.data() : nullptr;
  const int* const rest_columns = rest ? rest->pattern().columns.data() : nullptr;
  const Scalar *const values = ell.values().data(), *const rest_values = rest ? rest->values().data() : nullptr;
  int* const to_columns = csr.pattern().columns.data();
  Scalar* const to_values = csr.values().data();
  const std::int64_t height = ell.height();
  stream_entries(
      "breccia::fill_rows", csr.space(), csr.pattern(),
      KOKKOS_LAMBDA(Entry entry) {
        // Counted from the row's end, the entry has a place in the rest, unless that is before its start.
        const int k =
            rest_offsets != nullptr ? rest_offsets[entry.row + 1] - (offsets[entry.row + 1] - entry.index) : 0;
        const bool in_rest = rest_offsets != nullptr && k >= rest_offsets[entry.row];
        const std::int64_t at = in_rest ? k : entry.place * height + entry.row;
        return Item<Scalar>{with_columns ? (in_rest ? rest_columns : columns)[at] : 0,
                            (in_rest ? rest_values : values)[at]};
      },
      KOKKOS_LAMBDA(Entry entry, Item<Scalar> item) {
        if (with_columns) to_columns[entry.index] = item.column;
        to_values[entry.index] = item.value;
      });
}

template <class Scalar>
struct SlotProduct {
  const int* columns;
  const Scalar* values;
  std::int64_t height;
  int slots;
  const Scalar* x;
  Scalar* y;

  KOKKOS_FORCEINLINE_FUNCTION Scalar term(Item<Scalar> item) const {
    const bool real = item.column >= 0;
    return (real ? item.value : 0) * (real ? x[item.column] : 0);
  }

  // A GPU thread takes a row.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int row) const {
    Scalar sum = 0;
    for (int first = 0; first < slots; first += batch) {
      Item<Scalar> items[batch];
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) {
        const std::int64_t at = (first + u) * height + row;
        items[u] = first + u < slots ? Item<Scalar>{columns[at], values[at]} : Item<Scalar>{-1, 0};
      }
      BRECCIA_UNROLL
      for (const Item<Scalar>& item : items) sum += term(item);
    }
    y[row] = sum;
  }

  // A host thread takes a run of rows, slot by slot.
  void operator()(int begin, int end) const {
    std::fill(y + begin, y + end, Scalar(0));
    for (std::int64_t top = 0; top < slots * height; top += height)
      for (int row = begin; row < end; ++row) y[row] += term({columns[top + row], values[top + row]});
  }
};

template <class Scalar>
Converted<Csr<Scalar>> join(const Ell<Scalar>& ell, const std::optional<Csr<Scalar>>& rest, bool sorted) {
  checked_count(ell.entries() + (rest ? rest->entries() : 0), "entries");
  const CompressedRows rows =
      joined_rows(ell.space(), ell.pattern(), rest ? rest->pattern().offsets.data() : nullptr, sorted);
  const Csr<Scalar> csr(ell.space(), rows, allocate_large<Scalar>("values", rows.entries()));
  fill_rows(ell, rest, csr, true);
  return then(Converted<Csr<Scalar>>{csr, [=] { fill_rows(ell, rest, csr, false); }},
              [](const Csr<Scalar>& joined) { return to_csr(joined); });
}

}  // namespace

template <class Scalar>
Ell<Scalar>::Ell(int height, int width, int slots, Span<const int> columns, Span<const Scalar> values,
                 const ExecutionSpace& space)
    : Ell(space, checked_slots(space, height, width, slots, columns),
          copy_of(space, "values", values, std::int64_t(columns.size()))) {}

template <class Scalar>
void Ell<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
  this->check_vectors(x, y);
  const SlotProduct<Scalar> product{
      pattern_.columns.data(), this->values().data(), pattern_.height, pattern_.slots, x.data(), y.data()};
  over_rows<4>("breccia::ell_product", this->space(), pattern_.height, product, pattern_.slots);
}

template <class Scalar>
Hyb<Scalar>::Hyb(const Ell<Scalar>& ell, const Coo<Scalar>& rest, bool sorted)
    : ell_(ell), rest_(rest), sorted_(sorted) {
  if (ell.height() != rest.height() || ell.width() != rest.width())
    fail("the ELL part is ", ell.height(), " x ", ell.width(), ", but the rest is ", rest.height(), " x ",
         rest.width());
}

template <class Scalar>
void Hyb<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
  ell_.apply(x, y);
  rest_.apply(x, y, true);
}

template <class Scalar>
Converted<Ell<Scalar>> to_ell(const Csr<Scalar>& matrix, double padding_limit) {
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<Ell<Scalar>> {
    const int slots = longest_row(csr.space(), csr.pattern());
    check_padding(std::int64_t(csr.height()) * slots - csr.entries(), csr.entries(), padding_limit,
                  "ELL would give each of the ", csr.height(), " rows ", slots, " slots to fit the longest");
    const Ell<Scalar> ell = first_slots(csr, slots, csr.entries());
    return {ell, [=] { fill_values(csr, ell); }};
  });
}

template <class Scalar>
Converted<Hyb<Scalar>> to_hyb(const Csr<Scalar>& matrix, std::optional<int> slots, double padding_limit) {
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<Hyb<Scalar>> {
    const int mean = default_hyb_slots(csr.height(), csr.entries()),
              count = checked_count(slots.value_or(mean), "slots in a row");
    const CompressedRows rows = rows_past(csr.space(), csr.pattern(), count);
    const std::int64_t in_slots = csr.entries() - rows.entries();
    if (count > mean)
      check_padding(std::int64_t(csr.height()) * count - in_slots, csr.entries(), padding_limit,
                    "HYB would give each of the ", csr.height(), " rows ", count, " slots");
    const CooPattern list{rows.rows, rows.width, allocate_large<int>("rows", rows.entries()), rows.columns, true, {}};
    list.order.get([&] { return RowOrder{rows, {}}; });
    const Coo<Scalar> rest(csr.space(), list, allocate_large<Scalar>("values", rows.entries()));
    const Ell<Scalar> ell = first_slots(csr, count, in_slots);
    fill_rest(csr, count, rows, rest, true);
    const auto update = [=] {
      fill_values(csr, ell);
      fill_rest(csr, count, rows, rest, false);
    };
    return {Hyb<Scalar>(ell, rest, true), update};
  });
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Ell<Scalar>& matrix) {
  return join<Scalar>(matrix, std::nullopt, matrix.pattern().sorted);
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Hyb<Scalar>& matrix) {
  if (matrix.rest().entries() == 0) return to_csr(matrix.ell());
  return then(to_csr(matrix.rest()),
              [&](const Csr<Scalar>& rest) { return join<Scalar>(matrix.ell(), rest, matrix.sorted()); });
}

#define BRECCIA_INSTANTIATE(Scalar)                                                       \
  template class Ell<Scalar>;                                                             \
  template class Hyb<Scalar>;                                                             \
  template Converted<Ell<Scalar>> to_ell(const Csr<Scalar>&, double);                     \
  template Converted<Hyb<Scalar>> to_hyb(const Csr<Scalar>&, std::optional<int>, double); \
  template Converted<Csr<Scalar>> to_csr(const Ell<Scalar>&);                             \
  template Converted<Csr<Scalar>> to_csr(const Hyb<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
