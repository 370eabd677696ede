#include <breccia/core/dispatch.hpp>
#include <breccia/formats/dia.hpp>
#include <breccia/formats/row_kernels.hpp>

namespace breccia {

using namespace detail;

namespace {

KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(unsigned bits) { return count_bits(~bits & (bits - 1)); }

// A pattern as kernels take it. They go through the diagonals in groups of 8, a byte of `stored` each.
struct Diagonals {
  const int* offsets;
  std::uint8_t* stored;
  std::int64_t height;
  int count;

  explicit Diagonals(const DiaPattern& dia)
      : offsets(dia.diagonals.data()),
        stored(dia.stored.data()),
        height(dia.height),
        count(int(dia.diagonals.size())) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint8_t& mask(int first, int row) const {
    return stored[(first >> 3) * height + row];
  }
  KOKKOS_FORCEINLINE_FUNCTION int group_size(int first) const { return smaller(count - first, 8); }

  // The diagonal of a row's entry.
  KOKKOS_FORCEINLINE_FUNCTION int of(int row, int place) const {
    int first = 0;
    for (; first + 8 < count; first += 8) {
      const int here = count_bits(mask(first, row));
      if (place < here) break;
      place -= here;
    }
    unsigned bits = mask(first, row);
    if ((bits & (bits + 1)) == 0) return first + place;
    for (; place > 0; --place) bits &= bits - 1;
    return first + lowest_bit(bits);
  }
};

Vector<std::uint8_t> allocate_masks(int height, std::size_t diagonals) {
  return allocate_large<std::uint8_t>("stored", std::int64_t(divide_up<std::size_t>(diagonals, 8)) * height);
}

DiaPattern checked_diagonals(const ExecutionSpace& space, int height, int width, Span<const int> array,
                             std::size_t values) {
  const int count = checked_count(std::int64_t(array.size()), "diagonals");
  DiaPattern dia{
      checked_count(height, "rows"), checked_count(width, "columns"), copy_of(space, "diagonals", array, count), {}};
  if (values != array.size() * height)
    fail("got ", values, " values, but ", count, " diagonals of ", height, " rows hold ", array.size() * height);
  const std::vector<int> offsets = to_host(space, dia.diagonals);
  for (int d = 0; d < count; ++d) {
    if (offsets[d] <= -height || offsets[d] >= width)
      fail("the diagonal ", offsets[d], " is outside the matrix of ", height, " x ", width);
    if (d > 0 && offsets[d] <= offsets[d - 1])
      fail("the diagonal ", offsets[d], " follows ", offsets[d - 1], ", but they must ascend");
    dia.entries += smaller<std::int64_t>(height, std::int64_t(width) - offsets[d]) - larger(-offsets[d], 0);
  }
  dia.stored = allocate_masks(height, count);
  const Diagonals diagonals(dia);
  const auto mark_row = KOKKOS_LAMBDA(int row) {
    for (int first = 0; first < count; first += 8) {
      unsigned bits = 0;
      for (int u = 0; u < diagonals.group_size(first); ++u)
        if (const int offset = diagonals.offsets[first + u]; offset >= -row && offset < width - row) bits |= 1U << u;
      diagonals.mask(first, row) = bits;
    }
  };
  for_each("breccia::mark_inside", space, height, mark_row, count);
  return dia;
}

Indices occupied_diagonals(const ExecutionSpace& space, const CompressedRows& pattern, double padding_limit) {
  const std::int64_t height = pattern.rows, places = height + pattern.width;
  const int* const columns = pattern.columns.data();
  Marks occupied(space, places);
  stream_entries(
      "breccia::mark_diagonals", space, pattern, KOKKOS_LAMBDA(Entry entry) { return columns[entry.index]; },
      KOKKOS_LAMBDA(Entry entry, int column) {
        std::uint8_t& mark = occupied[height - entry.row + column];
        if (mark == 0) mark = 1;  // threads that race here all write the same
      });
  const int count = occupied.count(space);
  check_padding(height * count - pattern.entries(), pattern.entries(), padding_limit, "DIA would give each of the ",
                height, " rows ", count, " diagonals");
  Indices diagonals = allocate<int>("diagonals", count);
  for_each(
      "breccia::list_diagonals", space, divide_up<std::int64_t>(places, 8), KOKKOS_LAMBDA(std::int64_t group) {
        int next = occupied.before(8 * group);
        if (next == occupied.before(smaller(8 * group + 8, places))) return;
        for (std::int64_t place = 8 * group; place < 8 * group + 8; ++place)
          if (occupied[place] != 0) diagonals(next++) = int(place - height);
      });
  return diagonals;
}

void mark_stored(const ExecutionSpace& space, const Pattern& pattern, const Diagonals& diagonals) {
  const int *const offsets = pattern.offsets.data(), *const columns = pattern.columns.data();
  const auto mark_row = KOKKOS_LAMBDA(int row) {
    int k = offsets[row];
    const int end = offsets[row + 1];
    const bool full = end - k == diagonals.count;
    for (int first = 0; first < diagonals.count; first += 8) {
      unsigned bits = full ? (1U << diagonals.group_size(first)) - 1 : 0;
      for (int u = 0; !full && u < diagonals.group_size(first) && k < end; ++u)
        if (columns[k] - row == diagonals.offsets[first + u]) {
          bits |= 1U << u;
          ++k;
        }
      diagonals.mask(first, row) = bits;
    }
  };
  for_each("breccia::mark_stored", space, pattern.rows, mark_row, diagonals.count);
}

template <class Scalar>
void fill_diagonals(const Csr<Scalar>& csr, const Dia<Scalar>& dia) {
  const Diagonals diagonals(dia.pattern());
  const int* const offsets = csr.pattern().offsets.data();
  const Scalar* const from = csr.values().data();
  Scalar* const to = dia.values().data();
  const auto fill_row = KOKKOS_LAMBDA(int row) {
    int k = offsets[row];
    for (int first = 0; first < diagonals.count; first += 8) {
      const unsigned bits = diagonals.mask(first, row);
      Scalar values[8];
      BRECCIA_UNROLL
      for (int u = 0; u < 8; ++u) values[u] = (bits >> u & 1) != 0 ? from[k++] : 0;
      BRECCIA_UNROLL
      for (int u = 0; u < 8; ++u)
        if (first + u < diagonals.count) to[(first + u) * diagonals.height + row] = values[u];
    }
  };
  for_each("breccia::fill_diagonals", csr.space(), csr.height(), fill_row, diagonals.count);
}

CompressedRows stored_rows(const ExecutionSpace& space, const DiaPattern& dia) {
  const Diagonals diagonals(dia);
  checked_count(dia.entries, "entries");
  const auto [offsets, count] = count_entries(
      "breccia::count_stored", space, dia.height, KOKKOS_LAMBDA(int row) {
        int length = 0;
        for (int first = 0; first < diagonals.count; first += 8) length += count_bits(diagonals.mask(first, row));
        return length;
      });
  return {{dia.height, dia.width, offsets, allocate_large<int>("columns", count)}, true, {}};
}

template <class Scalar>
void fill_rows(const Dia<Scalar>& dia, const Csr<Scalar>& csr, bool with_columns) {
  const Diagonals diagonals(dia.pattern());
  const Scalar* const from = dia.values().data();
  const int* const offsets = csr.pattern().offsets.data();
  int* const columns = csr.pattern().columns.data();
  Scalar* const to = csr.values().data();
  const auto load = KOKKOS_LAMBDA(int row, int d) {
    return Item<Scalar>{row + diagonals.offsets[d], from[d * diagonals.height + row]};
  };
  const auto store = KOKKOS_LAMBDA(int k, Item<Scalar> item) {
    if (with_columns) columns[k] = item.column;
    to[k] = item.value;
  };
  const auto load_entry = KOKKOS_LAMBDA(Entry entry) {
    const bool full = offsets[entry.row + 1] - (entry.index - entry.place) == diagonals.count;
    return load(entry.row, full ? entry.place : diagonals.of(entry.row, entry.place));
  };
  const auto store_entry = KOKKOS_LAMBDA(Entry entry, Item<Scalar> item) { store(entry.index, item); };
  if constexpr (in_teams) {
    stream_entries("breccia::fill_rows", csr.space(), csr.pattern(), load_entry, store_entry);
  } else {
    for_each_host_row("breccia::fill_rows", csr.space(), csr.pattern(), [=](int row, int k, int end) {
      for (int d = row % 8; d < diagonals.count; d += 8)
        prefetch<1>(from + d * diagonals.height + row, stream_distance / 8);
      prefetch<1>(to + k);
      if (end - k == diagonals.count)
        for (int d = 0; k < end; ++d) store(k++, load(row, d));
      for (int first = 0; k < end; first += 8)
        for (unsigned bits = diagonals.mask(first, row); bits != 0; bits &= bits - 1)
          store(k++, load(row, first + lowest_bit(bits)));
    });
  }
}

template <class Scalar>
struct DiagonalProduct {
  Diagonals diagonals;
  int width;
  const Scalar* values;
  const Scalar* x;
  Scalar* y;

