#include <breccia/core/dispatch.hpp>
#include <breccia/formats/blocking.hpp>
#include <breccia/formats/bsr.hpp>
#include <breccia/formats/row_kernels.hpp>
#include <cstring>

namespace breccia {

using namespace detail;

namespace {

template <int B>
KOKKOS_FORCEINLINE_FUNCTION unsigned line_bits(const std::uint8_t* stored, std::int64_t line) {
  return stored != nullptr ? stored[line] : (1U << B) - 1;
}

// `value` if `bit` is 1 and zero if it is 0, without a branch, which could not be predicted.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar kept(Scalar value, unsigned bit) {
  std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t> bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits &= -int(bit);
  memcpy(&value, &bits, sizeof bits);
  return value;
}

// Where a value of a block is among the scalar entries, or -1 for padding.
template <int B>
struct EntryOfSlot {
  const int* starts;
  const std::uint8_t* stored;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(std::uint64_t slot) const {
    const unsigned bits = line_bits<B>(stored, slot / B);
    const int entry = starts[slot / B] + bits_below(bits, slot % B);
    return (bits >> slot % B & 1) != 0 ? entry : -1;
  }
};

// The host's walk, in the order of the scalar rows. Calls `visit(slot, column, entry, last, real)` for each
// value of each block. `entry` is the next entry, which it is if `real`, and `last` the block row's last.
template <int B, class Visit>
void for_each_slot(const char* label, const ExecutionSpace& space, const Blocking& blocking, const Visit& visit) {
  const int *const offsets = blocking.scalars.offsets.data(), *const columns = blocking.blocks.blocks.columns.data();
  const auto walk = [&](const auto& bits_of) {
    for_each_host_row(label, space, blocking.blocks.blocks, [=](int row, std::int64_t begin, std::int64_t end) {
      int entry = offsets[row * B];
      const int last = offsets[row * B + B] - 1;
      for (int i = 0; i < B; ++i) {
        for (std::int64_t block = begin; block < end; ++block) {
          const unsigned bits = bits_of(block * B + i);
          const int left = columns[block] * B;
          BRECCIA_UNROLL
          for (int j = 0; j < B; ++j) {
            visit((block * B + i) * B + j, left + j, entry, last, bits >> j & 1);
            entry += int(bits >> j & 1);
          }
        }
      }
    });
  };
  const std::uint8_t* const stored = stored_or_null(blocking.blocks);
  if (stored == nullptr) return walk([](std::int64_t /*line*/) { return ~0U; });
  walk([=](std::int64_t line) { return stored[line]; });
}

template <int B, class Scalar>
void fill_blocks_in_teams(const ExecutionSpace& space, const Blocking& blocking, const Scalar* from,
                          const Vector<Scalar>& to) {
  const EntryOfSlot<B> entry_of{blocking.starts.data(), stored_or_null(blocking.blocks)};
  stream(
      "breccia::fill_blocks", space, std::int64_t(to.size()),
      KOKKOS_LAMBDA(std::int64_t slot) {
        const int entry = entry_of(slot);
        return entry >= 0 ? from[entry] : 0;
      },
      KOKKOS_LAMBDA(std::int64_t slot, Scalar value) { to(slot) = value; });
}

template <int B, class Scalar>
void fill_blocks(const ExecutionSpace& space, const Blocking& blocking, const Scalar* from, const Vector<Scalar>& to) {
  if constexpr (in_teams) {
    fill_blocks_in_teams<B>(space, blocking, from, to);
  } else {
    for_each_slot<B>("breccia::fill_blocks", space, blocking,
                     [=, values = to.data()](std::int64_t slot, int /*column*/, int entry, int last, unsigned real) {
                       values[slot] = kept(from[smaller(entry, last)], real);
                     });
  }
}

template <class Scalar>
std::function<void()> block_filler(const Csr<Scalar>& csr, const Blocking& blocking, const Vector<Scalar>& to) {
  const auto fill = [=] {
    with_block_size(blocking.blocks.block_size, [&](auto size) {
      fill_blocks<decltype(size)::value>(csr.space(), blocking, csr.values().data(), to);
    });
  };
  fill();
  return fill;
}

template <class Scalar>
struct Placed {
  int entry;
  int column;
  Scalar value;
};

template <int B, class Scalar>
void fill_rows_in_teams(const Bsr<Scalar>& bsr, const Blocking& blocking, Scalar* to, bool with_columns) {
  const EntryOfSlot<B> entry_of{blocking.starts.data(), stored_or_null(bsr.pattern())};
  const int* const block_columns = bsr.pattern().blocks.columns.data();
  const Scalar* const from = bsr.values().data();
  int* const columns = blocking.scalars.columns.data();
  stream(
      "breccia::fill_rows", bsr.space(), std::int64_t(bsr.values().size()),
      KOKKOS_LAMBDA(std::uint64_t slot) {
        return Placed<Scalar>{entry_of(slot), with_columns ? block_columns[slot / (B * B)] * B + int(slot % B) : 0,
                              from[slot]};
      },
      KOKKOS_LAMBDA(std::int64_t /*slot*/, Placed<Scalar> item) {
        if (item.entry < 0) return;
        if (with_columns) columns[item.entry] = item.column;
        to[item.entry] = item.value;
      });
}

template <int B, class Scalar>
void fill_rows(const Bsr<Scalar>& bsr, const Blocking& blocking, Scalar* to, bool with_columns) {
  if constexpr (in_teams) {
    fill_rows_in_teams<B>(bsr, blocking, to, with_columns);
  } else {
    const Scalar* const from = bsr.values().data();
    int* const columns = blocking.scalars.columns.data();
    for_each_slot<B>("breccia::fill_rows", bsr.space(), blocking,
                     [=](std::int64_t slot, int column, int entry, int last, unsigned /*real*/) {
                       if (entry > last) return;
                       // Padding is written too, and then overwritten.
                       if (with_columns) columns[entry] = column;
                       to[entry] = from[slot];
                     });
  }
}

template <class Scalar>
void copy_without_padding(const Bsr<Scalar>& bsr, const Vector<Scalar>& to) {
  const std::uint8_t* const stored = stored_or_null(bsr.pattern());
  const Scalar* const from = bsr.values().data();
  const int size = bsr.pattern().block_size;
  for_each(
      "breccia::copy_blocks", bsr.space(), std::int64_t(to.size()), KOKKOS_LAMBDA(std::int64_t i) {
        to(i) = stored == nullptr || (stored[i / size] >> i % size & 1) != 0 ? from[i] : 0;
      });
}

template <int B, class Scalar>
struct LineTerm {
  const int* columns;
  const std::uint8_t* stored;
  const Scalar* values;
  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int block, int i) const {
    const std::int64_t line = std::int64_t(block) * B + i;
    const unsigned bits = line_bits<B>(stored, line);
    if (i == 0) prefetch<B * B>(values + line * B);
    Scalar sum = 0;
    BRECCIA_UNROLL
    for (int j = 0; j < B; ++j) {
      sum += kept(values[line * B + j] * x[columns[block] * B + j], bits >> j & 1);
    }
    return sum;
  }
};

