// A crew is what works on a system: it says who holds which row, and moves values between rows.
// The solvers are written once against this interface.
//
// A member holds `rows()` rows of a column, at `row(0)`, `row(1)` and so on. A Real, Index or Mask
// has one value for each system that the member works on. `tile` consecutive systems run in step,
// and arrays of the solver's own interleave them: entry e of the tile's system s is at e * tile + s.
#pragma once

#include <breccia/core/communicator.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/small_block.hpp>
#include <breccia/core/status.hpp>
#include <breccia/solvers/batched/shape.hpp>
#include <cstdint>
#include <cstring>

namespace breccia::batched {

template <class Real, class Index>
struct Pivot {
  Index row;
  Real merit;
};

/// How far apart a matrix's rows and columns are in the caller's array.
struct Strides {
  int row, column;

  KOKKOS_FORCEINLINE_FUNCTION Strides(int size, Layout layout)
      : row(layout == Layout::row_major ? size : 1), column(layout == Layout::row_major ? 1 : size) {}
};

/// `Threads` threads of a warp share a system of up to `Threads * Rows` rows, which they keep in
/// registers. Rows past the system's size read as zero. On a CPU, a crew is one thread.
template <class T, int Threads, int Rows>
class ThreadCrew {
 public:
  using Scalar = T;
  using Real = T;
  using Index = int;
  using Mask = bool;
  template <class Value>
  using Array = SmallVector<Value, Rows>;
  using Column = Array<Real>;

  static constexpr int capacity = Threads * Rows;
  static constexpr int tile = warp_threads / Threads;

