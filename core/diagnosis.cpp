#include <breccia/core/diagnosis.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/reducer.hpp>

namespace breccia {

namespace {

/// Row i has `width` values for each index in [offsets[i], offsets[i + 1]), or for i itself if
/// there are no offsets.
template <class Scalar>
std::optional<std::int64_t> search(const BlockMatrix<Scalar>& a, const Scalar* values, const int* offsets, int width) {
  const std::int64_t total = a.halo().global_rows();
  const std::int64_t to_end = total - a.halo().first_global_row();
  const auto distance_from_end = KOKKOS_LAMBDA(std::int64_t i) {
    bool finite = true;
    const std::int64_t end = (offsets != nullptr ? offsets[i + 1] : i + 1) * width;
    for (std::int64_t k = (offsets != nullptr ? offsets[i] : i) * width; k < end; ++k) finite &= is_finite(values[k]);
    return Single{{finite ? 0 : double(to_end - i)}};
  };
  const double distance = Reducer(a.space(), a.halo().communicator())
                              .run<Combine::max, 1>("breccia::find_non_finite", a.block_rows(), distance_from_end)[0];
  return distance > 0 ? std::optional(total - std::int64_t(distance)) : std::nullopt;
}

}  // namespace

template <class Scalar>
std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>& a) {
  return search(a, a.values().data(), a.pattern().offsets.data(), a.block_size() * a.block_size());
}

template <class Scalar>
std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>& a, const Scalar* vector) {
  return search(a, vector, nullptr, a.block_size());
}

#define BRECCIA_INSTANTIATE(Scalar)                                                      \
  template std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>&); \
  template std::optional<std::int64_t> first_non_finite_row(const BlockMatrix<Scalar>&, const Scalar*);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
