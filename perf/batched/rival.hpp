#pragma once

#include <breccia/core/array.hpp>
#include <breccia/solvers/batched/shape.hpp>
#include <memory>
#include <string>
#include <utility>

namespace breccia::perf {

/// Another library's LU on column-major matrices: cuBLAS's on CUDA, and else a loop over OpenBLAS's.
/// It works in place, in order on the default execution space.
template <class Scalar>
class Rival {
 public:
  virtual ~Rival() = default;
  virtual void factor() = 0;
  /// `x` holds b at first.
  virtual void solve(Scalar* x) = 0;
  /// For each system, LAPACK's `info` from the factorisation.
  virtual const Indices& info() const = 0;
};

template <class Scalar>
std::unique_ptr<Rival<Scalar>> make_rival(const batched::Shape& shape, Scalar* matrices);

#define BRECCIA_INSTANTIATE_RIVAL(Scalar) \
  template std::unique_ptr<Rival<Scalar>> make_rival(const batched::Shape&, Scalar*);

std::string rival_name();

/// The one of a library's two routines that takes Scalar.
template <class Scalar, class ForFloat, class ForDouble>
auto routine(ForFloat for_float, ForDouble for_double) {
  return std::get < std::is_same_v<Scalar, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

}  // namespace breccia::perf
