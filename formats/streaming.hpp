// Allocation and flat loops for the formats' kernels. Not part of the API.
//
// A template whose instances several files share must launch a named functor. nvcc keeps a lambda's
// helpers in each file, and the linker can pair an instance with those of a file that never set them.
#pragma once

#include <breccia/core/parallel.hpp>
#include <breccia/formats/large_pages.hpp>
#include <climits>
#include <optional>

namespace breccia::detail {

/// Whether work is scheduled for teams of many threads. Such kernels also run, slowly, on the host.
inline constexpr bool in_teams = on_gpu;

/// Indices are ints. The margin lets kernels step past the end without overflow.
inline constexpr int most_indices = INT_MAX - (1 << 16);

/// Throws unless `count` things can be numbered.
inline int checked_count(std::int64_t count, const char* what) {
  if (count < 0 || count > most_indices) fail("there are ", count, ' ', what, ", outside 0 to ", most_indices);
  return int(count);
}

template <class T>
Vector<T> allocate_large(const std::string& label, std::int64_t size) {
  if (size > PTRDIFF_MAX / std::int64_t(sizeof(T))) fail(size, " values cannot be addressed");
  Vector<T> vector = allocate<T>(label, size);
  if (!on_gpu) prefer_large_pages(vector.data(), size * sizeof(T));
  return vector;
}

template <class T>
Vector<T> filled_large(const ExecutionSpace& space, const std::string& label, std::int64_t size, T value) {
  Vector<T> vector = allocate_large<T>(label, size);
  fill(space, vector, value);
  return vector;
}

/// A copy of the caller's array, which must have `size` elements. It is complete on return.
template <class T>
Vector<T> copy_of(const ExecutionSpace& space, const char* what, Span<const T> array, std::int64_t size) {
  if (std::int64_t(array.size()) != size) fail("got ", array.size(), ' ', what, ", but there must be ", size);
  Vector<T> copy = allocate_large<T>(what, size);
  array.copy_to(space, copy);
  space.fence();
  return copy;
}

/// Launches `count` teams, in few enough registers for `Resident` of them to share a multiprocessor.
/// These kernels wait for memory, so they need the threads more than the registers.
template <int Resident, class Kernel>
void launch(const char* label, const ExecutionSpace& space, int count, const Kernel& kernel, int scratch_bytes = 0) {
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<team_threads, Resident>> policy(space, count,
                                                                                          on_gpu ? team_threads : 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight), kernel);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* scratch(const Team& team, int bytes) {
  return static_cast<T*>(team.team_shmem().get_shmem(bytes));
}

/// An index into scratch memory that keeps strides of 8, 16 or 32 out of each other's banks.
KOKKOS_FORCEINLINE_FUNCTION constexpr unsigned skewed(unsigned index) { return index + index / 16; }

/// For formats that are stored slot by slot. Calls `body(row)` on a GPU, and `body(begin, end)` on the
/// host, for runs of rows that stay in the cache from one slot to the next.
template <int Resident, class Body>
void over_rows(const char* label, const ExecutionSpace& space, int rows, const Body& body, int slots) {
  if constexpr (on_gpu) {
    if (rows > 0) launch<Resident>(label, space, divide_up(rows, team_threads), EachIndex<int, Body>{rows, body});
  } else {
    constexpr int run = 1024;
    for_each(
        label, space, divide_up(rows, run), [=](int i) { body(i * run, smaller(i * run + run, rows)); },
        run * smaller(slots, run));
  }
}

/// Calls `body(t)` for each t in [0, team_threads).
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void each_thread([[maybe_unused]] const Team& team, const Body& body) {
  if constexpr (on_gpu) {
    body(int(team.team_rank()));
  } else {
    for (int t = 0; t < team_threads; ++t) body(t);
  }
}

template <int Batch, class Index, class Load, class Store>
struct Batches {
  Index count;
  Load load;
  Store store;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    each_thread(team, [&](int t) {
      const Index first = Index(team.league_rank()) * (Batch * team_threads) + t;
      decltype(load(first)) loaded[Batch];
      BRECCIA_UNROLL
      for (int u = 0; u < Batch; ++u) loaded[u] = load(smaller<Index>(first + u * team_threads, count - 1));
      BRECCIA_UNROLL
      for (int u = 0; u < Batch; ++u)
        if (first + u * team_threads < count) store(first + u * team_threads, loaded[u]);
    });
  }
};

/// Calls `store(i, load(i))` for each i in [0, count). A GPU thread makes `Batch` loads before its first
/// store, which hides their latency. `load` must have no effect.
template <int Batch = 4, class Index, class Load, class Store>
void stream(const char* label, const ExecutionSpace& space, Index count, const Load& load, const Store& store) {
  if (count <= 0) return;
  if constexpr (in_teams) {
    launch<6>(label, space, int(divide_up<Index>(count, Batch * team_threads)),
              Batches<Batch, Index, Load, Store>{count, load, store});
  } else {
    for_each(label, space, count, [=](Index i) { store(i, load(i)); });
  }
}

/// The least of the indices that kernels report.
class FirstIndex {
 public:
  explicit FirstIndex(const ExecutionSpace& space) : least_(filled_large(space, "first_index", 1, INT_MAX)) {}

  KOKKOS_FORCEINLINE_FUNCTION void report(int index) const {
    if (index < least_(0)) Kokkos::atomic_fetch_min(least_.data(), index);
  }
  std::optional<int> get(const ExecutionSpace& space) const {
    const int least = read_one(space, least_, 0);
    return least == INT_MAX ? std::nullopt : std::optional(least);
  }

 private:
  Indices least_;
};

template <class Predicate>
std::optional<int> first_where(const char* label, const ExecutionSpace& space, int count, const Predicate& holds) {
  const FirstIndex first(space);
  stream(
      label, space, count, holds, KOKKOS_LAMBDA(int i, bool found) {
        if (found) first.report(i);
      });
  return first.get(space);
}

}  // namespace breccia::detail