BsrPattern checked_blocks(const ExecutionSpace& space, int height, int width, int size, Span<const int> offsets,
                          Span<const int> columns) {
  check_block_size(height, width, size);
  return {size,
          checked_rows(space, height / size, width / size, offsets, columns, "block "),
          {},
          std::int64_t(columns.size()) * size * size};
}

void check_square(int height, int width) {
  if (height != width) fail("the matrix is ", height, " x ", width, ", not square");
}

template <class Scalar>
BlockMatrix<Scalar> matrix_on(const ExecutionSpace& space, const BsrPattern& pattern) {
  space.fence();  // the pattern is read from outside this instance
  return BlockMatrix<Scalar>(pattern.block_size, pattern.blocks.offsets, pattern.blocks.columns, space);
}

}  // namespace

template <class Scalar>
Bsr<Scalar>::Bsr(int height, int width, int block_size, Span<const int> offsets, Span<const int> columns,
                 Span<const Scalar> values, const ExecutionSpace& space)
    : Bsr(space, checked_blocks(space, height, width, block_size, offsets, columns),
          copy_of(space, "values", values, std::int64_t(values.size()))) {
  if (std::int64_t(values.size()) != this->entries())
    fail("got ", values.size(), " values, but ", columns.size(), " blocks of size ", block_size, " hold ",
         this->entries());
}

