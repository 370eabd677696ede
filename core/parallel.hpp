// The launch shapes that all kernels use.
#pragma once

#include <algorithm>
#include <breccia/core/array.hpp>
#include <breccia/core/backend.hpp>
#include <cstdint>

namespace breccia {

/// GPU threads in a team.
inline constexpr int team_threads = 256;

using Team = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T count, T group) {
  return count / group + (count % group != 0 ? 1 : 0);
}

/// Adds 1 to a counter and returns what it held: atomically, if threads may share it.
KOKKOS_FORCEINLINE_FUNCTION int take_number(int& counter, bool shared) {
  return on_gpu || shared ? Kokkos::atomic_fetch_add(&counter, 1) : counter++;
}

/// Teams of `Threads` threads in all, `lanes` to a member. Functors travel as kernel arguments:
/// constant memory would make each launch wait for the last, and cannot be recorded.
template <int Threads = team_threads>
auto teams(const ExecutionSpace& space, int count, int lanes = 1) {
  return Kokkos::Experimental::require(Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Threads, 1>>(
                                           space, count, on_gpu ? Threads / lanes : 1, on_gpu ? lanes : 1),
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// The number of simple steps that repays waking the host's threads.
inline constexpr int thread_work = 8192;

inline bool worth_threads(const ExecutionSpace& space, std::int64_t work) {
  return work >= thread_work && space.concurrency() > 1;
}

namespace detail {

template <class Index, class Body>
struct EachIndex {
  Index count;
  Body body;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t i = std::int64_t(team.league_rank()) * team_threads + team.team_rank();
    if (i < count) body(Index(i));
  }
};

/// Named, since nvcc can call through a null pointer for a lambda in a template that several files instantiate.
template <class T>
struct Constant {
  T* array;
  T value;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const { array[i] = value; }
};

}  // namespace detail

/// Calls `body(share, begin, end)` on one contiguous share of [0, count) for each host thread.
/// `cost` is the rough number of steps that an index takes.
template <class Index, class Body>
void for_each_share(const char* label, const ExecutionSpace& space, Index count, const Body& body, int cost = 1) {
  const std::int64_t shares = worth_threads(space, std::int64_t(count) * cost) ? space.concurrency() : 1;
  if (shares == 1 && !Kokkos::Profiling::profileLibraryLoaded()) return body(0, Index(0), count);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, shares).set_chunk_size(1),
                       [&](std::int64_t share) {
                         body(int(share), Index(count * share / shares), Index(count * (share + 1) / shares));
                       });
}

/// Calls `body(i)` for each i in [0, count), in any order. On a GPU it launches teams, which
/// stream at full bandwidth on every Kokkos version.
template <class Index, class Body>
void for_each(const char* label, const ExecutionSpace& space, Index count, const Body& body, int cost = 1) {
  if (count <= 0) return;
  if constexpr (on_gpu) {
    Kokkos::parallel_for(label, teams(space, int(divide_up<std::int64_t>(count, team_threads))),
                         detail::EachIndex<Index, Body>{count, body});
  } else {
    const auto share = [&](int /*share*/, Index begin, Index end) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store can alias a copy's captures
      const Body local = body;
      for (Index i = begin; i < end; ++i) local(i);
    };
    for_each_share(label, space, count, share, cost);
  }
}

template <class T>
void fill(const ExecutionSpace& space, const Vector<T>& vector, typename Vector<T>::value_type value) {
  for_each("breccia::fill", space, std::int64_t(vector.size()), detail::Constant<T>{vector.data(), value});
}

/// A Vector that holds `value` throughout, in order on `space`.
template <class T>
Vector<T> filled(const ExecutionSpace& space, const std::string& label, std::size_t size, T value) {
  Vector<T> vector = allocate<T>(label, size);
  fill(space, vector, value);
  return vector;
}

}  // namespace breccia
