// Moves the tests' host data in and out of the library.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <breccia/core/block_matrix.hpp>
#include <breccia/core/config.hpp>
#include <breccia/tests/support/host_system.hpp>
#include <vector>

namespace breccia::test {

inline const std::vector<int> block_sizes{BRECCIA_BLOCK_SIZES};

#if BRECCIA_FLOAT
using Scalars = testing::Types<double, float>;
#else
using Scalars = testing::Types<double>;
#endif
/// The types that a preconditioner is stored in.
using Reals = testing::Types<double, float>;

/// The relative error of a short computation in T.
template <class T>
constexpr double rounding = 100 * std::numeric_limits<T>::epsilon();

template <class To, class From>
std::vector<To> convert(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

/// The values as T holds them.
template <class T>
Values rounded(const Values& values) {
  return convert<double>(convert<T>(values));
}

template <class T>
Vector<T> upload(const Values& values) {
  return to_device(ExecutionSpace(), "test", convert<T>(values));
}

template <class T>
Values download(const Vector<T>& vector) {
  return convert<double>(to_host(ExecutionSpace(), vector));
}

template <class Scalar = double>
BlockMatrix<Scalar> upload(const HostMatrix& host) {
  BlockMatrix<Scalar> a(host.block_size, host.offsets, host.columns);
  if constexpr (std::is_same_v<Scalar, double>) {
    a.set_values(host.values);
  } else {
    a.set_values(convert<Scalar>(host.values));
  }
  return a;
}

inline auto refuses(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

}  // namespace breccia::test
