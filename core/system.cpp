#include <breccia/core/dispatch.hpp>
#include <breccia/core/system.hpp>

namespace breccia {

template <class Scalar>
System<Scalar>::System(const BlockMatrix<Scalar>& a)
    : matrix(a), kernels(a.space(), a.halo(), a.size()), wells(a.space(), a.halo(), a.block_size()) {}

template <class Scalar>
void System<Scalar>::call(const LinearMap<Scalar>& callers, const Scalar* input, Scalar* output) const {
  space().fence();
  callers(wrap<MemorySpace>(input, this->size()), wrap<MemorySpace>(output, this->size()));
}

template <class Scalar>
void System<Scalar>::apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const {
  if (map) {
    call(map, x.data(), y.data());
  } else {
    matrix.apply(x, y);
  }
  if (wells.empty()) return;
  wells.solve(x.data());
  wells.add_product(1, y.data());
}

template <class Scalar>
void System<Scalar>::residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                              const Vector<Scalar>& r) const {
  if (map) {
    apply(x, r);
    return kernels.combine(r.data(), {{-scale, r.data()}, {scale, b.data()}});
  }
  matrix.residual(b, x, scale, r);
  if (wells.empty()) return;
  wells.solve(x.data());
  wells.residual(matrix, b.data(), x.data(), scale, r.data());
}

#define BRECCIA_INSTANTIATE(Scalar) template class System<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
