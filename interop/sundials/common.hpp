// What the adapters share, and the differences between SUNDIALS 6 and 7. The namespace is `sun`,
// since SUNDIALS has taken `sundials`.
#pragma once

#include <sundials/sundials_context.h>
#include <sundials/sundials_linearsolver.h>

#include <breccia/core/error.hpp>
#include <memory>
#include <new>
#include <type_traits>

namespace breccia::sun {

using Real = sunrealtype;

/// Owns a SUNDIALS object, and converts to its handle.
template <class Handle>
class Owned {
 public:
  /// Throws std::bad_alloc if `handle` is null, which is how SUNDIALS' constructors fail.
  Owned(Handle handle, void (*destroy)(Handle)) : object_(handle, destroy) {
    if (handle == nullptr) throw std::bad_alloc();
  }

  operator Handle() const { return object_.get(); }  // NOLINT(google-explicit-constructor)
  Handle get() const { return object_.get(); }
  /// Leaves it to the caller to destroy the object, through SUNDIALS.
  Handle release() { return object_.release(); }

 private:
  std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)> object_;
};

// CVODE takes a linear solver's code that it does not know for a success, so these must be exact.
#if SUNDIALS_VERSION_MAJOR >= 7
inline constexpr int bad_input = SUN_ERR_ARG_INCOMPATIBLE;
inline constexpr int out_of_memory = SUN_ERR_MEM_FAIL;
#else
inline constexpr int bad_input = SUNLS_ILL_INPUT;
inline constexpr int out_of_memory = SUNLS_MEM_FAIL;
#endif

/// A context without MPI.
inline Owned<SUNContext> make_context() {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  SUNContext_Create(SUN_COMM_NULL, &context);
#else
  SUNContext_Create(nullptr, &context);
#endif
  return {context, [](SUNContext own) { SUNContext_Free(&own); }};
}

/// Runs an operation for SUNDIALS, which expects a code in place of an exception.
template <class Operation>
int code_of(const Operation& operation) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(operation())>) {
      operation();
      return 0;
    } else {
      return operation();
    }
  } catch (const Error&) {
    return bad_input;
  } catch (const std::exception&) {
    return out_of_memory;  // std::bad_alloc, or the runtime_error by which Kokkos says so
  }
}

}  // namespace breccia::sun
