#pragma once

#include <breccia/core/backend.hpp>
#include <cstring>
#include <utility>

namespace breccia {

/// How many values `Lanes::load` may read past those that it is asked for.
inline constexpr int lane_slack = 1;

namespace detail {

template <class T, int Size, bool Packed>
struct Register {
  using Type = T[Size];
};

#if defined(BRECCIA_VECTOR_TYPES)
template <class T, int Size>
struct Register<T, Size, true> {
  typedef T Type __attribute__((vector_size((Size + Size % 2) * sizeof(T))));  // NOLINT(modernize-use-using)
};
#endif

}  // namespace detail

/// A few values with element-wise arithmetic. Those that fit 16 bytes, the vector register of every
/// current CPU, are held in one.
template <class T, int Size>
struct Lanes {
  static constexpr bool packed = has_vector_types && Size > 1 && Size * sizeof(T) <= 16;
  typename detail::Register<T, Size, packed>::Type at;

  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION static Lanes load_exactly(const Stored* address) {
    return from(address, std::make_integer_sequence<int, Size>());
  }
  /// May read `lane_slack` values more.
  KOKKOS_FORCEINLINE_FUNCTION static Lanes load(const T* address) {
    if constexpr (packed) {
      Lanes x;
      std::memcpy(&x.at, address, sizeof x.at);
      return x;
    } else {
      return load_exactly(address);
    }
  }

  /// A copy in which all but the first `count` are zero.
  KOKKOS_FORCEINLINE_FUNCTION Lanes first(int count) const {
    Lanes x{};
    if constexpr (packed && Size == 4) {
      x.at = typename detail::Register<int, 4, packed>::Type{0, 1, 2, 3} < count ? at : x.at;
    } else {
      BRECCIA_UNROLL
      for (int i = 0; i < Size; ++i) x.at[i] = i < count ? at[i] : 0;
    }
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator[](int i) const { return at[i]; }

  /// Adds x times y, which is a Lanes or one value.
  template <class Factor>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Lanes& x, const Factor& y) {
    if constexpr (packed) {
      at += x.at * whole(y);
    } else {
      BRECCIA_UNROLL
      for (int i = 0; i < Size; ++i) at[i] += x.at[i] * part(y, i);
    }
  }

 private:
  template <class Stored, int... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static Lanes from(const Stored* address,
                                                std::integer_sequence<int, Indices...> /*indices*/) {
    if constexpr (packed) {
      return {decltype(at){T(address[Indices])...}};
    } else {
      return {{T(address[Indices])...}};
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION static const auto& whole(const Lanes& y) { return y.at; }
  KOKKOS_FORCEINLINE_FUNCTION static T whole(T y) { return y; }
  KOKKOS_FORCEINLINE_FUNCTION static T part(const Lanes& y, int i) { return y.at[i]; }
  KOKKOS_FORCEINLINE_FUNCTION static T part(T y, int /*i*/) { return y; }
};

}  // namespace breccia
