#pragma once

#include <cstddef>

namespace breccia {

/// Lets a GPU copy this host memory directly, which is the fastest way and needs no threads. Unpin it
/// before it is freed: otherwise the GPU goes on reading the old pages. Without a GPU these do nothing.
void pin(const void* address, std::size_t bytes);
void unpin(const void* address);

}  // namespace breccia
