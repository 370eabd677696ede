#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/vector_kernels.hpp>
#include <breccia/interop/sundials/vector.hpp>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

namespace breccia::sun {

namespace {

using Index = std::int64_t;
using Term = VectorKernels<Real>::Term;

/// What a vector and its clones have in common.
struct Family {
  Family(const ExecutionSpace& on, Index length)
      : space(on), size(length), kernels(on, Halo(), length), reducer(on, serial_communicator()) {}

  ExecutionSpace space;
  Index size;
  VectorKernels<Real> kernels;
  Reducer reducer;

  /// The entries of an operand.
  Real* operator()(N_Vector vector) const {
    const Vector<Real>& entries = values(vector);
    if (Index(entries.size()) != size) fail("an N_Vector has ", entries.size(), " values, but needs ", size);
    return entries.data();
  }
  template <class Body>
  void each(const char* label, const Body& body) const {
    for_each(label, space, size, body);
  }
  template <Combine How, class Terms>
  double reduce(const char* label, const Terms& terms) const {
    return reducer.run<How, 1>(label, size, terms)[0];
  }
};

struct Content {
  std::shared_ptr<const Family> family;
  Vector<Real> values;
};

void destroy(N_Vector vector) {
  delete static_cast<Content*>(vector->content);
  N_VFreeEmpty(vector);
}

Content& content(N_Vector vector) {
  if (vector == nullptr || vector->ops->nvdestroy != destroy) fail("an N_Vector is not one of breccia's");
  return *static_cast<Content*>(vector->content);
}

const Family& family(N_Vector vector) { return *content(vector).family; }

void linear_sum(Real a, N_Vector x, Real b, N_Vector y, N_Vector z) {
  const Family& f = family(z);
  // The kernel lets only its first term be the result.
  z == y ? f.kernels.combine(f(z), {{b, f(y)}, {a, f(x)}}) : f.kernels.combine(f(z), {{a, f(x)}, {b, f(y)}});
}

void constant(Real c, N_Vector result) {
  const Family& f = family(result);
  Real* const z = f(result);
  f.each(
      "breccia::sun::constant", KOKKOS_LAMBDA(Index i) { z[i] = c; });
}

void scale(Real c, N_Vector x, N_Vector z) {
  const Family& f = family(z);
  f.kernels.combine(f(z), {{c, f(x)}});
}

void product(N_Vector first, N_Vector second, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(first), *y = f(second), *z = f(result);
  f.each(
      "breccia::sun::product", KOKKOS_LAMBDA(Index i) { z[i] = x[i] * y[i]; });
}

void quotient(N_Vector first, N_Vector second, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(first), *y = f(second), *z = f(result);
  f.each(
      "breccia::sun::quotient", KOKKOS_LAMBDA(Index i) { z[i] = x[i] / y[i]; });
}

void absolute(N_Vector vector, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(vector), *z = f(result);
  f.each(
      "breccia::sun::absolute", KOKKOS_LAMBDA(Index i) { z[i] = magnitude(x[i]); });
}

void inverse(N_Vector vector, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(vector), *z = f(result);
  f.each(
      "breccia::sun::inverse", KOKKOS_LAMBDA(Index i) { z[i] = 1 / x[i]; });
}

void add_constant(N_Vector vector, Real c, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(vector), *z = f(result);
  f.each(
      "breccia::sun::add_constant", KOKKOS_LAMBDA(Index i) { z[i] = x[i] + c; });
}

void compare(Real c, N_Vector vector, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(vector), *z = f(result);
  f.each(
      "breccia::sun::compare", KOKKOS_LAMBDA(Index i) { z[i] = magnitude(x[i]) >= c ? 1 : 0; });
}

Real dot(N_Vector x, N_Vector y) {
  const Family& f = family(x);
  return Real(f.kernels.dot(f(x), f(y)));
}

Real max_norm(N_Vector x) {
  const Family& f = family(x);
  return Real(f.kernels.largest(f(x), f(x))[0]);
}

Real l1_norm(N_Vector vector) {
  const Family& f = family(vector);
  const Real* const x = f(vector);
  return Real(f.reduce<Combine::sum>(
      "breccia::sun::l1_norm", KOKKOS_LAMBDA(Index i) { return Single{{magnitude(x[i])}}; }));
}

/// The sum of (x w)^2, over the entries whose `mask` is positive if there is one.
double weighted_squares(N_Vector vector, N_Vector weights, N_Vector mask = nullptr) {
  const Family& f = family(vector);
  const Real *x = f(vector), *w = f(weights), *m = mask != nullptr ? f(mask) : nullptr;
  const auto square = KOKKOS_LAMBDA(Index i) {
    const double term = double(x[i]) * w[i];
    return Single{{m == nullptr || m[i] > 0 ? term * term : 0}};
  };
  return f.reduce<Combine::sum>("breccia::sun::weighted_norm", square);
}

Real masked_rms_norm(N_Vector x, N_Vector w, N_Vector mask) {
  return Real(std::sqrt(weighted_squares(x, w, mask) / double(family(x).size)));
}

/// Reverses the order of the numbers from 0 to infinity, exactly, and is its own inverse.
KOKKOS_FORCEINLINE_FUNCTION double mirrored(double x) {
  constexpr std::uint64_t infinity = 0x7ff0'0000'0000'0000;
  std::uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  bits = infinity - bits;
  memcpy(&x, &bits, sizeof bits);
  return x;
}

/// The least x / y where y is not zero, or without a y the least x.
Real least_quotient(N_Vector first, N_Vector second) {
  const Family& f = family(first);
  const Real *x = f(first), *y = second != nullptr ? f(second) : nullptr;
  // A Reducer has only maxima from 0 up, so each sign is turned round on its own.
  const auto turned = KOKKOS_LAMBDA(Index i) {
    const double value = y == nullptr ? x[i] : y[i] != 0 ? x[i] / y[i] : HUGE_VAL;
    return SmallVector<double, 2>{{-value, value >= 0 ? mirrored(magnitude(value)) : 0}};
  };
  const auto [below, above] = f.reducer.run<Combine::max, 2>("breccia::sun::minimum", f.size, turned);
  return Real(below > 0 ? -below : std::min<double>(mirrored(above), SUN_BIG_REAL));
}

sunbooleantype tested_inverse(N_Vector vector, N_Vector result) {
  const Family& f = family(result);
  Real *x = f(vector), *z = f(result);
  const auto zeros = KOKKOS_LAMBDA(Index i) {
    if (x[i] == 0) return Single{{1}};
    z[i] = 1 / x[i];
    return Single{{0}};
  };
  return f.reduce<Combine::sum>("breccia::sun::tested_inverse", zeros) == 0 ? SUNTRUE : SUNFALSE;
}

/// A constraint of 2 asks for x > 0, one of 1 for x >= 0, and their negatives for the opposite sign.
sunbooleantype constraint_mask(N_Vector constraints, N_Vector vector, N_Vector mask) {
  const Family& f = family(mask);
  Real *c = f(constraints), *x = f(vector), *m = f(mask);
  const auto violations = KOKKOS_LAMBDA(Index i) {
    const Real kind = magnitude(c[i]), inside = c[i] < 0 ? -x[i] : x[i];
    m[i] = (kind > 1.5 && inside <= 0) || (kind > 0.5 && inside < 0) ? 1 : 0;
    return Single{{m[i]}};
  };
  return f.reduce<Combine::sum>("breccia::sun::constraint_mask", violations) == 0 ? SUNTRUE : SUNFALSE;
}

int linear_combination(int count, Real* c, N_Vector* x, N_Vector z) {
  return code_of([&] {
    if (count < 1) fail("a linear combination has ", count, " terms");
    const Family& f = family(z);
    std::vector<Term> terms(count);
    for (int j = 0; j < count; ++j) terms[j] = {c[j], f(x[j])};
    f.kernels.combine(f(z), terms.data(), count);
  });
}

int dot_many(int count, N_Vector x, N_Vector* y, Real* products) {
  return code_of([&] {
    const Family& f = family(x);
    std::vector<const Real*> vectors;
    std::transform(y, y + std::max(count, 0), std::back_inserter(vectors), std::cref(f));
    std::vector<double> sums(vectors.size());
    f.kernels.dots(f(x), vectors.data(), count, sums.data());
    std::copy(sums.begin(), sums.end(), products);
  });
}

/// z_j = c_j x + y_j. All loads come before the first store, so that they overlap.
template <int Count>
struct ScaleAddMany {
  const Real* x;
  Real c[Count];
  const Real* y[Count];
  Real* z[Count];

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const {
    Real sums[Count];
    BRECCIA_UNROLL
    for (int j = 0; j < Count; ++j) sums[j] = c[j] * x[i] + y[j][i];
    BRECCIA_UNROLL
    for (int j = 0; j < Count; ++j) z[j][i] = sums[j];
  }
};

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is SUNDIALS'
int scale_add_many(int count, Real* c, N_Vector x, N_Vector* y, N_Vector* z) {
  constexpr int most = 6;  // what BDF of order 5 needs
  return code_of([&] {
    const Family& f = family(x);
    for (int done = 0; done < count; done += most)
      with_constant<1, 2, 3, 4, 5, most>(std::min(count - done, most), [&](auto width) {
        ScaleAddMany<decltype(width)::value> kernel{f(x), {}, {}, {}};
        for (int j = 0; j < width; ++j) {
          kernel.c[j] = c[done + j];
          kernel.y[j] = f(y[done + j]);
          kernel.z[j] = f(z[done + j]);
        }
        f.each("breccia::sun::scale_add_many", kernel);
      });
  });
}

Real* data(N_Vector vector) { return values(vector).data(); }

/// The array, if the host can use it.
Real* host_data(N_Vector vector) { return on_gpu ? nullptr : data(vector); }

Owned<N_Vector> make(const Content& own, SUNContext context);

// Running out of memory throws, since N_VClone, up to version 7.0 at least, would crash on a null one.
N_Vector clone(N_Vector model) {
  return make({content(model).family, allocate<Real>("sun::vector", family(model).size)}, model->sunctx).release();
}

N_Vector clone_empty(N_Vector model) { return make({content(model).family, {}}, model->sunctx).release(); }

void set_data(Real* entries, N_Vector vector) {
  content(vector).values = wrap<MemorySpace>(entries, entries != nullptr ? family(vector).size : 0);
}

Owned<N_Vector> make(const Content& own, SUNContext context) {
  if (context == nullptr) fail("an N_Vector needs a SUNContext");
  Owned<N_Vector> vector(N_VNewEmpty(context), destroy);
  vector.get()->content = new Content(own);
  auto& ops = *vector.get()->ops;
  ops.nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_CUSTOM; };
  ops.nvclone = clone;
  ops.nvcloneempty = clone_empty;
  ops.nvdestroy = destroy;
  ops.nvgetlength = ops.nvgetlocallength = [](N_Vector x) { return sunindextype(family(x).size); };
  ops.nvgetarraypointer = host_data;
  ops.nvgetdevicearraypointer = data;
  ops.nvsetarraypointer = on_gpu ? nullptr : set_data;

