#include <breccia/core/parallel.hpp>
#include <breccia/interop/sundials/matrix.hpp>
#include <breccia/interop/sundials/vector.hpp>

namespace breccia::sun {

namespace {

using Index = std::int64_t;

struct Content {
  batched::Shape shape;
  ExecutionSpace space;
  Vector<Real> values;
};

void destroy(SUNMatrix matrix) {
  delete static_cast<Content*>(matrix->content);
  SUNMatFreeEmpty(matrix);
}

const Content& content(SUNMatrix matrix) {
  if (matrix == nullptr || matrix->ops->destroy != destroy) fail("a SUNMatrix is not one of breccia's");
  return *static_cast<const Content*>(matrix->content);
}

void check_alike(const Content& a, const Content& b) {
  if (a.shape.size != b.shape.size || a.shape.count != b.shape.count) fail("two matrices differ in shape");
}

void copy(const Content& from, const Content& to) {
  check_alike(from, to);
  const Real* const a = from.values.data();
  Real* const b = to.values.data();
  for_each(
      "breccia::sun::copy", to.space, Index(to.values.size()), KOKKOS_LAMBDA(Index i) { b[i] = a[i]; });
}

void scale_add(Real c, const Content& result, const Content& other) {
  check_alike(result, other);
  Real *a = result.values.data(), *b = other.values.data();
  for_each(
      "breccia::sun::scale_add", result.space, Index(result.values.size()),
      KOKKOS_LAMBDA(Index i) { a[i] = c * a[i] + b[i]; });
}

void scale_add_identity(Real c, const Content& matrix) {
  Real* const a = matrix.values.data();
  const unsigned n = matrix.shape.size, entries = n * n;
  const char* const label = "breccia::sun::scale_add_identity";
  if constexpr (on_gpu) {
    for_each(
        label, matrix.space, Index(matrix.values.size()),
        KOKKOS_LAMBDA(Index i) { a[i] = c * a[i] + (unsigned(i % entries) % (n + 1) == 0 ? 1 : 0); });
  } else {
    const auto one_block = KOKKOS_LAMBDA(Index block) {
      Real* const own = a + block * entries;
      for (unsigned e = 0; e < entries; ++e) own[e] *= c;
      for (unsigned e = 0; e < entries; e += n + 1) own[e] += 1;
    };
    for_each(label, matrix.space, matrix.shape.count, one_block, int(entries));
  }
}

void multiply(const Content& matrix, const Vector<Real>& x, const Vector<Real>& y) {
  const int n = matrix.shape.size;
  const std::size_t rows = matrix.shape.count * n;
  if (x.size() != rows || y.size() != rows || x.data() == y.data())
    fail("a product needs two vectors of length ", rows);
  const Real* const a = matrix.values.data();
  const auto one_row = KOKKOS_LAMBDA(Index row) {
    const Index first = row / n * n;
    Real sum = 0;
    for (Index j = first; j < first + n; ++j) sum += a[j * n + row - first] * x(j);
    y(row) = sum;
  };
  for_each("breccia::sun::multiply", matrix.space, Index(rows), one_row, n);
}

}  // namespace

Owned<SUNMatrix> make_matrix(int block_size, std::int64_t block_count, SUNContext context,
                             const ExecutionSpace& space) {
  const batched::Shape own = batched::checked({block_size, block_count});
  if (context == nullptr) fail("a SUNMatrix needs a SUNContext");
  Owned<SUNMatrix> matrix(SUNMatNewEmpty(context), destroy);
  matrix.get()->content =
      new Content{own, space, filled(space, "sun::matrix", block_count * block_size * block_size, Real(0))};
  auto& ops = *matrix.get()->ops;
  ops.getid = [](SUNMatrix) { return SUNMATRIX_CUSTOM; };
  ops.destroy = destroy;
  ops.clone = [](SUNMatrix a) {
    return make_matrix(shape(a).size, shape(a).count, a->sunctx, content(a).space).release();
  };
  ops.zero = [](SUNMatrix a) { return code_of([&] { fill(content(a).space, values(a), 0); }); };
  ops.copy = [](SUNMatrix a, SUNMatrix b) { return code_of([&] { copy(content(a), content(b)); }); };
  ops.scaleadd = [](Real c, SUNMatrix a, SUNMatrix b) {
    return code_of([&] { scale_add(c, content(a), content(b)); });
  };
  ops.scaleaddi = [](Real c, SUNMatrix a) { return code_of([&] { scale_add_identity(c, content(a)); }); };
  ops.matvec = [](SUNMatrix a, N_Vector x, N_Vector y) {
    return code_of([&] { multiply(content(a), values(x), values(y)); });
  };
  return matrix;
}

Blocks blocks(SUNMatrix matrix) {
  const batched::Shape& own = shape(matrix);
  return Blocks(values(matrix).data(), own.size, own.size, own.count);
}

const Vector<Real>& values(SUNMatrix matrix) { return content(matrix).values; }
const batched::Shape& shape(SUNMatrix matrix) { return content(matrix).shape; }
const ExecutionSpace& space(SUNMatrix matrix) { return content(matrix).space; }

}  // namespace breccia::sun