  // A GPU thread takes a row, and asks for its values without waiting for the mask.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int row) const {
    Scalar sum = 0;
    for (int first = 0; first < diagonals.count; first += 8) {
      const unsigned bits = diagonals.mask(first, row);
      Scalar a[8];
      BRECCIA_UNROLL
      for (int u = 0; u < 8; ++u) a[u] = first + u < diagonals.count ? values[(first + u) * diagonals.height + row] : 0;
      BRECCIA_UNROLL
      for (int u = 0; u < 8; ++u) {
        const bool real = (bits >> u & 1) != 0;
        sum += (real ? a[u] : 0) * (real ? x[row + diagonals.offsets[first + u]] : 0);
      }
    }
    y[row] = sum;
  }

  // A host thread takes a run of rows, diagonal by diagonal, in vector instructions.
  void operator()(int begin, int end) const {
    std::fill(y + begin, y + end, Scalar(0));
    for (int d = 0; d < diagonals.count; ++d) {
      const std::int64_t offset = diagonals.offsets[d], last = smaller<std::int64_t>(end, width - offset);
      const std::uint8_t *const masks = &diagonals.mask(d, 0), bit = 1U << d % 8;
      const Scalar* const a = values + d * diagonals.height;
      BRECCIA_SIMD
      for (auto row = larger<std::int64_t>(begin, -offset); row < last; ++row) {
        const Scalar term = a[row] * x[row + offset];
        y[row] += (masks[row] & bit) != 0 ? term : 0;
      }
    }
  }
};

}  // namespace

