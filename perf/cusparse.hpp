// Checked calls into cuSPARSE, and ownership of its objects.
#pragma once

#include <cusparse.h>

#include <breccia/core/backend.hpp>
#include <breccia/core/error.hpp>
#include <memory>
#include <type_traits>

namespace breccia::perf {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) fail("cuSPARSE: ", cusparseGetErrorString(status));
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// The object that `create(&handle, arguments...)` makes, which `destroy` ends.
template <class Handle, class... Parameters, class Destroy, class... Arguments>
Owned<Handle> own(cusparseStatus_t (*create)(Handle*, Parameters...), Destroy destroy, Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return Owned<Handle>(handle, destroy);
}

/// A library context whose work is ordered on `space`.
inline Owned<cusparseHandle_t> cusparse_on(const ExecutionSpace& space) {
  Owned<cusparseHandle_t> context = own(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(context.get(), space.cuda_stream()));
  return context;
}

}  // namespace breccia::perf
