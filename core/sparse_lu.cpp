#include <umfpack.h>

#include <algorithm>
#include <array>
#include <breccia/core/error.hpp>
#include <breccia/core/sparse_lu.hpp>
#include <new>

namespace breccia {

namespace {

int checked(std::int64_t code) {
  if (code == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  if (code < 0) fail("UMFPACK failed with code ", code);
  return int(code);
}

const double* control() {
  static const auto settings = [] {
    std::array<double, UMFPACK_CONTROL> values{};
    umfpack_dl_defaults(values.data());
    values[UMFPACK_IRSTEP] = 0;                           // refinement would make the solve nonlinear
    values[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;  // nested dissection where minimum degree fills too much
    return values;
  }();
  return settings.data();
}

}  // namespace

SparseLu::SparseLu(std::int64_t size, Triplets entries) : index_work_(size), value_work_(size), x_(size) {
  if (size == 0) return;
  if (entries.values.empty()) {
    singular_row_ = 0;
    return;
  }
  std::vector<std::int64_t> offsets(size + 1), rows(entries.values.size());
  std::vector<double> values(rows.size());
  checked(umfpack_dl_triplet_to_col(size, size, std::int64_t(rows.size()), entries.rows.data(), entries.columns.data(),
                                    entries.values.data(), offsets.data(), rows.data(), values.data(), nullptr));
  entries = {};

  void* object = nullptr;
  checked(umfpack_dl_symbolic(size, size, offsets.data(), rows.data(), values.data(), &object, control(), nullptr));
  const std::shared_ptr<void> symbolic(object, [](void* each) { umfpack_dl_free_symbolic(&each); });
  const int code = checked(
      umfpack_dl_numeric(offsets.data(), rows.data(), values.data(), symbolic.get(), &object, control(), nullptr));
  numeric_.reset(object, [](void* each) { umfpack_dl_free_numeric(&each); });
  if (code != UMFPACK_WARNING_singular_matrix) return;

  checked(umfpack_dl_get_numeric(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, index_work_.data(), nullptr,
                                 x_.data(), nullptr, nullptr, numeric_.get()));
  const auto pivot = std::find_if(x_.begin(), x_.end() - 1, [](double value) { return !(value > 0 || value < 0); });
  singular_row_ = index_work_[pivot - x_.begin()];
}

void SparseLu::solve(std::vector<double>& b) {
  if (!numeric_) return;
  checked(umfpack_dl_wsolve(UMFPACK_A, nullptr, nullptr, nullptr, x_.data(), b.data(), numeric_.get(), control(),
                            nullptr, index_work_.data(), value_work_.data()));
  b.swap(x_);
}

}  // namespace breccia