  ops.nvlinearsum = linear_sum;
  ops.nvconst = constant;
  ops.nvprod = product;
  ops.nvdiv = quotient;
  ops.nvscale = scale;
  ops.nvabs = absolute;
  ops.nvinv = inverse;
  ops.nvaddconst = add_constant;
  ops.nvcompare = compare;

  // The local forms let MPIPlusX and ManyVector hold these vectors.
  ops.nvdotprod = ops.nvdotprodlocal = dot;
  ops.nvmaxnorm = ops.nvmaxnormlocal = max_norm;
  ops.nvl1norm = ops.nvl1normlocal = l1_norm;
  ops.nvmin = ops.nvminlocal = [](N_Vector x) { return least_quotient(x, nullptr); };
  ops.nvminquotient = ops.nvminquotientlocal = least_quotient;
  ops.nvinvtest = ops.nvinvtestlocal = tested_inverse;
  ops.nvconstrmask = ops.nvconstrmasklocal = constraint_mask;
  ops.nvwrmsnormmask = masked_rms_norm;
  ops.nvwrmsnorm = [](N_Vector x, N_Vector w) { return masked_rms_norm(x, w, nullptr); };
  ops.nvwl2norm = [](N_Vector x, N_Vector w) { return Real(std::sqrt(weighted_squares(x, w))); };
  ops.nvwsqrsumlocal = [](N_Vector x, N_Vector w) { return Real(weighted_squares(x, w)); };
  ops.nvwsqrsummasklocal = [](N_Vector x, N_Vector w, N_Vector mask) { return Real(weighted_squares(x, w, mask)); };

  // SUNDIALS builds its operations on arrays of vectors from these.
  ops.nvlinearcombination = linear_combination;
  ops.nvscaleaddmulti = scale_add_many;
  ops.nvdotprodmulti = ops.nvdotprodmultilocal = dot_many;
  return vector;
}

void check_size(Index size) {
  constexpr Index most = std::numeric_limits<sunindextype>::max();
  if (size < 1 || size > most) fail("an N_Vector has ", size, " values, but must have 1 to ", most);
}

}  // namespace

Owned<N_Vector> make_vector(const Vector<Real>& values, SUNContext context, const ExecutionSpace& space) {
  const auto size = std::int64_t(values.size());
  check_size(size);
  return make({std::make_shared<Family>(space, size), values}, context);
}

Owned<N_Vector> make_vector(std::int64_t size, SUNContext context, const ExecutionSpace& space) {
  check_size(size);
  return make_vector(filled(space, "sun::vector", size, Real(0)), context, space);
}

const Vector<Real>& values(N_Vector vector) { return content(vector).values; }
const ExecutionSpace& space(N_Vector vector) { return family(vector).space; }

}  // namespace breccia::sun
