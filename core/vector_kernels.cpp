#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <cmath>

namespace breccia {

namespace {

constexpr int batch = Reducer::max_width;

template <class Call>
void with_count(int count, const Call& call) {
  with_constant<1, 2, 3, 4, 5, 6, 7, batch>(count, call);
}

template <class Scalar, int Count>
struct Combination {
  Scalar* y;
  typename VectorKernels<Scalar>::Term terms[Count];

  KOKKOS_FORCEINLINE_FUNCTION Single operator()(std::int64_t i) const {
    double sum = terms[0].coefficient * terms[0].vector[i];
    BRECCIA_UNROLL
    for (int j = 1; j < Count; ++j) sum += terms[j].coefficient * terms[j].vector[i];
    const double stored = y[i] = Scalar(sum);
    return {{stored * stored}};
  }
};

template <class Scalar, int Count>
struct Products {
  const Scalar* y;
  const Scalar* vectors[Count];

  KOKKOS_FORCEINLINE_FUNCTION SmallVector<double, Count> operator()(std::int64_t i) const {
    SmallVector<double, Count> products;
    BRECCIA_UNROLL
    for (int j = 0; j < Count; ++j) products[j] = double(vectors[j][i]) * y[i];
    return products;
  }
};

template <class Scalar>
struct Magnitudes {
  const Scalar* x;
  const Scalar* y;

  KOKKOS_FORCEINLINE_FUNCTION SmallVector<double, 2> operator()(std::int64_t i) const {
    return {{smaller(HUGE_VAL, magnitude(double(x[i]))), smaller(HUGE_VAL, magnitude(double(y[i])))}};
  }
};

}  // namespace

double scale_to_unit(double size) {
  return size > 0 && std::isfinite(size) ? std::ldexp(1.0, -std::clamp(std::ilogb(size), -1000, 1000)) : 1;
}

template <class Scalar>
VectorKernels<Scalar>::VectorKernels(const ExecutionSpace& space, const Halo& halo, std::int64_t size)
    : space_(space), size_(size), reducer_(space, halo.communicator()) {}

template <class Scalar>
double VectorKernels<Scalar>::combine(Scalar* y, const Term* terms, int count, bool norm) const {
  double squares = 0;
  for (int done = 0; done < count;) {
    const int carried = done > 0 ? 1 : 0;  // a later pass adds to the sum so far
    const int taken = std::min(count - done, batch - carried);
    with_count(carried + taken, [&](auto width) {
      Combination<Scalar, decltype(width)::value> kernel{y, {{1.0, y}}};
      std::copy_n(terms + done, width - carried, kernel.terms + carried);
      if (norm && done + taken == count) {
        squares = reducer_.template run<Combine::sum, 1>("breccia::combine_norm", size_, kernel)[0];
      } else {
        for_each("breccia::combine", space_, size_, kernel);
      }
    });
    done += taken;
  }
  return std::sqrt(squares);
}

template <class Scalar>
void VectorKernels<Scalar>::combine(Scalar* y, const Term* terms, int count) const {
  combine(y, terms, count, false);
}

template <class Scalar>
double VectorKernels<Scalar>::combine_norm(Scalar* y, const Term* terms, int count) const {
  return combine(y, terms, count, true);
}

template <class Scalar>
void VectorKernels<Scalar>::dots(const Scalar* y, const Scalar* const* vectors, int count, double* products) const {
  for (int done = 0; done < count; done += batch)
    with_count(std::min(count - done, batch), [&](auto width) {
      constexpr int taken = decltype(width)::value;
      Products<Scalar, taken> kernel{y, {}};
      std::copy_n(vectors + done, taken, kernel.vectors);
      const auto sums = reducer_.template run<Combine::sum, taken>("breccia::dots", size_, kernel);
      std::copy(sums.begin(), sums.end(), products + done);
    });
}

template <class Scalar>
double VectorKernels<Scalar>::dot(const Scalar* x, const Scalar* y) const {
  double product = 0;
  dots(y, &x, 1, &product);
  return product;
}

template <class Scalar>
std::array<double, 2> VectorKernels<Scalar>::largest(const Scalar* x, const Scalar* y) const {
  return reducer_.template run<Combine::max, 2>("breccia::largest", size_, Magnitudes<Scalar>{x, y});
}

#define BRECCIA_INSTANTIATE(Scalar) template class VectorKernels<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
