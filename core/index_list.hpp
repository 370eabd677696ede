#pragma once

#include <breccia/core/array.hpp>
#include <limits>
#include <string>
#include <vector>

namespace breccia {

// The factors keep two offsets for each row in one array of ints.
inline constexpr std::size_t most_block_rows = (1 << 30) - 1;
inline constexpr std::size_t most_blocks = std::numeric_limits<int>::max();
inline constexpr char size_limits[] = "a rank holds fewer than 2^30 block rows and 2^31 blocks";

/// The caller's row offsets, columns or ids: a rank-1 View on the host or the device, or a std::vector, of
/// any integer type. Holds them as Index on the host. A list longer than `Most` is not read.
template <class Index, std::size_t Most>
class IntegerList {
 public:
  template <class Data, class... Properties>
  IntegerList(const Kokkos::View<Data, Properties...>& view) {  // NOLINT(google-explicit-constructor)
    using Integer = typename Kokkos::View<Data, Properties...>::non_const_value_type;
    assign(Span<const Integer>(view));
  }
  template <class Integer>
  IntegerList(const std::vector<Integer>& vector) {  // NOLINT(google-explicit-constructor)
    assign(Span<const Integer>(vector));
  }

  /// Throws if the list is too long, or an index too large. The constructors do not, since they run
  /// before a collective call, where the other ranks would not hear of it.
  const std::vector<Index>& values() const {
    if (!fault_.empty()) fail(fault_);
    return values_;
  }

 private:
  template <class Integer>
  void assign(Span<const Integer> list) {
    static_assert(std::is_integral_v<Integer>, "indices are integers");
    if (list.size() > Most) {
      fault_ = text("an array of ", list.size(), " indices is too long: ", size_limits);
    } else if (on_gpu && list.resident()) {
      std::vector<Integer> host(list.size());
      Kokkos::deep_copy(wrap(host.data(), host.size()), wrap<MemorySpace>(list.data(), list.size()));
      convert(host.data(), host.size());
    } else {
      convert(list.data(), list.size());
    }
  }

  template <class Integer>
  void convert(const Integer* data, std::size_t size) {
    if constexpr (std::is_same_v<Index, int> && !std::is_same_v<Integer, int>)
      for (std::size_t i = 0; i < size && fault_.empty(); ++i)
        if (std::uint64_t(data[i]) > most_blocks)
          fault_ = text("index ", data[i], " at position ", i, " is outside the range 0 to 2^31 - 1");
    values_.assign(data, data + size);
  }

  std::vector<Index> values_;
  std::string fault_;
};

using OffsetList = IntegerList<int, most_block_rows + 1>;
using IndexList = IntegerList<int, most_blocks>;
using IdList = IntegerList<std::int64_t, most_blocks>;

/// Throws unless a rank can have that many offsets.
inline int count_rows(const OffsetList& row_offsets) {
  if (row_offsets.values().empty()) fail("there are 0 row offsets; there must be one more than block rows");
  return int(row_offsets.values().size()) - 1;
}

}  // namespace breccia
