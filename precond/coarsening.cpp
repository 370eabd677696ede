#include <breccia/core/small_block.hpp>
#include <breccia/precond/coarsening.hpp>

namespace breccia {

namespace {

// Until the coarse points are numbered, coarse_index also holds these.
constexpr int coarse = 0, undecided = -12;

// A coupling is strong if it is at least this share of the strongest in its row.
constexpr double strong_share = 0.25;

// A point with more couplings or dependants than this is left to the smoother: on a coarse grid it
// would make dense rows.
constexpr int hub_size = 1000;

/// Marks the strong entries and the points that need no choosing, and counts each point's dependants.
/// The grids must suit later values too, so a weakly coupled row is coarsened like any other, and one
/// whose couplings are all zero depends on them all.
template <class Real>
void measure_strength(const ExecutionSpace& space, const Csr<Real>& matrix, bool finest, const Splitting& splitting,
                      const Indices& dependants) {
  const CsrRows<Real> a = matrix;
  const int rows = matrix.pattern.rows;
  const bool shared = space.concurrency() > 1;
  const auto measure = KOKKOS_LAMBDA(int i) {
    Real diagonal = 0;
    Real strongest = 0;
    Real positive = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const bool neighbour = a.columns[k] != i;
      diagonal = a.columns[k] == i ? a.values[k] : diagonal;
      strongest = neighbour ? larger(strongest, -a.values[k]) : strongest;
      positive += neighbour ? larger(a.values[k], Real(0)) : 0;
    }
    // Positive couplings alone are those of a mass matrix on a coarse level, which smoothing
    // resolves. On the finest they may be anything.
    const int length = a.offsets[i + 1] - a.offsets[i];
    const bool isolated = length <= 1 || length > hub_size || !is_finite(diagonal) ||
                          (strongest == 0 && positive > 0 && (!finest || positive < Real(0.9) * diagonal));
    bool depends = false;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const int j = a.columns[k];
      const bool strong = !isolated && j != i && -a.values[k] >= Real(strong_share) * strongest;
      splitting.strong(k) = strong ? 1 : 0;
      if (strong) take_number(dependants(j), shared);
      depends |= strong;
    }
    splitting.coarse_index(i) = isolated ? Splitting::isolated : depends ? undecided : coarse;
  };
  for_each("breccia::amg_strength", space, rows, measure, matrix.pattern.mean_length());
}

/// A scrambling of a row's number, which keeps any two of 2^32 apart.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t scramble(std::int64_t row) {
  auto hash = std::uint32_t(row);
  hash = (hash ^ (hash >> 16)) * 0x9e3779b1U;
  hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
  return hash ^ (hash >> 13);
}

/// Ranks the points by their dependants, then at random. Settles those that nothing depends on, and hubs.
Vector<std::int64_t> rank_points(const ExecutionSpace& space, const Halo& halo, const Indices& dependants, int* state) {
  const std::int64_t first = halo.first_global_row();
  auto priorities = allocate<std::int64_t>("amg_priorities", halo.extent());
  halo.add_to_owners(space, dependants.data());
  for_each(
      "breccia::amg_rank_points", space, halo.owned(), KOKKOS_LAMBDA(int i) {
        priorities(i) = std::int64_t(dependants(i)) << 32 | scramble(first + i);
        if (state[i] == undecided && dependants(i) == 0) state[i] = Splitting::fine;
        if (dependants(i) > hub_size) state[i] = Splitting::isolated;
      });
  halo.update_ghosts(space, priorities.data());
  return priorities;
}

/// In each round, undecided points that outrank their undecided neighbours become coarse, and
/// those that depend on a coarse point become fine.
void choose_points(const ExecutionSpace& space, const Pattern& pattern, const Halo& halo, const Splitting& splitting,
                   const std::int64_t* priority) {
  const int rows = pattern.rows;
  const int* const offsets = pattern.offsets.data();
  const int* const columns = pattern.columns.data();
  const std::uint8_t* const strong = splitting.strong.data();
  int* const state = splitting.coarse_index.data();
  // Whether each point was outranked in this round, and after them whether any is still undecided.
  const int any_left = halo.extent();
  const Indices flags = allocate<int>("amg_flags", std::size_t(any_left) + 1);
  do {
    fill(space, flags, 0);
    halo.update_ghosts(space, state);
    for_each(
        "breccia::amg_compete", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] != undecided) return;
          for (int k = offsets[i]; k < offsets[i + 1]; ++k)
            if (const int j = columns[k]; strong[k] != 0 && state[j] == undecided && priority[j] != priority[i])
              flags(priority[j] > priority[i] ? i : j) = 1;
        });
    halo.add_to_owners(space, flags.data());
    for_each(
        "breccia::amg_promote", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] == undecided && flags(i) == 0) state[i] = coarse;
        });
    halo.update_ghosts(space, state);
    for_each(
        "breccia::amg_demote", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] != undecided) return;
          bool covered = false;
          for (int k = offsets[i]; k < offsets[i + 1] && !covered; ++k)
            covered = strong[k] != 0 && state[columns[k]] == coarse;
          if (covered) {
            state[i] = Splitting::fine;
          } else {
            flags(any_left) = 1;
          }
        });
  } while (halo.communicator()->sum(read_one(space, flags, any_left)) > 0);
}

int number_coarse_points(const ExecutionSpace& space, int rows, int* state) {
  const Indices numbers = allocate<int>("amg_numbers", std::size_t(rows) + 1);
  for_each(
      "breccia::amg_count_coarse", space, rows, KOKKOS_LAMBDA(int i) { numbers(i) = state[i] == coarse ? 1 : 0; });
  const int count = counts_to_offsets(space, numbers);
  for_each(
      "breccia::amg_number_coarse", space, rows, KOKKOS_LAMBDA(int i) {
        if (state[i] == coarse) state[i] = numbers(i);
      });
  return count;
}

}  // namespace

template <class Real>
Splitting coarsen(const ExecutionSpace& space, const Csr<Real>& a, const Halo& halo, bool finest) {
  Splitting splitting{0, allocate<int>("amg_coarse_index", halo.extent()),
                      allocate<std::uint8_t>("amg_strong", a.pattern.entries())};
  int* const state = splitting.coarse_index.data();
  const Indices dependants = filled(space, "amg_dependants", halo.extent(), 0);
  measure_strength(space, a, finest, splitting, dependants);
  const Vector<std::int64_t> priorities = rank_points(space, halo, dependants, state);
  choose_points(space, a.pattern, halo, splitting, priorities.data());
  splitting.coarse_rows = number_coarse_points(space, halo.owned(), state);
  return splitting;
}

template Splitting coarsen(const ExecutionSpace&, const Csr<float>&, const Halo&, bool);
template Splitting coarsen(const ExecutionSpace&, const Csr<double>&, const Halo&, bool);

}  // namespace breccia
