#include <breccia/core/small_block.hpp>
#include <breccia/precond/coarsening.hpp>

namespace breccia {

namespace {

// Until the coarse points are numbered, coarse_index also holds these.
constexpr int coarse = 0, undecided = -3;

// A point with more couplings or dependants than this is left to the smoother: on a coarse grid it
// would make dense rows.
constexpr int hub_size = 1000;

/// Marks the strong entries and the points that need no choosing, and counts each point's dependants.
/// The grids must suit later values too, so a weakly coupled row is coarsened like any other, and one
/// whose couplings are all zero depends on them all.
template <class Real>
void measure_strength(const ExecutionSpace& space, const Csr<Real>& matrix, bool finest, const Splitting& splitting,
                      const Indices& dependants) {
  const Real threshold = Real(KNOB("THETA", 0.25));
  const CsrRows<Real> a = matrix;
  const int rows = matrix.pattern.rows;
  const bool shared = on_gpu || space.concurrency() > 1;
  const auto measure = KOKKOS_LAMBDA(int i) {
    Real diagonal = 0;
    Real strongest = 0;
    Real positive = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const bool own = a.columns[k] == i;
      diagonal = own ? a.values[k] : diagonal;
      strongest = own ? strongest : larger(strongest, -a.values[k]);
      positive += own ? 0 : larger(a.values[k], Real(0));
    }
    // Positive couplings alone are those of a mass matrix on a coarse level, which smoothing
    // resolves. On the finest they may be anything.
    const int length = a.offsets[i + 1] - a.offsets[i];
    const bool isolated = length <= 1 || length > hub_size ||
                          (strongest == 0 && positive > 0 && (!finest || positive < Real(0.9) * diagonal));
    bool depends = false;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const int j = a.columns[k];
      const bool strong = !isolated && j != i && j < rows && -a.values[k] >= threshold * strongest;
      splitting.strong(k) = strong ? 1 : 0;
      if (strong) shared ? Kokkos::atomic_add(&dependants(j), 1) : void(++dependants(j));
      depends |= strong;
    }
    splitting.coarse_index(i) = isolated ? Splitting::isolated : depends ? undecided : coarse;
  };
  for_each("breccia::amg_strength", space, rows, measure, matrix.pattern.mean_length());
}

/// Ranks points by their dependants, then by a scrambling of their index that has no ties.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t priority(int dependants, int i) {
  auto hash = std::uint32_t(i);
  hash = (hash ^ (hash >> 16)) * 0x9e3779b1U;
  hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
  return std::uint64_t(dependants) << 32 | (hash ^ (hash >> 13));
}

/// In each round, undecided points that outrank their undecided neighbours become coarse, and
/// those that depend on a coarse point become fine.
void choose_points(const ExecutionSpace& space, const Pattern& pattern, const Splitting& splitting,
                   const Indices& dependants) {
  const int rows = pattern.rows;
  const int* const offsets = pattern.offsets.data();
  const int* const columns = pattern.columns.data();
  const std::uint8_t* const strong = splitting.strong.data();
  int* const state = splitting.coarse_index.data();
  // The last round in which each point was outranked, and after them the last in which any was open.
  const Indices lost = filled(space, "amg_lost", std::size_t(rows) + 1, 0);

  for_each(
      "breccia::amg_unneeded", space, rows, KOKKOS_LAMBDA(int i) {
        if (state[i] == undecided && dependants(i) == 0) state[i] = Splitting::fine;
        if (dependants(i) > hub_size) state[i] = Splitting::isolated;
      });
  for (int round = 1; read_one(space, lost, rows) == round - 1; ++round) {
    for_each(
        "breccia::amg_compete", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] != undecided) return;
          const std::uint64_t own = priority(dependants(i), i);
          for (int k = offsets[i]; k < offsets[i + 1]; ++k)
            if (const int j = columns[k]; strong[k] != 0 && state[j] == undecided)
              lost(priority(dependants(j), j) > own ? i : j) = round;
        });
    for_each(
        "breccia::amg_promote", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] == undecided && lost(i) != round) state[i] = coarse;
        });
    for_each(
        "breccia::amg_demote", space, rows, KOKKOS_LAMBDA(int i) {
          if (state[i] != undecided) return;
          bool covered = false;
          for (int k = offsets[i]; k < offsets[i + 1] && !covered; ++k)
            covered = strong[k] != 0 && state[columns[k]] == coarse;
          (covered ? state[i] : lost(rows)) = covered ? Splitting::fine : round;
        });
  }
}

int number_coarse_points(const ExecutionSpace& space, const Indices& state) {
  const int rows = int(state.size());
  const Indices numbers = allocate<int>("amg_numbers", state.size() + 1);
  for_each(
      "breccia::amg_count_coarse", space, rows, KOKKOS_LAMBDA(int i) { numbers(i) = state(i) == coarse ? 1 : 0; });
  const int count = counts_to_offsets(space, numbers);
  for_each(
      "breccia::amg_number_coarse", space, rows, KOKKOS_LAMBDA(int i) {
        if (state(i) == coarse) state(i) = numbers(i);
      });
  return count;
}

}  // namespace

template <class Real>
Splitting coarsen(const ExecutionSpace& space, const Csr<Real>& a, bool finest) {
  Splitting splitting{0, allocate<int>("amg_coarse_index", a.pattern.rows),
                      allocate<std::uint8_t>("amg_strong", a.pattern.entries())};
  const Indices dependants = filled(space, "amg_dependants", a.pattern.rows, 0);
  measure_strength(space, a, finest, splitting, dependants);
  choose_points(space, a.pattern, splitting, dependants);
  splitting.coarse_rows = number_coarse_points(space, splitting.coarse_index);
  return splitting;
}

template Splitting coarsen(const ExecutionSpace&, const Csr<float>&, bool);
template Splitting coarsen(const ExecutionSpace&, const Csr<double>&, bool);

}  // namespace breccia
