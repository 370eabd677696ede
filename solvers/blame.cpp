#include <breccia/core/diagnosis.hpp>
#include <breccia/core/dispatch.hpp>
#include <breccia/solvers/blame.hpp>
#include <limits>

namespace breccia {

namespace {

const char* advice(const Options& chosen, const Result& result) {
  if (result.status == Status::stopped) return "";
  if (result.status == Status::breakdown && result.relative_residual < 1e-6)
    return "; rounding may allow no less, so try a looser tolerance";
  if (chosen.method == Method::direct)
    return result.status == Status::breakdown ? "; the matrix is singular to working precision, or x is out of range"
                                              : "";
  if (chosen.method == Method::cg) return "; unless the matrix is symmetric and definite, try method gmres";
  if (result.status == Status::breakdown && (chosen.precond == Precond::cpr || chosen.precond == Precond::amg))
    return "; multigrid may not suit this matrix, so try precond ilu0, or method direct";
  if (result.status == Status::breakdown) return "; try method direct, which also shows whether the matrix is singular";
  if (chosen.precond == Precond::jacobi) return "; try a stronger preconditioner, as precond auto chooses";
  return "; try a higher max_iterations, or method direct";
}

}  // namespace

template <class Scalar>
bool blame_data(const System<Scalar>& system, const Scalar* b, Result& result) {
  const std::optional<std::int64_t> matrix_row = first_non_finite_row(system.matrix);
  if (const auto row = matrix_row ? matrix_row : first_non_finite_row(system.matrix, b)) {
    result.failed_row = system.halo().name_of_global(*row);
    result.message = text("block row ", *result.failed_row, " of the ", matrix_row ? "matrix" : "right-hand side");
  } else if (const auto well = system.wells.first_non_finite()) {
    result.message = text("well ", *well);
  } else {
    return false;
  }
  result.message += " holds a NaN or an infinity";
  result.status = Status::non_finite;
  result.relative_residual = std::numeric_limits<double>::quiet_NaN();
  return true;
}

void blame_method(const Options& chosen, bool callers_preconditioner, Result& result) {
  const bool direct = chosen.method == Method::direct;
  if (result.status == Status::singular_block) {
    result.message = direct ? text("the matrix is singular: block row ", *result.failed_row, " is left without a pivot")
                            : text("the pivot of block row ", *result.failed_row, " is singular in ",
                                   name(chosen.precond), "; try method direct, which pivots between rows");
    return;
  }
  const char* const ending = result.status == Status::breakdown ? " stopped making progress"
                             : result.status == Status::stopped ? " was stopped by the callback"
                                                                : " ran out of iterations";
  const std::string_view precond = callers_preconditioner ? "the caller's preconditioner" : name(chosen.precond);
  result.message = text(direct ? "the direct method" : text(name(chosen.method), " with ", precond), ending,
                        " at a relative residual of ", result.relative_residual, advice(chosen, result));
}

#define BRECCIA_INSTANTIATE(Scalar) template bool blame_data(const System<Scalar>&, const Scalar*, Result&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
