#include <breccia/core/dispatch.hpp>
#include <breccia/formats/blocking.hpp>
#include <breccia/formats/row_kernels.hpp>
#include <tuple>

namespace breccia::detail {

namespace {

// Takes the line of the block that begins at column `left` from the entries [k, end), and moves k past it.
template <int B>
KOKKOS_FORCEINLINE_FUNCTION std::uint8_t take_line(const int* columns, int left, int& k, int end) {
  unsigned bits = 0;
  for (; k < end && columns[k] < left + B; ++k) bits |= 1U << (columns[k] - left);
  return bits;
}

// Where the blocks are written.
struct BlockOutput {
  int* columns;
  int* starts;
  std::uint8_t* stored;
};

Blocking allocate_blocks(const CompressedRows& scalars, int size, const Indices& offsets, int count, bool whole) {
  const std::int64_t lines = std::int64_t(count) * size;
  const Pattern blocks{scalars.rows / size, scalars.width / size, offsets, allocate_large<int>("columns", count)};
  return {scalars,
          {size,
           {blocks, true, {}},
           whole ? Vector<std::uint8_t>() : allocate_large<std::uint8_t>("stored", lines),
           scalars.entries()},
          in_teams ? allocate_large<int>("starts", lines) : Indices()};
}

BlockOutput output_to(const Blocking& blocking) {
  return {blocking.blocks.blocks.columns.data(), blocking.starts.data(), blocking.blocks.stored.data()};
}

// Most block matrices store whole blocks. Then the row lengths give the pattern, and one pass confirms it.
template <int B>
std::optional<Blocking> whole_blocks(const ExecutionSpace& space, const CompressedRows& scalars) {
  if (scalars.entries() % (B * B) != 0) return std::nullopt;
  const int *const offsets = scalars.offsets.data(), *const columns = scalars.columns.data();
  const int rows = scalars.rows / B;
  const Indices block_offsets = allocate_large<int>("offsets", rows + 1);
  const FirstIndex broken(space);
  for_each(
      "breccia::whole_rows", space, rows + 1, KOKKOS_LAMBDA(int row) {
        const int* const top = offsets + row * B;
        block_offsets(row) = top[0] / (B * B);
        for (int i = 0; row < rows && i < B; ++i)
          if (top[i + 1] - top[i] != (top[B] - top[0]) / (B * B) * B) broken.report(0);
      });
  if (broken.get(space)) return std::nullopt;

  const Blocking blocking = allocate_blocks(scalars, B, block_offsets, scalars.entries() / (B * B), true);
  const BlockOutput output = output_to(blocking);
  stream_entries<B>(
      "breccia::whole_blocks", space, blocking.blocks.blocks,
      KOKKOS_LAMBDA(Entry block) {
        // Columns ascend strictly, so a line's two ends settle it.
        const int left = columns[offsets[block.row * B] + block.place * B] / B * B;
        int differences = 0;
        BRECCIA_UNROLL
        for (int i = 0; i < B; ++i) {
          const int* const line = columns + offsets[block.row * B + i] + block.place * B;
          differences |= (line[0] ^ left) | (line[B - 1] ^ (left + B - 1));
        }
        return differences == 0 ? left / B : -1;
      },
      KOKKOS_LAMBDA(Entry block, int column) {
        if (column < 0) broken.report(0);
        output.columns[block.index] = column;
        for (int i = 0; in_teams && i < B; ++i)
          output.starts[block.index * B + i] = offsets[block.row * B + i] + block.place * B;
      });
  if (broken.get(space)) return std::nullopt;
  return blocking;
}

// The schedule for teams. The first entry of each block, by row and then by column, is marked. The
// blocks before it in its block row are then the marks to its left in each of the B rows.
template <int B>
Blocking search_blocks(const ExecutionSpace& space, const CompressedRows& scalars) {
  const int *const offsets = scalars.offsets.data(), *const columns = scalars.columns.data();
  Marks firsts(space, scalars.entries());
  for_each_entry(
      "breccia::mark_blocks", space, scalars, KOKKOS_LAMBDA(Entry entry) {
        const int left = columns[entry.index] / B * B;
        if (entry.place > 0 && columns[entry.index - 1] >= left) return;
        for (int row = entry.row / B * B; row < entry.row; ++row) {
          const int k = first_above(columns, offsets[row], offsets[row + 1], left - 1);
          if (k < offsets[row + 1] && columns[k] < left + B) return;
        }
        firsts[entry.index] = 1;
      });
  const int count = firsts.count(space);
  const int rows = scalars.rows / B;
  const Indices block_offsets = allocate_large<int>("offsets", rows + 1);
  for_each(
      "breccia::block_offsets", space, rows + 1,
      KOKKOS_LAMBDA(int row) { block_offsets(row) = firsts.before(offsets[row * B]); });

  Blocking blocking = allocate_blocks(scalars, B, block_offsets, count, false);
  const BlockOutput output = output_to(blocking);
  for_each_entry(
      "breccia::place_blocks", space, scalars, KOKKOS_LAMBDA(Entry entry) {
        if (firsts[entry.index] == 0) return;
        const int left = columns[entry.index] / B * B, top = entry.row / B * B;
        int starts[B], block = 0;
        BRECCIA_UNROLL
        for (int i = 0; i < B; ++i) {
          starts[i] = top + i == entry.row ? entry.index
                                           : first_above(columns, offsets[top + i], offsets[top + i + 1], left - 1);
          block += firsts.before(starts[i]) - (i > 0 ? firsts.before(offsets[top + i]) : 0);
        }
        output.columns[block] = left / B;
        BRECCIA_UNROLL
        for (int i = 0; i < B; ++i) {
          output.starts[std::int64_t(block) * B + i] = starts[i];
          output.stored[std::int64_t(block) * B + i] = take_line<B>(columns, left, starts[i], offsets[top + i + 1]);
        }
      });
  return blocking;
}

// The schedule for host threads, which merge the B rows of a block row. There are no more blocks than
// entries, so a block row's wait in a draft, in the place of its entries, until all are counted.
template <int B>
Blocking merge_blocks(const ExecutionSpace& space, const CompressedRows& scalars) {
  struct Block {
    int column;
    std::uint8_t lines[B];
  };
  const int *const offsets = scalars.offsets.data(), *const columns = scalars.columns.data(), rows = scalars.rows / B;
  const Vector<Block> drafts = allocate_large<Block>("draft_blocks", scalars.entries());
  const Counted counted = count_entries("breccia::merge_rows", space, rows, [=, draft = drafts.data()](int row) {
    const int* const top = offsets + row * B;
    int next[B];
    std::copy_n(top, B, next);
    for (int count = 0;; ++count) {
      int least = INT_MAX;
      BRECCIA_UNROLL
      for (int i = 0; i < B; ++i) least = smaller(least, next[i] < top[i + 1] ? columns[next[i]] : INT_MAX);
      if (least == INT_MAX) return count;
      Block block{int(unsigned(least) / B), {}};
      BRECCIA_UNROLL
      for (int i = 0; i < B; ++i) block.lines[i] = take_line<B>(columns, block.column * B, next[i], top[i + 1]);
      draft[top[0] + count] = block;
    }
  });
  Blocking blocking = allocate_blocks(scalars, B, counted.offsets, counted.total, false);
  const BlockOutput output = output_to(blocking);
  for_each_entry<B>("breccia::place_blocks", space, blocking.blocks.blocks, [=, draft = drafts.data()](Entry entry) {
    const Block block = draft[offsets[entry.row * B] + entry.place];
    output.columns[entry.index] = block.column;
    std::copy_n(block.lines, B, output.stored + std::int64_t(entry.index) * B);
  });
  return blocking;
}

template <int B>
Blocking blocks_of(const ExecutionSpace& space, const CompressedRows& scalars) {
  const std::optional<Blocking> whole = whole_blocks<B>(space, scalars);
  if constexpr (B > 1 && in_teams) {
    if (!whole) return search_blocks<B>(space, scalars);
  } else if constexpr (B > 1) {
    if (!whole) return merge_blocks<B>(space, scalars);
  }
  return *whole;
}

// The number of a line among all lines in the order of the scalar rows.
template <int B>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t in_row_order(const int* offsets, int row, int i, int place) {
  return std::int64_t(offsets[row]) * B + (i > 0 ? std::int64_t(offsets[row + 1] - offsets[row]) * i : 0) + place;
}

template <int B>
struct PerLine {
  int at[B];
};

// A line starts after the entries of all lines before it in that order.
template <int B>
std::pair<Indices, Indices> offsets_and_starts(const ExecutionSpace& space, const BsrPattern& pattern) {
  const CompressedRows& blocks = pattern.blocks;
  const int* const offsets = blocks.offsets.data();
  const std::uint8_t* const stored = pattern.stored.data();
  const int height = blocks.rows * B;
  const bool whole = pattern.stored.size() == 0;
  Marks lines(space, std::int64_t(pattern.stored.size()));
  if (!whole) {
    stream_entries<B>(
        "breccia::mark_lines", space, blocks,
        KOKKOS_LAMBDA(Entry block) {
          PerLine<B> masks;
          for (int i = 0; i < B; ++i) masks.at[i] = stored[std::int64_t(block.index) * B + i];
          return masks;
        },
        KOKKOS_LAMBDA(Entry block, const PerLine<B>& masks) {
          for (int i = 0; i < B; ++i) lines[in_row_order<B>(offsets, block.row, i, block.place)] = masks.at[i];
        });
    lines.count(space);
  }
  const auto start_of = KOKKOS_LAMBDA(int row, int i, int place) {
    const std::int64_t line = in_row_order<B>(offsets, row, i, place);
    return whole ? int(line * B) : lines.before(line);
  };
  const Indices row_offsets = allocate_large<int>("offsets", height + 1);
  const Indices starts = allocate_large<int>("starts", std::int64_t(blocks.entries()) * B);
  stream(
      "breccia::scalar_offsets", space, height + 1, KOKKOS_LAMBDA(int row) { return start_of(row / B, row % B, 0); },
      KOKKOS_LAMBDA(int row, int start) { row_offsets(row) = start; });
  stream_entries<B>(
      "breccia::line_starts", space, blocks,
      KOKKOS_LAMBDA(Entry block) {
        PerLine<B> found;
        for (int i = 0; i < B; ++i) found.at[i] = start_of(block.row, i, block.place);
        return found;
      },
      KOKKOS_LAMBDA(Entry block, const PerLine<B>& found) {
        for (int i = 0; i < B; ++i) starts(std::int64_t(block.index) * B + i) = found.at[i];
      });
  return {row_offsets, starts};
}

template <int B>
Blocking scalars_of(const ExecutionSpace& space, const BsrPattern& pattern) {
  const CompressedRows& blocks = pattern.blocks;
  const Indices columns = allocate_large<int>("columns", checked_count(pattern.entries, "entries"));
  Blocking blocking{{{blocks.rows * B, blocks.width * B, {}, columns}, blocks.sorted, {}}, pattern, {}};
  if constexpr (in_teams) {
    std::tie(blocking.scalars.offsets, blocking.starts) = offsets_and_starts<B>(space, pattern);
  } else {
    const int* const offsets = blocks.offsets.data();
    const std::uint8_t* const stored = stored_or_null(pattern);
    const auto row_length = [=](int row) {
      if (stored == nullptr) return (offsets[row / B + 1] - offsets[row / B]) * B;
      int length = 0;
      for (std::int64_t k = offsets[row / B]; k < offsets[row / B + 1]; ++k)
        length += count_bits(stored[k * B + row % B]);
      return length;
    };
    blocking.scalars.offsets = count_entries("breccia::count_lines", space, blocks.rows * B, row_length).offsets;
  }
  return blocking;
}

}  // namespace

void check_block_size(int height, int width, int block_size) {
  with_block_size(block_size,
                  [](auto size) { static_assert(decltype(size)::value <= 8, "a line's bits must fit a byte"); });
  if (checked_count(height, "rows") % block_size != 0 || checked_count(width, "columns") % block_size != 0)
    fail("a matrix of ", height, " x ", width, " does not divide into blocks of ", block_size);
}

Blocking find_blocks(const ExecutionSpace& space, const CompressedRows& scalars, int block_size) {
  check_block_size(scalars.rows, scalars.width, block_size);
  Blocking blocking;
  with_block_size(block_size, [&](auto size) { blocking = blocks_of<decltype(size)::value>(space, scalars); });
  return blocking;
}

Blocking find_scalars(const ExecutionSpace& space, const BsrPattern& blocks) {
  Blocking blocking;
  with_block_size(blocks.block_size, [&](auto size) { blocking = scalars_of<decltype(size)::value>(space, blocks); });
  return blocking;
}

}  // namespace breccia::detail
