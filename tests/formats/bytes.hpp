// The bytes of binary and compressed files, made without the writers under test.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace breccia::test {

inline constexpr int petsc_matrix = 1211216, petsc_vector = 1211214;

template <class T>
std::string native(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

/// An array of a saved system.
template <class T>
std::string counted(const std::vector<T>& items) {
  return native<std::int64_t>({std::int64_t(items.size())}) + native(items);
}

template <class T>
std::string big_endian(const std::vector<T>& items) {
  std::string bytes = native(items);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
    for (auto item = bytes.begin(); item != bytes.end(); item += sizeof(T)) std::reverse(item, item + sizeof(T));
  return bytes;
}

inline std::string gzip(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace breccia::test
