#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/core/pattern.hpp>

namespace breccia {

/// Some rows of a matrix: those listed or, without a list, the first `count`.
struct Rows {
  int count;
  const int* list = nullptr;
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int i) const { return list != nullptr ? list[i] : i; }
};

/// A rank's rows, divided into those that read no ghost and those that do.
class RowSplit {
 public:
  RowSplit() = default;
  RowSplit(const ExecutionSpace& space, const Pattern& pattern, const Halo& halo);

  /// Collective. Updates the ghosts of x and calls `work(rows)` until all rows are covered, on the
  /// interior ones while the ghosts travel.
  template <class T, class Work>
  void overlap(const ExecutionSpace& space, const Halo& halo, T* x, int width, const Work& work) const {
    if (!halo.distributed()) return work(Rows{halo.owned()});
    const auto interior = [&] { work(Rows{interior_, order_.data()}); };
    halo.update_ghosts(space, x, width, std::ref(interior));
    work(Rows{halo.owned() - interior_, order_.data() + interior_});
  }

 private:
  Indices order_;  // the interior rows, then the others
  int interior_ = 0;
};

}  // namespace breccia
