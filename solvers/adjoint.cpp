#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/adjoint.hpp>

namespace breccia {

namespace {

template <class Scalar>
Transposition transposition_of(const BlockMatrix<Scalar>& a) {
  Transposition transposition(a.space(), a.pattern(), a.halo());
  a.space().fence();
  return transposition;
}

template <class Scalar>
BlockMatrix<Scalar> shaped(const Transposition& shape, const BlockMatrix<Scalar>& a) {
  return {a.block_size(), shape.pattern().offsets, shape.pattern().columns, shape.halo(), a.space()};
}

template <class Scalar>
void refresh(const Transposition& shape, const BlockMatrix<Scalar>& a, const BlockMatrix<Scalar>& transposed) {
  shape.transpose(a.space(), a.values().data(), a.block_size(), transposed.values().data());
}

}  // namespace

template <class Scalar>
Adjoint<Scalar>::Adjoint(const Problem<Scalar>& original)
    : first_(transposition_of(original.system.matrix)),
      second_(original.second ? std::optional(transposition_of(*original.second)) : std::nullopt),
      problem(shaped(first_, original.system.matrix),
              second_ ? std::optional(shaped(*second_, *original.second)) : std::nullopt) {
  problem.original = &original;
}

template <class Scalar>
void Adjoint<Scalar>::refresh_values() const {
  refresh(first_, problem.original->system.matrix, problem.system.matrix);
  if (second_) refresh(*second_, *problem.original->second, *problem.second);
}

template <class Scalar>
void Adjoint<Scalar>::refresh_wells() {
  std::vector<Well> wells;
  for (const Well& well : problem.original->system.wells.list()) wells.push_back(transposed(well));
  problem.system.wells.assign(std::move(wells));
}

#define BRECCIA_INSTANTIATE(Scalar) template class Adjoint<Scalar>;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
