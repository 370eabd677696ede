#pragma once

#include <breccia/core/array.hpp>
#include <limits>
#include <vector>

namespace breccia {

/// The caller's row offsets or columns: a rank-1 View on the host or the device, or a
/// std::vector, of any integer type. Holds them as Index on the host.
template <class Index>
class IntegerList {
 public:
  template <class Data, class... Properties>
  IntegerList(const Kokkos::View<Data, Properties...>& view) {  // NOLINT(google-explicit-constructor)
    const Span<const typename Kokkos::View<Data, Properties...>::non_const_value_type> span(view);
    if (!on_gpu || !span.resident()) {
      assign(span.data(), span.size());
    } else {
      assign(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view).data(), span.size());
    }
  }
  template <class Integer>
  IntegerList(const std::vector<Integer>& vector) {  // NOLINT(google-explicit-constructor)
    assign(vector.data(), vector.size());
  }

  const std::vector<Index>& values() const { return values_; }

 private:
  template <class Integer>
  void assign(const Integer* data, std::size_t size) {
    static_assert(std::is_integral_v<Integer>, "indices are integers");
    if constexpr (std::is_same_v<Index, int> && !std::is_same_v<Integer, int>)
      for (std::size_t i = 0; i < size; ++i)
        if (std::uint64_t(data[i]) > std::uint64_t(std::numeric_limits<int>::max()))
          fail("index ", data[i], " at position ", i, " is outside the range 0 to 2^31 - 1");
    values_.assign(data, data + size);
  }

  std::vector<Index> values_;
};

using IndexList = IntegerList<int>;
using IdList = IntegerList<std::int64_t>;

/// Throws unless a rank can have that many offsets.
inline int count_rows(const IndexList& row_offsets) {
  const std::size_t size = row_offsets.values().size();
  if (size == 0 || size > std::size_t(std::numeric_limits<int>::max() / 2))
    fail("there are ", size, " row offsets; there must be one more than block rows, and fewer than 2^30");
  return int(size) - 1;
}

}  // namespace breccia
