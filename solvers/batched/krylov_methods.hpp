// One cycle of each Krylov method. The systems of a tile run in step: one that has stopped takes
// steps of length zero until the others stop too.
#pragma once

#include <breccia/solvers/batched/crew.hpp>
#include <breccia/solvers/batched/krylov.hpp>

namespace breccia::batched {

template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION typename Crew::Real dot(const Crew& crew, const typename Crew::Column& x,
                                                    const typename Crew::Column& y) {
  typename Crew::Real sum{};
  for (int r = 0; r < crew.rows(); ++r) sum += x[r] * y[r];
  return crew.template reduce<Combine::sum>(sum);
}

/// A cycle adds to d, which starts as zero, until ||r - B d|| <= goal. The norm of r is 1.
template <class Crew>
struct Cycle {
  typename Crew::Mask running;
  typename Crew::Real goal;
  typename Crew::Index iterations;
  int max_iterations, restart;

  KOKKOS_FORCEINLINE_FUNCTION void count_iteration() { iterations = running ? iterations + 1 : iterations; }
  KOKKOS_FORCEINLINE_FUNCTION void go_on_if(typename Crew::Mask condition) {
    running = running && condition && iterations < max_iterations;
  }
};

struct Gmres {
  template <class Crew, class Operator, class Column>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Crew& crew, const Operator& b, Cycle<Crew>& cycle, const Column& r,
                                              Column& d) {
    using Real = typename Crew::Real;
    constexpr int longest = smaller(Crew::capacity, +max_restart);
    // A column of the rotated Hessenberg matrix is no longer than the system, so the crew can share
    // it. Its diagonal entry is kept as a reciprocal.
    Column basis[longest], triangle[longest], g, w;
    Real cosine[longest], sine[longest];
    Real residual = Real{} + 1, length = residual;
    for (int i = 0; i < crew.rows(); ++i) w[i] = r[i], g[i] = Real{};

    int k = 0;
    for (; k < smaller(cycle.restart, crew.size()) && crew.any_system(cycle.running); ++k) {
      const Real to_unit = 1 / length;
      for (int i = 0; i < crew.rows(); ++i) {
        basis[k][i] = cycle.running ? w[i] * to_unit : 0;
        triangle[k][i] = Real{};
      }
      b.apply(basis[k], w);
      cycle.count_iteration();

      Real diagonal{};
      for (int j = 0; j <= k; ++j) {
        const Real h = dot(crew, basis[j], w);
        subtract(crew, w, basis[j], h);
        if (j > 0) crew.set(triangle[k], j - 1, cosine[j - 1] * diagonal + sine[j - 1] * h);
        diagonal = j > 0 ? cosine[j - 1] * h - sine[j - 1] * diagonal : h;
      }
      const Real square = dot(crew, w, w), reciprocal = 1 / Crew::root(diagonal * diagonal + square);
      length = Crew::root(square);
      const auto usable = cycle.running && reciprocal > 0 && finite<Crew>(reciprocal);
      cosine[k] = usable ? diagonal * reciprocal : 0;
      sine[k] = usable ? length * reciprocal : 0;
      crew.set(triangle[k], k, reciprocal);
      for (int i = 0; i < crew.rows(); ++i) triangle[k][i] = usable ? triangle[k][i] : 0;
      crew.set(g, k, cosine[k] * residual);
      residual *= -sine[k];
      cycle.go_on_if(Crew::abs(residual) > cycle.goal);
    }
    while (k-- > 0) {
      const Real y = crew.get(g, k) * crew.get(triangle[k], k);
      subtract(crew, g, triangle[k], y);
      subtract(crew, d, basis[k], -y);
    }
  }
};

struct Bicgstab {
  template <class Crew, class Operator, class Column>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Crew& crew, const Operator& b, Cycle<Crew>& cycle,
                                              const Column& shadow, Column& d) {
    using Real = typename Crew::Real;
    Column r, p, v, t;
    for (int i = 0; i < crew.rows(); ++i) r[i] = p[i] = shadow[i];
    Real rho = Real{} + 1;
    // Moves d along `direction`, whose image is given, unless the method has broken down.
    const auto advance = [&](Real step, const Column& direction, const Column& image) {
      cycle.running = cycle.running && finite<Crew>(step);
      for (int i = 0; i < crew.rows(); ++i) d[i] = cycle.running ? d[i] + step * direction[i] : d[i];
      subtract(crew, r, image, step);
      return Crew::root(dot(crew, r, r)) > cycle.goal;
    };
    while (crew.any_system(cycle.running)) {
      cycle.count_iteration();
      b.apply(p, v);
      const Real alpha = rho / dot(crew, shadow, v);
      const auto unfinished = advance(alpha, p, v);
      cycle.running = cycle.running && unfinished;
      b.apply(r, t);
      const Real omega = dot(crew, t, r) / dot(crew, t, t);
      cycle.go_on_if(advance(omega, r, t));
      const Real next_rho = dot(crew, shadow, r), beta = next_rho / rho * (alpha / omega);
      for (int i = 0; i < crew.rows(); ++i) p[i] = r[i] + beta * (p[i] - omega * v[i]);
      rho = next_rho;
      cycle.go_on_if(Crew::abs(rho) > 0);
    }
  }
};

}  // namespace breccia::batched