template <class Scalar>
void Bsr<Scalar>::apply(const Vector<const Scalar>& x, const Vector<Scalar>& y) const {
  this->check_vectors(x, y);
  with_block_size(pattern_.block_size, [&](auto size) {
    constexpr int b = decltype(size)::value;
    const LineTerm<b, Scalar> term{pattern_.blocks.columns.data(), stored_or_null(pattern_), this->values().data(),
                                   x.data()};
    sum_rows<b>("breccia::bsr_product", this->space(), pattern_.blocks, term, false, y.data());
  });
}

template <class Scalar>
Converted<Bsr<Scalar>> to_bsr(const Csr<Scalar>& matrix, int block_size, double padding_limit) {
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<Bsr<Scalar>> {
    const Blocking blocking = find_blocks(csr.space(), csr.pattern(), block_size);
    const std::int64_t blocks = blocking.blocks.blocks.entries(), size = blocks * block_size * block_size;
    check_padding(size - csr.entries(), csr.entries(), padding_limit, "block CSR would have ", blocks, " blocks of ",
                  block_size, " x ", block_size);
    const Vector<Scalar> values = allocate_large<Scalar>("values", size);
    return {Bsr<Scalar>(csr.space(), blocking.blocks, values), block_filler(csr, blocking, values)};
  });
}

template <class Scalar>
Converted<Csr<Scalar>> to_csr(const Bsr<Scalar>& matrix) {
  const Blocking blocking = find_scalars(matrix.space(), matrix.pattern());
  const Csr<Scalar> csr(matrix.space(), blocking.scalars, allocate_large<Scalar>("values", matrix.entries()));
  const auto fill = [=](bool with_columns) {
    with_block_size(matrix.pattern().block_size, [&](auto size) {
      fill_rows<decltype(size)::value>(matrix, blocking, csr.values().data(), with_columns);
    });
  };
  fill(true);
  return then(Converted<Csr<Scalar>>{csr, [=] { fill(false); }}, [](const Csr<Scalar>& rows) { return to_csr(rows); });
}

template <class Scalar>
Converted<BlockMatrix<Scalar>> to_block_matrix(const Csr<Scalar>& matrix, int block_size) {
  check_square(matrix.height(), matrix.width());
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<BlockMatrix<Scalar>> {
    const Blocking blocking = find_blocks(csr.space(), csr.pattern(), block_size);
    const BlockMatrix<Scalar> blocks = matrix_on<Scalar>(csr.space(), blocking.blocks);
    return {blocks, block_filler(csr, blocking, blocks.values())};
  });
}

template <class Scalar>
Converted<BlockMatrix<Scalar>> to_block_matrix(const Bsr<Scalar>& matrix) {
  check_square(matrix.height(), matrix.width());
  if (!matrix.pattern().blocks.sorted)
    return to_block_matrix(matrix, matrix.pattern().block_size);  // it may hold duplicates
  const BlockMatrix<Scalar> blocks = matrix_on<Scalar>(matrix.space(), matrix.pattern());
  copy_without_padding(matrix, blocks.values());
  return {blocks, [=] { copy_without_padding(matrix, blocks.values()); }};
}

#define BRECCIA_INSTANTIATE(Scalar)                                                 \
  template class Bsr<Scalar>;                                                       \
  template Converted<Bsr<Scalar>> to_bsr(const Csr<Scalar>&, int, double);          \
  template Converted<Csr<Scalar>> to_csr(const Bsr<Scalar>&);                       \
  template Converted<BlockMatrix<Scalar>> to_block_matrix(const Csr<Scalar>&, int); \
  template Converted<BlockMatrix<Scalar>> to_block_matrix(const Bsr<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
