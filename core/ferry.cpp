#include <algorithm>
#include <breccia/core/ferry.hpp>
#include <breccia/core/host_threads.hpp>

namespace breccia {

namespace {

// The host fills one piece of the buffer while the last travels.
constexpr std::size_t piece_bytes = 1 << 21;
constexpr std::size_t buffer_bytes = 16 * piece_bytes;

}  // namespace

void Ferry::reserve(const ExecutionSpace& space, std::size_t bytes) {
  space.fence();  // for the last transfer
  if (buffer_.size() < bytes) buffer_ = allocate<char, PinnedSpace>("ferry", bytes);
}

void Ferry::upload(const ExecutionSpace& space, const char* from, std::size_t bytes, char* to) {
  for (std::size_t done = 0; done < bytes; done += piece_bytes) {
    if (done % buffer_bytes == 0) reserve(space, std::min(bytes, buffer_bytes));
    const std::size_t size = std::min(piece_bytes, bytes - done);
    char* const piece = buffer_.data() + done % buffer_bytes;
    stream_with_threads(from + done, size, piece);
    Kokkos::deep_copy(space, wrap<MemorySpace>(to + done, size), wrap<PinnedSpace>(piece, size));
  }
}

void Ferry::download(const ExecutionSpace& space, const char* from, std::size_t bytes, char* to) {
  for (std::size_t done = 0; done < bytes; done += buffer_bytes) {
    const std::size_t size = std::min(buffer_bytes, bytes - done);
    reserve(space, size);
    Kokkos::deep_copy(space, wrap<PinnedSpace>(buffer_.data(), size), wrap<MemorySpace>(from + done, size));
    space.fence();
    copy_with_threads(buffer_.data(), size, to + done);
  }
}

}  // namespace breccia