template <class Scalar>
Dia<Scalar>::Dia(int height, int width, Span<const int> diagonals, Span<const Scalar> values,
                 const ExecutionSpace& space)
    : Dia(space, checked_diagonals(space, height, width, diagonals, values.size()),
          copy_of(space, "values", values, std::int64_t(values.size()))) {}

template <class Scalar>
void Dia<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
  this->check_vectors(x, y);
  const DiagonalProduct<Scalar> product{Diagonals(pattern_), pattern_.width, this->values().data(), x.data(), y.data()};
  over_rows<5>("breccia::dia_product", this->space(), pattern_.height, product, product.diagonals.count);
}

template <class Scalar>
Converted<Dia<Scalar>> to_dia(const Csr<Scalar>& matrix, double padding_limit) {
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<Dia<Scalar>> {
    const Indices diagonals = occupied_diagonals(csr.space(), csr.pattern(), padding_limit);
    const Dia<Scalar> dia(
        csr.space(),
        {csr.height(), csr.width(), diagonals, allocate_masks(csr.height(), diagonals.size()), csr.entries()},
        allocate_large<Scalar>("values", std::int64_t(diagonals.size()) * csr.height()));
    mark_stored(csr.space(), csr.pattern(), Diagonals(dia.pattern()));
    fill_diagonals(csr, dia);
    return {dia, [=] { fill_diagonals(csr, dia); }};
  });
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Dia<Scalar>& matrix) {
  const CompressedRows rows = stored_rows(matrix.space(), matrix.pattern());
  const Csr<Scalar> csr(matrix.space(), rows, allocate_large<Scalar>("values", rows.entries()));
  fill_rows(matrix, csr, true);
  return {csr, [=] { fill_rows(matrix, csr, false); }};
}

#define BRECCIA_INSTANTIATE(Scalar)                                   \
  template class Dia<Scalar>;                                         \
  template Converted<Dia<Scalar>> to_dia(const Csr<Scalar>&, double); \
  template Converted<Csr<Scalar>> to_csr(const Dia<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
