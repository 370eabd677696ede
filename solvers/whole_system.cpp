#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/redistribution.hpp>
#include <breccia/core/well_parts.hpp>
#include <breccia/solvers/whole_system.hpp>
#include <climits>

namespace breccia {

namespace {

void check_fits_one_rank(std::int64_t count, const char* what) {
  if (count > INT_MAX / 2) fail("the matrix has ", count, ' ', what, ", but one rank takes fewer than 2^30");
}

template <class Scalar>
std::vector<double> to_doubles(const ExecutionSpace& space, const Scalar* values, std::size_t size) {
  std::vector<Scalar> host(size);
  Span<Scalar>(host).copy_from(space, wrap<MemorySpace>(values, size));
  space.fence();
  if constexpr (std::is_same_v<Scalar, double>) {
    return host;
  } else {
    return {host.begin(), host.end()};
  }
}

}  // namespace

template <class Scalar>
HostMatrix gather_matrix(const BlockMatrix<Scalar>& a) {
  const Communicator& communicator = *a.halo().communicator();
  check_fits_one_rank(a.halo().global_rows(), "block rows");
  check_fits_one_rank(communicator.sum(a.pattern().entries()), "blocks");
  std::vector<int> columns = to_host(a.space(), a.pattern().columns);
  for (int& column : columns) column = int(a.halo().global(column));
  return {a.block_size(), gather_offsets(communicator, to_host(a.space(), a.pattern().offsets)),
          communicator.gather(std::move(columns)),
          communicator.gather(to_doubles(a.space(), a.values().data(), a.values().size()))};
}

template <class Scalar>
std::vector<double> gather_vector(const BlockMatrix<Scalar>& a, const Scalar* vector) {
  return a.halo().communicator()->gather(to_doubles(a.space(), vector, a.size()));
}

std::vector<Well> gather_wells(const Wells& wells, const Halo& rows) {
  std::vector<Well> own = wells.list();
  for (Well& well : own)
    for (int& cell : well.cells) cell = int(rows.global(cell));
  return join_parts(unpack_wells(rows.communicator()->gather(pack_wells(own))));
}

#define BRECCIA_INSTANTIATE(Scalar)                              \
  template HostMatrix gather_matrix(const BlockMatrix<Scalar>&); \
  template std::vector<double> gather_vector(const BlockMatrix<Scalar>&, const Scalar*);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
