// What is behind the C API's handles, and the passage of its arguments and errors.
#pragma once

#include <breccia/interop/c/breccia.h>

#include <breccia/breccia.hpp>
#include <breccia/core/reducer.hpp>
#include <cmath>
#include <functional>
#include <optional>
#include <variant>

namespace breccia::c {

#if BRECCIA_FLOAT
template <template <class> class Of>
using EitherScalar = std::variant<Of<double>, Of<float>>;
#else
template <template <class> class Of>
using EitherScalar = std::variant<Of<double>>;
#endif

/// A failure that has a code of its own.
struct Coded : Error {
  Coded(breccia_code own, const std::string& message) : Error(message), code(own) {}
  breccia_code code;
};

/// Runs `body`, and turns what it throws into a code and a message.
breccia_code guarded(const std::function<void()>& body) noexcept;
void start_kokkos();

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(name, " is NULL");
  return *pointer;
}

/// Where the caller wants a result, which is NULL unless the call succeeds.
template <class T>
T*& cleared(T** place) {
  return required(place, "the place for the result") = nullptr;
}

/// Leaves no earlier convergence in the result of a call that is refused.
inline void clear(breccia_result* result) {
  if (result != nullptr) *result = {BRECCIA_NOT_RUN, 0, NAN, 0, -1, nullptr, 0, 0, 0, 0};
}

/// The caller's array of T.
template <class T, class Pointer>
Span<T> span(const char* name, Pointer* data, std::int64_t size, breccia_memory memory = BRECCIA_HOST) {
  if (size < 0 || (size > 0 && data == nullptr))
    fail(name, data == nullptr ? " is NULL, and" : "", " has ", size, " entries");
  if (memory != BRECCIA_HOST && memory != BRECCIA_DEVICE) fail("the kind of memory is ", int(memory), ", not 0 or 1");
  if (memory == BRECCIA_DEVICE) return wrap<MemorySpace>(static_cast<T*>(data), size);
  return wrap(static_cast<T*>(data), size);
}

template <class T>
std::vector<T> copied(const char* name, const T* data, std::int64_t size, breccia_memory memory = BRECCIA_HOST) {
  const Span<const T> array = span<const T>(name, data, size, memory);
  if (!on_gpu || !array.resident()) return {data, data + size};
  std::vector<T> host(size);
  Kokkos::deep_copy(wrap(host.data(), size), wrap<MemorySpace>(data, size));
  return host;
}

/// Takes the arguments of a collective call, so that all ranks refuse one that is bad on any.
template <class T>
struct Arguments {
  using Scalar = T;
  const Communicator& ranks;

  template <class Take>
  auto agreed(const Take& take) const {
    std::optional<decltype(take())> taken;
    ranks.together([&] { taken.emplace(take()); });
    return std::move(*taken);
  }
  Span<const T> in(const char* name, const void* data, std::int64_t size, breccia_memory memory) const {
    return agreed([&] { return span<const T>(name, data, size, memory); });
  }
  Span<T> out(const char* name, void* data, std::int64_t size, breccia_memory memory) const {
    return agreed([&] { return span<T>(name, data, size, memory); });
  }
};

template <class Scalar>
Arguments<Scalar> arguments_for(const BlockMatrix<Scalar>& a) {
  return {*a.halo().communicator()};
}

/// Calls `make` with a zero of the scalar type.
template <class Make>
auto for_scalar(breccia_scalar scalar, const Make& make) {
#if BRECCIA_FLOAT
  if (scalar == BRECCIA_FLOAT32) return make(0.0F);
#endif
  if (scalar != BRECCIA_DOUBLE) fail("this build has no scalar of kind ", int(scalar));
  return make(0.0);
}

template <class Scalar>
Scalar scalar_of(const BlockMatrix<Scalar>&);

std::vector<int> row_offsets(const breccia_pattern& pattern, breccia_memory memory);
EitherScalar<BlockMatrix> make_matrix(breccia_scalar scalar, const breccia_pattern& pattern, breccia_memory memory);

}  // namespace breccia::c

// NOLINTBEGIN(readability-identifier-naming): these are the C names
struct breccia_options {
  breccia::Options options;
};

struct breccia_matrix {
  breccia::c::EitherScalar<breccia::BlockMatrix> matrix;
};

struct breccia_solver {
  struct Analysed {
    Analysed(const breccia_matrix& first, const breccia_matrix* second, const breccia::Options& chosen);
    breccia_matrix matrix;
    breccia::c::EitherScalar<breccia::Solver> solver;
    std::vector<int> row_offsets, columns;    // on the host, once breccia_solve_system has needed them
    std::optional<breccia::Reducer> reducer;  // to compare them on the device
    bool has_wells = false;
  };

  breccia::Options options;
  std::optional<Analysed> analysed;
  breccia::Result last;
  std::string description;

  Analysed& ready();
  void set_wells(int count, const breccia_well* wells);
  /// Calls `work(the Solver, its Arguments)`.
  template <class Work>
  void visit(const Work& work) {
    const auto on_matrix = [&](const auto& a) {
      work(std::get<breccia::Solver<decltype(breccia::c::scalar_of(a))>>(analysed->solver),
           breccia::c::arguments_for(a));
    };
    std::visit(on_matrix, ready().matrix.matrix);
  }
  /// Keeps the result, gives it to the caller, and throws unless it is convergence.
  void report(breccia::Result result, breccia_result* out);
};
// NOLINTEND(readability-identifier-naming)
