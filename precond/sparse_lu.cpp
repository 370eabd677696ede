// UMFPACK takes compressed columns, so it factorises the transpose and solves with that transposed.
#include <umfpack.h>

#include <breccia/core/error.hpp>
#include <breccia/precond/sparse_lu.hpp>
#include <new>
#include <utility>

namespace breccia {

namespace {

int checked(int code) {
  if (code == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  if (code < 0) fail("UMFPACK failed with code ", code);
  return code;
}

}  // namespace

SparseLu::SparseLu(std::vector<int> offsets, std::vector<int> columns)
    : offsets_(std::move(offsets)),
      columns_(std::move(columns)),
      control_(UMFPACK_CONTROL),
      index_work_(offsets_.size()),
      value_work_(offsets_.size()) {
  umfpack_di_defaults(control_.data());
  control_[UMFPACK_IRSTEP] = 0;  // refinement would make the solve nonlinear
  const int rows = int(offsets_.size()) - 1;
  void* symbolic = nullptr;
  checked(
      umfpack_di_symbolic(rows, rows, offsets_.data(), columns_.data(), nullptr, &symbolic, control_.data(), nullptr));
  symbolic_.reset(symbolic, [](void* object) { umfpack_di_free_symbolic(&object); });
}

bool SparseLu::factorise(const std::vector<double>& values) {
  numeric_.reset();
  void* numeric = nullptr;
  const int code = checked(umfpack_di_numeric(offsets_.data(), columns_.data(), values.data(), symbolic_.get(),
                                              &numeric, control_.data(), nullptr));
  numeric_.reset(numeric, [](void* object) { umfpack_di_free_numeric(&object); });
  return code != UMFPACK_WARNING_singular_matrix;
}

void SparseLu::solve(const std::vector<double>& b, std::vector<double>& x) {
  checked(umfpack_di_wsolve(UMFPACK_At, nullptr, nullptr, nullptr, x.data(), b.data(), numeric_.get(), control_.data(),
                            nullptr, index_work_.data(), value_work_.data()));
}

}  // namespace breccia
