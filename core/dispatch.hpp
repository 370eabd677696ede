// From run-time sizes to the constants that leaf kernels take.
#pragma once

#include <breccia/core/config.hpp>
#include <breccia/core/error.hpp>
#include <type_traits>

namespace breccia {

/// Calls `call(std::integral_constant<int, value>())` if `value` is one of `Values`, and says so.
template <int... Values, class Call>
bool with_constant(int value, const Call& call) {
  return ((value == Values && (call(std::integral_constant<int, Values>()), true)) || ...);
}

/// Calls `call` with the block size as a constant. Throws if this build has no kernels for it.
template <class Call>
void with_block_size(int block_size, const Call& call) {
  if (with_constant<BRECCIA_BLOCK_SIZES>(block_size, call)) return;
  std::string sizes;
  for (const int size : {BRECCIA_BLOCK_SIZES}) sizes += text(sizes.empty() ? "" : ", ", size);
  fail("block size ", block_size, " is not supported; this build has ", sizes);
}

}  // namespace breccia

// Explicit instantiation, for each scalar of the build and for each pair of a scalar and a type
// that a preconditioner may be stored in.
#if BRECCIA_FLOAT
#define BRECCIA_FOR_SCALARS(instantiate) instantiate(double) instantiate(float)
#define BRECCIA_FOR_PRECISIONS(instantiate) \
  instantiate(double, double) instantiate(double, float) instantiate(float, float) instantiate(float, double)
#else
#define BRECCIA_FOR_SCALARS(instantiate) instantiate(double)
#define BRECCIA_FOR_PRECISIONS(instantiate) instantiate(double, double) instantiate(double, float)
#endif
