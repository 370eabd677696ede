#include <breccia/core/dispatch.hpp>
#include <breccia/formats/blocking.hpp>
#include <breccia/formats/row_kernels.hpp>

namespace breccia::detail {

namespace {

// Where the blocks are written.
template <int B>
struct BlockOutput {
  int* columns;
  int* starts;
  std::uint8_t* stored;

  // Takes a line of the block that begins at column `left` from the entries [k, end), and returns where it ends.
  KOKKOS_FORCEINLINE_FUNCTION int take_line(int block, int i, int left, const int* scalar_columns, int k,
                                            int end) const {
    const int start = k;
    unsigned bits = 0;
    for (; k < end && scalar_columns[k] < left + B; ++k) bits |= 1U << (scalar_columns[k] - left);
    starts[std::int64_t(block) * B + i] = start;
    stored[std::int64_t(block) * B + i] = bits;
    return k;
  }
};

Blocking allocate_blocks(const CompressedRows& scalars, int size, const Indices& offsets, int count, bool whole) {
  const std::int64_t lines = std::int64_t(count) * size;
  const Pattern blocks{scalars.rows / size, scalars.width / size, offsets, allocate_large<int>("columns", count)};
  return {scalars,
          {size,
           {blocks, true, {}},
           whole ? Vector<std::uint8_t>() : allocate_large<std::uint8_t>("stored", lines),
           scalars.entries()},
          allocate_large<int>("starts", lines)};
}

template <int B>
BlockOutput<B> output_to(const Blocking& blocking) {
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
  const BlockOutput<B> output = output_to<B>(blocking);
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
        for (int i = 0; i < B; ++i) output.starts[block.index * B + i] = offsets[block.row * B + i] + block.place * B;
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
  firsts.count(space);
  const int rows = scalars.rows / B;
  const Indices block_offsets = allocate_large<int>("offsets", rows + 1);
  for_each(
      "breccia::block_offsets", space, rows + 1,
      KOKKOS_LAMBDA(int row) { block_offsets(row) = firsts.before(offsets[row * B]); });

  Blocking blocking = allocate_blocks(scalars, B, block_offsets, firsts.total(space), false);
  const BlockOutput<B> output = output_to<B>(blocking);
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
        for (int i = 0; i < B; ++i) output.take_line(block, i, left, columns, starts[i], offsets[top + i + 1]);
      });
  return blocking;
}

// Calls `take(left, next)` for each block of a block row, with its first column and each row's next
// entry. `take` must move those past the block.
template <int B, class Take>
void merge_rows(const int* offsets, const int* columns, const Take& take) {
  int next[B];
  std::copy_n(offsets, B, next);
  while (true) {
    int least = INT_MAX;
    BRECCIA_UNROLL
    for (int i = 0; i < B; ++i) least = smaller(least, next[i] < offsets[i + 1] ? columns[next[i]] : INT_MAX);
    if (least == INT_MAX) return;
    take(least / B * B, next);
  }
}

// The schedule for host threads, which merge the B rows of a block row.
template <int B>
Blocking merge_blocks(const ExecutionSpace& space, const CompressedRows& scalars) {
  const int *const offsets = scalars.offsets.data(), *const columns = scalars.columns.data();
  const int rows = scalars.rows / B;
  const Indices counted = offsets_for("breccia::count_blocks", space, rows, [=](int row) {
    int count = 0;
    merge_rows<B>(offsets + row * B, columns, [&](int left, int* next) {
      ++count;
      BRECCIA_UNROLL
      for (int i = 0; i < B; ++i)
        while (next[i] < offsets[row * B + i + 1] && columns[next[i]] < left + B) ++next[i];
    });
    return count;
  });
  Blocking blocking = allocate_blocks(scalars, B, counted, counted(rows), false);
  const BlockOutput<B> output = output_to<B>(blocking);
  for_each_host_row("breccia::place_blocks", space, blocking.blocks.blocks, [=](int row, int block, int /*end*/) {
    merge_rows<B>(offsets + row * B, columns, [&](int left, int* next) {
      BRECCIA_UNROLL
      for (int i = 0; i < B; ++i)
        next[i] = output.take_line(block, i, left, columns, next[i], offsets[row * B + i + 1]);
      output.columns[block++] = left / B;
    });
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
Blocking scalars_of(const ExecutionSpace& space, const BsrPattern& pattern) {
  const CompressedRows& blocks = pattern.blocks;
  const int* const offsets = blocks.offsets.data();
  const std::uint8_t* const stored = pattern.stored.data();
  const int entries = checked_count(pattern.entries, "entries"), height = blocks.rows * B;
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
  return {{{height, blocks.width * B, row_offsets, allocate_large<int>("columns", entries)}, blocks.sorted, {}},
          pattern,
          starts};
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
