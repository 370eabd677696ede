#pragma once

#include <breccia/solvers/batched/crew.hpp>
#include <utility>

#if defined(BRECCIA_VECTOR_TYPES)

namespace breccia::batched {

/// One CPU thread works on a system of up to `Rows` rows in each lane of its vector registers. The
/// members mean what ThreadCrew's do.
template <class T, int Rows>
class VectorCrew {
 public:
  static constexpr int capacity = Rows;
  static constexpr int tile = vector_bytes / sizeof(T);

  using Scalar = T;
  template <class Value>
  using Packed = typename breccia::detail::Register<Value, tile, true>::Type;
  using Real = Packed<T>;
  using Mask = decltype(Real{} < T());
  using Index = Mask;
  template <class Value>
  using Array = SmallVector<Value, Rows>;
  using Column = Array<Real>;

  VectorCrew(const Shape& shape, std::int64_t tile_index, int /*thread*/)
      : size_(shape.size),
        strides_(shape.size, shape.layout),
        first_(tile_index * tile),
        systems_(int(smaller<std::int64_t>(tile, shape.count - first_))) {}

  int size() const { return size_; }
  int rows() const { return unrolled ? Rows : size_; }
  static int row(int r) { return r; }
  static Real abs(Real x) { return Real(Mask(x) & ~Mask(-Real{})); }
  static Real root(Real x) {
    return by_lane<Real>([&](int s) { return square_root(x[s]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void read_column(const T* matrices, int j, Column& column) const {
    const int entries = size_ * size_;
    const T* const own = matrices + first_ * entries;
    if constexpr (Rows >= tile) {
      if (size_ >= tile && j < size_ && strides_.row == 1) {
        // The last run may overlap the one before.
        for (int r = 0; r < rows(); r += tile) {
          const int run = Rows == tile ? 0 : smaller(r, size_ - tile);
          gather_run(own + j * size_ + run, entries, &column[run]);
        }
        for (int r = size_; r < rows(); ++r) column[r] = Real{};
        return;
      }
    }
    assign(column, j, [&](int r) { return gather(own + j * strides_.column + r * strides_.row, entries); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void read(const T* vectors, Column& column) const {
    assign(column, 0, [&](int r) { return gather(vectors + first_ * size_ + r, size_); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void write(T* vectors, const Column& column) const {
    for (int r = 0; r < rows() && r < size_; ++r) scatter(vectors + first_ * size_ + r, size_, column[r]);
  }
  Index read_one(const Status* values) const {
    return by_lane<Index>([&](int s) { return int(values[first_ + smaller(s, systems_ - 1)]); });
  }
  template <class Stored, class Value>
  void write_one(Stored* values, Value value) const {
    scatter(values + first_, 1, value);
  }

  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Stored* array, int columns, int j, Array<Value>& column) const {
    const Stored* const own = array + start(columns, j);
    assign(column, j, [&](int r) { return __builtin_convertvector(contiguous(own + r * tile), Value); });
  }
  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void store(Stored* array, int columns, int j, const Array<Value>& column) const {
    if (j >= size_) return;
    Stored* const own = array + start(columns, j);
    for (int r = 0; r < rows() && r < size_; ++r) {
      const auto stored = __builtin_convertvector(column[r], Packed<Stored>);
      std::memcpy(own + r * tile, &stored, sizeof stored);
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION Real load(const T* array, int r, int j) const {
    return contiguous(array + start(size_, j) + r * tile);
  }

  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(const T* matrices, int half) const {
    const T* const own = matrices + start(size_, 0) + half * size_ * tile / 2;
    const int distance = larger(stream_distance, size_ * size_ * vector_bytes);
    for (int line = 0; 2 * line * 64 < size_ * vector_bytes; ++line) prefetch<1>(own, distance + line * 64);
  }

  template <class Value>
  static Value get(const Array<Value>& column, int i) {
    return column[i];
  }
  KOKKOS_FORCEINLINE_FUNCTION Real pick(const Column& column, Index i) const {
    if constexpr (unrolled) {
      Real value = column[0];
      for (int r = 1; r < Rows; ++r) value = i == r ? column[r] : value;
      return value;
    } else {
      return merge([&](int s) { return column[int(i[s])]; });
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION Real pick(const T* array, Index i, int j) const {
    const T* const own = array + start(size_, j);
    return merge([&](int s) { return contiguous(own + i[s] * tile); });
  }
  template <class Value>
  static void set(Array<Value>& column, int i, Value value) {
    column[i] = value;
  }

  template <class Merit, class Open>
  KOKKOS_FORCEINLINE_FUNCTION Pivot<Real, Index> best(const Merit& merit, const Open& open) const {
    constexpr int row_bits = max_size - 1;
    Index key = Index{} - 1;
    for (int r = 0; r < rows(); ++r) {
      const Index own = open(r) ? (Index(abs(merit(r))) | row_bits) - r : -1;
      key = own > key ? own : key;
    }
    return {~key & row_bits, Real(key & ~row_bits)};
  }

  template <Combine How>
  static Real reduce(Real value) {
    return value;
  }
  static Mask any_member(Mask mask) { return mask; }
  static bool any_system(Mask mask) {
    auto any = mask[0];
    for (int s = 1; s < tile; ++s) any |= mask[s];
    return any != 0;
  }

 private:
  /// Whether the loops over rows have a constant length.
  static constexpr bool unrolled = Rows <= 8;

  template <class Value, class Lane, int... Systems>
  KOKKOS_FORCEINLINE_FUNCTION static Value by_lane(const Lane& lane, std::integer_sequence<int, Systems...>) {
    return Value{lane(Systems)...};
  }
  template <class Value, class Lane>
  KOKKOS_FORCEINLINE_FUNCTION static Value by_lane(const Lane& lane) {
    return by_lane<Value>(lane, std::make_integer_sequence<int, tile>());
  }
  /// Lane s of `source(s)`, for each s.
  template <class Source>
  KOKKOS_FORCEINLINE_FUNCTION static Real merge(const Source& source) {
    const auto lanes = by_lane<Index>([](int s) { return s; });
    Real value = source(0);
    BRECCIA_UNROLL
    for (int s = 1; s < tile; ++s) value = lanes == s ? source(s) : value;
    return value;
  }
  std::int64_t start(int columns, int j) const { return (first_ * columns + j * tile) * size_; }
  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Packed<Stored> contiguous(const Stored* first) {
    Packed<Stored> values;
    std::memcpy(&values, first, sizeof values);
    return values;
  }
  /// Lanes past the end of the batch repeat its last system.
  KOKKOS_FORCEINLINE_FUNCTION Real gather(const T* first, int stride) const {
    return by_lane<Real>([&](int s) { return first[smaller(s, systems_ - 1) * stride]; });
  }
  /// The same for `tile` consecutive entries at once, by a transpose in registers.
  KOKKOS_FORCEINLINE_FUNCTION void gather_run(const T* first, int stride, Real* entries) const {
    Real square[tile];
    BRECCIA_UNROLL
    for (int s = 0; s < tile; ++s) square[s] = contiguous(first + smaller(s, systems_ - 1) * stride);
    transpose<tile / 2>(square);
    BRECCIA_UNROLL
    for (int s = 0; s < tile; ++s) entries[s] = square[s];
  }
  /// Runs of `Side` lanes from a and b in turn, starting at lane `First` of each and skipping as many.
  template <int Side, int First, int... S>
  KOKKOS_FORCEINLINE_FUNCTION static Real interleave(Real a, Real b, std::integer_sequence<int, S...>) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, (First + ((S & Side) != 0 ? S - Side + tile : S))...);
#else
    return __builtin_shuffle(a, b, Index{(First + ((S & Side) != 0 ? S - Side + tile : S))...});
#endif
  }
  /// Exchanges the off-diagonal blocks of side `Side`, and then the smaller ones.
  template <int Side>
  KOKKOS_FORCEINLINE_FUNCTION static void transpose(Real* square) {
    BRECCIA_UNROLL
    for (int i = 0; i < tile; ++i) {
      if ((i & Side) != 0) continue;
      const Real a = square[i], b = square[i + Side];
      square[i] = interleave<Side, 0>(a, b, std::make_integer_sequence<int, tile>());
      square[i + Side] = interleave<Side, Side>(a, b, std::make_integer_sequence<int, tile>());
    }
    if constexpr (Side > 1) transpose<Side / 2>(square);
  }
  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void scatter(Stored* first, int stride, Value value) const {
    BRECCIA_UNROLL
    for (int s = 0; s < tile; ++s) first[smaller(s, systems_ - 1) * stride] = Stored(value[s]);
  }
  /// Sets row r of column j to `entry(r)`, and its padding to zero.
  template <class Value, class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void assign(Array<Value>& column, int j, const Entry& entry) const {
    for (int r = 0; r < rows(); ++r) column[r] = r < size_ && j < size_ ? entry(r) : Value{};
  }

  int size_;
  Strides strides_;
  std::int64_t first_;
  int systems_;
};

}  // namespace breccia::batched

#endif
