#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/precond/product_pattern.hpp>

namespace breccia {

Pattern product_pattern(const ExecutionSpace& space, const Pattern& a, const Pattern& b) {
  using Matrix = KokkosSparse::CrsMatrix<float, int, Kokkos::Device<ExecutionSpace, MemorySpace>, void, int>;
  using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<int, int, float, ExecutionSpace, MemorySpace, MemorySpace>;
  if (a.entries() == 0 || b.entries() == 0) return {a.rows, b.width, filled(space, "offsets", a.rows + 1, 0), {}};
  const Vector<float> ones = filled(space, "ones", std::max(a.entries(), b.entries()), 1.0F);
  const auto matrix = [&](const Pattern& p) {
    return Matrix("m", p.rows, p.width, p.entries(), Kokkos::subview(ones, std::make_pair(0, p.entries())), p.offsets, p.columns);
  };
  space.fence();
  Handle handle;
  handle.create_spgemm_handle(KokkosSparse::SPGEMM_KK);
  Matrix c;
  KokkosSparse::spgemm_symbolic(handle, matrix(a), false, matrix(b), false, c);
  KokkosSparse::spgemm_numeric(handle, matrix(a), false, matrix(b), false, c);
  Kokkos::fence();
  Indices offsets = allocate<int>("offsets", a.rows + 1);
  Kokkos::deep_copy(offsets, c.graph.row_map);
  Pattern result{a.rows, b.width, offsets, c.graph.entries};
  sort_rows(space, result);
  return result;
}

}  // namespace breccia
