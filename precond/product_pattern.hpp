// The pattern of a product A B. B offers `column_after(row, column)`, and `for_row(row, visit)`, whose
// negative columns are no entries.
#pragma once

#include <breccia/core/intrinsics.hpp>
#include <breccia/precond/csr.hpp>
#include <breccia/precond/interpolation.hpp>
#include <climits>
#include <utility>

namespace breccia {

/// A dense row has room for the negative columns before it, and a cache line of its own.
inline std::size_t dense_row_size(int width) { return std::size_t(width) + 16; }

// Merging costs a row its terms times its columns, so past these it is left to a whole team.
inline constexpr int most_merged_terms = 64;
inline constexpr int most_merged_columns = 160;

/// Counts the columns of each row of a product into `offsets` or, given `columns`, lists them.
/// Rows whose first slot in `wanted` is unused stay empty.
template <class Factor>
struct ProductRow {
  const int* a_offsets;
  const int* a_columns;
  Factor b;
  const int* wanted;
  int rows;
  int* offsets;
  int* columns;
  int* long_rows;  // their number, and then those that the count has met

  KOKKOS_FORCEINLINE_FUNCTION int end_of(int i) const {
    return a_offsets[wanted == nullptr || wanted[std::int64_t(i) * slots] >= 0 ? i + 1 : i];
  }

  /// Merges the rows of B, and so lists the columns in order.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int i = team.league_rank() * team.team_size() + team.team_rank();
    if (i >= rows) return;
    const auto terms = Kokkos::ThreadVectorRange(team, a_offsets[i], end_of(i));
    bool is_long = end_of(i) - a_offsets[i] > most_merged_terms ||
                   (columns != nullptr && offsets[i + 1] - offsets[i] > most_merged_columns);
    int count = 0;
    for (int last = -1, next = 0; !is_long; last = next, is_long = ++count > most_merged_columns) {
      Kokkos::parallel_reduce(
          terms, [&](int k, int& least) { least = smaller(least, b.column_after(a_columns[k], last)); },
          Kokkos::Min<int>(next));
      if (next == INT_MAX) break;
      if (columns != nullptr) Kokkos::single(Kokkos::PerThread(team), [&] { columns[offsets[i] + count] = next; });
    }
    if (columns != nullptr) return;
    Kokkos::single(Kokkos::PerThread(team), [&] {
      offsets[i] = count;
      if (is_long) long_rows[1 + Kokkos::atomic_fetch_add(long_rows, 1)] = i;
    });
  }

  /// Lists the columns as they are met.
  void scatter(int begin, int end, int width) const {
    std::vector<int> last_rows(dense_row_size(width), -1);
    std::vector<int> met(dense_row_size(width));
    int* const last_row = last_rows.data() + slots;
    for (int i = begin; i < end; ++i) {
      std::fill_n(last_rows.begin(), slots, i);
      int count = 0;
      for (int k = a_offsets[i], stop = end_of(i); k < stop; ++k)
        b.for_row(a_columns[k], [&](int j, std::int64_t /*entry*/) {
          met[count] = j;
          count += std::exchange(last_row[j], i) != i ? 1 : 0;
        });
      if (columns != nullptr) {
        std::copy_n(met.begin(), count, columns + offsets[i]);
      } else {
        offsets[i] = count;
      }
    }
  }
};

/// The same for the long rows: a team marks their columns in a bitmap, one window of it at a time.
template <class Factor>
struct LongProductRows : ProductRow<Factor> {
  int width;

  KOKKOS_FORCEINLINE_FUNCTION int thread_words() const { return smaller(divide_up(width, 32 * team_threads), 31); }
  std::size_t scratch_bytes() const { return sizeof(unsigned) * thread_words() * team_threads; }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int words = thread_words(), window = 32 * words * team_threads;
    auto* const bits = static_cast<unsigned*>(team.team_shmem().get_shmem(sizeof(unsigned) * words * team_threads));
    unsigned* const own = bits + team.team_rank() * words;
    for (int n = team.league_rank(); n < this->long_rows[0]; n += team.league_size()) {
      const int i = this->long_rows[1 + n];
      int count = 0;
      for (std::int64_t first = 0; first < width; first += window) {
        for (int w = 0; w < words; ++w) own[w] = 0;
        team.team_barrier();
        for (int k = this->a_offsets[i] + team.team_rank(); k < this->end_of(i); k += team_threads)
          this->b.for_row(this->a_columns[k], [&](int j, std::int64_t /*entry*/) {
            if (j >= first && j - first < window) Kokkos::atomic_fetch_or(bits + (j - first) / 32, 1U << j % 32);
          });
        team.team_barrier();
        int found = 0;
        for (int w = 0; w < words; ++w) found += detail::count_bits(own[w]);
        int place = count + team.team_scan(found);
        for (int w = 0; w < words && this->columns != nullptr; ++w)
          for (unsigned left = own[w]; left != 0; left &= left - 1)
            this->columns[this->offsets[i] + place++] =
                int(first) + 32 * int(own + w - bits) + detail::count_bits(~left & (left - 1));
        team.team_barrier();
        team.team_reduce(Kokkos::Sum<int>(found));
        count += found;
      }
      if (this->columns == nullptr && team.team_rank() == 0) this->offsets[i] = count;
    }
  }
};

template <class Factor>
Pattern product_pattern(const ExecutionSpace& space, const Pattern& a, const Factor& b, int width, const int* wanted) {
  Pattern product{a.rows, width, allocate<int>("amg_offsets", std::size_t(a.rows) + 1), {}};
  const Indices long_rows = filled(space, "amg_long_rows", on_gpu ? std::size_t(a.rows) + 1 : 0, 0);
  ProductRow<Factor> kernel{a.offsets.data(), a.columns.data(),       b,       wanted,
                            a.rows,           product.offsets.data(), nullptr, long_rows.data()};
  const auto run = [&](const char* label) {
    if constexpr (on_gpu) {
      launch_rows(label, space, a.rows, a.mean_length(), lanes_for(a, 2), kernel);
      const LongProductRows<Factor> rest{kernel, width};
      Kokkos::parallel_for(
          label, teams(space, 2 * team_threads).set_scratch_size(0, Kokkos::PerTeam(rest.scratch_bytes())), rest);
    } else {
      for_each_share(
          label, space, a.rows, [&](int /*share*/, int begin, int end) { kernel.scatter(begin, end, width); },
          4 * a.mean_length());
    }
  };
  run("breccia::amg_count_product");
  product.columns = allocate<int>("amg_columns", counts_to_offsets(space, product.offsets));
  kernel.columns = product.columns.data();
  if (product.entries() > 0) run("breccia::amg_list_product");
  space.fence();  // before the list is freed
  return product;
}

}  // namespace breccia
