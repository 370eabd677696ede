#include <breccia/core/dispatch.hpp>
#include <breccia/formats/blocking.hpp>
#include <breccia/formats/bsr.hpp>
#include <breccia/formats/row_kernels.hpp>

namespace breccia {

using namespace detail;

namespace {

template <int B>
KOKKOS_FORCEINLINE_FUNCTION unsigned line_bits(const std::uint8_t* stored, std::int64_t line) {
  return stored != nullptr ? stored[line] : (1U << B) - 1;
}

const std::uint8_t* stored_or_null(const BsrPattern& pattern) {
  return pattern.stored.size() > 0 ? pattern.stored.data() : nullptr;
}

// Values move in pieces: a line on the host, and single values on a GPU, whose threads then move neighbours.
template <int B, class Scalar>
struct Piece {
  static constexpr int size = in_teams ? 1 : B;  // NOLINT(bugprone-branch-clone): when B is 1
  Scalar values[size];
  int index;      // of its first entry in the scalar rows
  int column;     // of its first value
  unsigned bits;  // which values are entries

  KOKKOS_FORCEINLINE_FUNCTION static Piece locate(const int* starts, const std::uint8_t* stored, std::int64_t piece) {
    const auto line = std::int64_t(std::uint64_t(piece) / (B / size));
    const int j = int(piece - line * (B / size));
    const unsigned all = line_bits<B>(stored, line);
    return {{}, starts[line] + bits_below(all, j), j, all >> j};
  }
};

template <int B, class Scalar>
void fill_blocks(const ExecutionSpace& space, const Blocking& blocking, const Scalar* from, const Vector<Scalar>& to) {
  using Moved = Piece<B, Scalar>;
  const int* const starts = blocking.starts.data();
  const std::uint8_t* const stored = stored_or_null(blocking.blocks);
  stream(
      "breccia::fill_blocks", space, std::int64_t(to.size()) / Moved::size,
      KOKKOS_LAMBDA(std::int64_t i) {
        Moved piece = Moved::locate(starts, stored, i);
        BRECCIA_UNROLL
        for (int j = 0; j < Moved::size; ++j)
          if ((piece.bits >> j & 1) != 0) piece.values[j] = from[piece.index++];
        return piece;
      },
      KOKKOS_LAMBDA(std::int64_t i, const Moved& piece) {
        BRECCIA_UNROLL
        for (int j = 0; j < Moved::size; ++j) to(i * Moved::size + j) = piece.values[j];
      });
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

template <int B, class Scalar>
void fill_rows(const Bsr<Scalar>& bsr, const Blocking& blocking, Scalar* to, bool with_columns) {
  using Moved = Piece<B, Scalar>;
  const int *const starts = blocking.starts.data(), *const block_columns = bsr.pattern().blocks.columns.data();
  const std::uint8_t* const stored = stored_or_null(bsr.pattern());
  const Scalar* const from = bsr.values().data();
  int* const columns = blocking.scalars.columns.data();
  stream(
      "breccia::fill_rows", bsr.space(), std::int64_t(bsr.values().size()) / Moved::size,
      KOKKOS_LAMBDA(std::int64_t i) {
        Moved piece = Moved::locate(starts, stored, i);
        if (with_columns) piece.column += block_columns[std::uint64_t(i) / (B * B / Moved::size)] * B;
        BRECCIA_UNROLL
        for (int j = 0; j < Moved::size; ++j) piece.values[j] = from[i * Moved::size + j];
        return piece;
      },
      KOKKOS_LAMBDA(std::int64_t /*i*/, Moved piece) {
        BRECCIA_UNROLL
        for (int j = 0; j < Moved::size; ++j) {
          if ((piece.bits >> j & 1) == 0) continue;
          if (with_columns) columns[piece.index] = piece.column + j;
          to[piece.index++] = piece.values[j];
        }
      });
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
    Scalar sum = 0;
    BRECCIA_UNROLL
    for (int j = 0; j < B; ++j) {
      const Scalar term = values[line * B + j] * x[columns[block] * B + j];
      sum += (bits >> j & 1) != 0 ? term : 0;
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
Converted<Bsr<Scalar>> to_bsr(const Csr<Scalar>& matrix, int block_size) {
  return then(to_csr(matrix), [=](const Csr<Scalar>& csr) -> Converted<Bsr<Scalar>> {
    const Blocking blocking = find_blocks(csr.space(), csr.pattern(), block_size);
    const Vector<Scalar> values = allocate_large<Scalar>("values", std::int64_t(blocking.starts.size()) * block_size);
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
  template Converted<Bsr<Scalar>> to_bsr(const Csr<Scalar>&, int);                  \
  template Converted<Csr<Scalar>> to_csr(const Bsr<Scalar>&);                       \
  template Converted<BlockMatrix<Scalar>> to_block_matrix(const Csr<Scalar>&, int); \
  template Converted<BlockMatrix<Scalar>> to_block_matrix(const Bsr<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
