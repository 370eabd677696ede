#pragma once

#include <breccia/solvers/batched/factors.hpp>

namespace breccia::batched {

/// The arrays of one call. Without `matrices` it only solves, and without `b` it only factors.
template <class Scalar>
struct LuTask {
  const Scalar* matrices;
  const Scalar* b;
  Scalar* x;
  FactorStorage<Scalar> storage;
  Status* factor_status;
  Status* status;
};

/// The kernel for systems of up to `Size` rows, which `Workers` factor in panels of `Width` columns.
template <class Workers, int Size, int Width = Size>
struct LuKernel {
  using Crew = Workers;
  static constexpr int capacity = Size;
  static constexpr bool one_panel = Width == Size;
  static constexpr int registers = Width * sizeof(typename Crew::Column) / 4 + (one_panel ? 48 : 80);
  static_assert(Size <= Crew::capacity);

  LuTask<typename Crew::Scalar> task;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew) const {
    Factors<Crew, Width, one_panel> factors(crew, task.storage);
    typename Crew::Column y, x;
    typename Crew::Index status;
    if (task.matrices != nullptr) {
      status = factors.factor(task.matrices, task.b == nullptr);
    } else {
      status = crew.read_one(task.factor_status);
      factors.load();
    }
    if (task.b != nullptr) {
      crew.read(task.b, y);
      status = factors.solve(y, x, status);
      crew.write(task.x, x);
    } else {
      crew.write_one(task.factor_status, status);
    }
    crew.write_one(task.status, status);
  }
};

}  // namespace breccia::batched
