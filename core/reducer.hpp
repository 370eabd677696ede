#pragma once

#include <array>
#include <breccia/core/communicator.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/small_block.hpp>
#include <memory>
#include <utility>

namespace breccia {

namespace detail {

template <Combine How>
KOKKOS_FORCEINLINE_FUNCTION double combined(double a, double b) {
  return How == Combine::sum ? a + b : larger(a, b);
}

/// Each team reduces its part of the range to `Width` partial results.
template <Combine How, int Width, class Terms>
struct TeamReduction {
  std::int64_t count;
  Terms terms;
  double* partials;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    SmallVector<double, Width> own{};
    const std::int64_t stride = std::int64_t(team.league_size()) * team_threads;
    for (std::int64_t i = std::int64_t(team.league_rank()) * team_threads + team.team_rank(); i < count; i += stride) {
      const SmallVector<double, Width> term = terms(i);
      BRECCIA_UNROLL
      for (int j = 0; j < Width; ++j) own[j] = combined<How>(own[j], term[j]);
    }
    BRECCIA_UNROLL
    for (int j = 0; j < Width; ++j) {
      if (j > 0) team.team_barrier();  // Kokkos reuses its scratch without one
      team.team_reduce(std::conditional_t<How == Combine::sum, Kokkos::Sum<double>, Kokkos::Max<double>>(own[j]));
      if (team.team_rank() == 0) partials[team.league_rank() * Width + j] = own[j];
    }
  }
};

/// A host thread's part, with an accumulator for each vector lane.
template <Combine How, int Width, class Terms>
void reduce_share(std::int64_t begin, std::int64_t end, const Terms terms, double* partials) {
  constexpr int lanes = 8;
  double own[Width][lanes] = {};
  const auto take = [&](std::int64_t i, int lane) {
    const SmallVector<double, Width> term = terms(i);
    BRECCIA_UNROLL
    for (int j = 0; j < Width; ++j) own[j][lane] = combined<How>(own[j][lane], term[j]);
  };
  for (; begin + lanes <= end; begin += lanes) {
    BRECCIA_SIMD
    for (int lane = 0; lane < lanes; ++lane) take(begin + lane, lane);
  }
  for (; begin < end; ++begin) take(begin, 0);
  for (int j = 0; j < Width; ++j) {
    partials[j] = 0;
    for (const double lane : own[j]) partials[j] = combined<How>(partials[j], lane);
  }
}

}  // namespace detail

/// Sums and maxima over all ranks, several in one pass. The order of the operations depends only on
/// the numbers of terms, threads and ranks, so the bits repeat. Copies share their buffer.
class Reducer {
 public:
  static constexpr int max_width = 8;

  Reducer(const ExecutionSpace& space, std::shared_ptr<const Communicator> communicator)
      : space_(space),
        communicator_(std::move(communicator)),
        max_parts_(on_gpu ? divide_up(space.concurrency(), 2 * team_threads) : space.concurrency()),
        partials_(allocate<double, PinnedSpace>("partials", std::size_t(max_parts_) * max_width)) {}

  /// Combines `terms(i)`, a SmallVector<double, Width>, over i in [0, count); a maximum is at
  /// least 0. Each term is evaluated once, and may write to its own index. Collective; fences.
  template <Combine How, int Width, class Terms>
  std::array<double, Width> run(const char* label, std::int64_t count, const Terms& terms) const {
    static_assert(Width <= max_width);
    double* const partials = partials_.data();
    int parts = 1;
    if constexpr (on_gpu) {
      parts = int(std::clamp<std::int64_t>(count / (2 * team_threads), 1, max_parts_));
      Kokkos::parallel_for(label, teams(space_, parts),
                           detail::TeamReduction<How, Width, Terms>{count, terms, partials});
    } else {
      if (worth_threads(space_, count)) parts = max_parts_;
      const auto reduce_parts = [&](int /*share*/, int begin, int end) {
        for (int p = begin; p < end; ++p)
          detail::reduce_share<How, Width>(count * p / parts, count * (p + 1) / parts, terms, partials + p * Width);
      };
      for_each_share(label, space_, parts, reduce_parts, parts > 1 ? thread_work : 1);
    }
    space_.fence();
    std::array<double, Width> result{};
    for (int p = 0; p < parts; ++p)
      for (int j = 0; j < Width; ++j) result[j] = detail::combined<How>(result[j], partials[p * Width + j]);
    communicator_->all_reduce(How, result.data(), Width);
    return result;
  }

 private:
  ExecutionSpace space_;
  std::shared_ptr<const Communicator> communicator_;
  int max_parts_;
  Kokkos::View<double*, PinnedSpace> partials_;
};

/// The value of a Reducer's term that has one component.
using Single = SmallVector<double, 1>;

}  // namespace breccia