  /// Crews past the end of the batch repeat its last system, and write nothing to the caller.
  KOKKOS_FORCEINLINE_FUNCTION ThreadCrew(const Shape& shape, std::int64_t tile_index, int thread)
      : size_(shape.size),
        strides_(shape.size, shape.layout),
        lane_(Threads == 1 ? 0 : thread % Threads),
        member_(thread / Threads),
        tile_index_(tile_index),
        active_(tile_index * tile + member_ < shape.count),
        system_(active_ ? tile_index * tile + member_ : shape.count - 1) {}

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }
  /// A constant, unless there are too many for registers anyway.
  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return Rows < max_size ? Rows : size_; }
  KOKKOS_FORCEINLINE_FUNCTION int row(int r) const { return r * Threads + lane_; }
  KOKKOS_FORCEINLINE_FUNCTION static Real abs(Real x) { return magnitude(x); }
  KOKKOS_FORCEINLINE_FUNCTION static Real root(Real x) { return square_root(x); }

  // The caller's arrays.

  /// The entry of the system's matrix in `row(r)` and column j, which must exist.
  KOKKOS_FORCEINLINE_FUNCTION Real entry(const T* matrices, int r, int j) const {
    const T* const own = matrices + system_ * size_ * size_ + lane_ * strides_.row;
    return holds(r) ? own[j * strides_.column + r * Threads * strides_.row] : 0;
  }
  /// Column j of the system's matrix, or zeros past the last.
  KOKKOS_FORCEINLINE_FUNCTION void read_column(const T* matrices, int j, Column& column) const {
    for (int r = 0; r < rows(); ++r) column[r] = j < size_ ? entry(matrices, r, j) : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION void read(const T* vectors, Column& column) const {
    for (int r = 0; r < rows(); ++r) column[r] = holds(r) ? vectors[system_ * size_ + row(r)] : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION void write(T* vectors, const Column& column) const {
    for (int r = 0; r < rows(); ++r)
      if (active_ && holds(r)) vectors[system_ * size_ + row(r)] = column[r];
  }
  /// For arrays with one value for each system.
  KOKKOS_FORCEINLINE_FUNCTION Index read_one(const Status* values) const { return Index(values[system_]); }
  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void write_one(Stored* values, Value value) const {
    if (active_ && lane_ == 0) values[system_] = Stored(value);
  }

  // The solver's arrays, which hold `columns` columns for each system.

  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Stored* array, int columns, int j, Array<Value>& column) const {
    for (int r = 0; r < rows(); ++r) column[r] = holds(r) && j < size_ ? array[start(columns) + offset(r, j)] : 0;
  }
  template <class Stored, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void store(Stored* array, int columns, int j, const Array<Value>& column) const {
    for (int r = 0; r < rows(); ++r)
      if (holds(r) && j < size_) array[start(columns) + offset(r, j)] = Stored(column[r]);
  }
  /// One entry of a stored matrix.
  KOKKOS_FORCEINLINE_FUNCTION Real load(const T* array, int r, int j) const {
    return holds(r) ? array[start(size_) + offset(r, j)] : 0;
  }

  /// Has a CPU ask for a later tile's matrices, in the caller's array or the solver's. To spread the
  /// traffic over the work, a call asks for one `half` of a column, of the 2 * `size()` that there are.
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(const T* /*matrices*/, int /*half*/) const {}

  // Between rows. The whole warp must make these calls together, so none may stand to the right of && or ||.

  /// The entry in row i. `pick` lets i differ between the systems of a tile.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value get(const Array<Value>& column, int i) const {
    if constexpr (Rows == max_size) {
      return column[i];
    } else {
      Value value = column[0];
      for (int r = 1; r < Rows; ++r) value = chosen(unsigned(i) / Threads == unsigned(r), column[r], value);
      return from_lane<Threads>(value, i);
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION Real pick(const Column& column, Index i) const { return get(column, i); }
  /// The same from column j of a stored matrix.
  KOKKOS_FORCEINLINE_FUNCTION Real pick(const T* array, Index i, int j) const {
    Column column;
    load(array, size_, j, column);
    return get(column, i);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void set(Array<Value>& column, int i, Value value) const {
    if constexpr (Rows == max_size) {
      column[i] = value;
    } else {
      for (int r = 0; r < Rows; ++r) column[r] = chosen(row(r) == i, value, column[r]);
    }
  }

  /// The first row with the largest `merit(r)` of those that are `open(r)`. Merits are compared to at
  /// least 13 bits: the rest of a key holds the row, so that one maximum finds both.
  template <class Merit, class Open>
  KOKKOS_FORCEINLINE_FUNCTION Pivot<Real, Index> best(const Merit& merit, const Open& open) const {
    constexpr unsigned row_bits = max_size - 1, open_bit = 1U << 31;
    constexpr int shift = 8 * sizeof(T) - 32;
    std::conditional_t<shift == 0, std::uint32_t, std::uint64_t> bits;
    unsigned key = 0;
    for (int r = 0; r < rows(); ++r) {
      const Real own = merit(r);
      memcpy(&bits, &own, sizeof bits);
      key = larger(key, open(r) ? (unsigned(bits >> shift) | open_bit | row_bits) - row(r) : 0);
    }
    key = largest_of_lanes<Threads>(key);
    bits = decltype(bits)(key & ~(open_bit | row_bits)) << shift;
    Pivot<Real, Index> pivot{Index(~key & row_bits), 0};
    memcpy(&pivot.merit, &bits, sizeof bits);
    return pivot;
  }

  /// Combines a value from each member. All get the same bits, unless a maximum meets a NaN.
  template <Combine How>
  KOKKOS_FORCEINLINE_FUNCTION Real reduce(Real value) const {
    for (int step = Threads / 2; step > 0; step /= 2) {
      const Real other = from_lane<Threads>(value, lane_ ^ step);
      value = How == Combine::sum ? value + other : larger(value, other);
    }
    return value;
  }
  KOKKOS_FORCEINLINE_FUNCTION Mask any_member(Mask mask) const { return largest_of_lanes<Threads>(mask) != 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool any_system(Mask mask) const { return any_lane(mask); }

 private:
  /// Takes values, since a choice between references would move their array out of the registers.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value chosen(bool first, Value a, Value b) {
    return first ? a : b;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool holds(int r) const { return row(r) < size_; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t start(int columns) const {
    return (tile_index_ * columns * size_ + lane_) * tile + member_;
  }
  KOKKOS_FORCEINLINE_FUNCTION int offset(int r, int j) const { return (j * size_ + r * Threads) * tile; }

  int size_;
  Strides strides_;
  int lane_, member_;
  std::int64_t tile_index_;
  bool active_;
  std::int64_t system_;
};

/// Whether x is neither NaN nor infinite, for each system.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION typename Crew::Mask finite(typename Crew::Real x) {
  return Crew::abs(x) < typename Crew::Scalar(INFINITY);
}

/// y -= column * factor
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION void subtract(const Crew& crew, typename Crew::Column& y,
                                          const typename Crew::Column& column, typename Crew::Real factor) {
  for (int r = 0; r < crew.rows(); ++r) y[r] -= column[r] * factor;
}

/// Types for systems of up to `capacity` rows, in ascending order.
template <class... Types>
struct Choices {
  /// Calls `call` with a null pointer to the first that has room.
  template <class Call>
  static void with_first_fit(int size, const Call& call) {
    static_cast<void>(((size <= Types::capacity && (call(static_cast<Types*>(nullptr)), true)) || ...));
  }
};

/// The tiles of a GPU team.
inline constexpr int team_tiles = on_gpu ? 4 : 1;

/// The systems that the solver's own arrays must have room for: every crew of every team has one.
template <class Crew>
std::int64_t padded_count(const Shape& shape) {
  return divide_up<std::int64_t>(shape.count, team_tiles * Crew::tile) * team_tiles * Crew::tile;
}

namespace detail {

template <class Crew, class Body>
struct EachCrew {
  Shape shape;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const unsigned thread = team.team_rank();
    body(Crew(shape, std::int64_t(team.league_rank()) * team_tiles + thread / warp_threads, thread % warp_threads));
  }
};

}  // namespace detail

/// Calls `body(crew)` in every member of the crews that cover the batch. On a GPU, each gets about
/// `Body::registers`: left to itself, the compiler takes so many that few warps fit.
template <class Crew, class Body>
void for_each_crew(const char* label, const ExecutionSpace& space, const Shape& shape, const Body& body) {
  const std::int64_t tiles = padded_count<Crew>(shape) / Crew::tile;
  if (tiles == 0) return;
  if constexpr (on_gpu) {
    constexpr int threads = team_tiles * warp_threads, resident = std::clamp(65536 / (threads * Body::registers), 1, 8);
    const Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<threads, resident>> policy(
        space, int(tiles / team_tiles), threads);
    Kokkos::parallel_for(label,
                         Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                         detail::EachCrew<Crew, Body>{shape, body});
  } else {
    const auto share = [&](int /*share*/, std::int64_t begin, std::int64_t end) {
      for (std::int64_t tile = begin; tile < end; ++tile) body(Crew(shape, tile, 0));
    };
    for_each_share(label, space, tiles, share, Crew::tile * shape.size * shape.size);
  }
}

}  // namespace breccia::batched
