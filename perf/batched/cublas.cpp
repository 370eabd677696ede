#include <cublas_v2.h>

#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/perf/batched/rival.hpp>

namespace breccia::perf {

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS: ", cublasGetStatusString(status));
}

/// A View of plain pointers would take them for another rank.
template <class Scalar>
struct Address {
  Scalar* pointer;
};

template <class Scalar>
Vector<Address<Scalar>> addresses(Scalar* first, int stride, int count) {
  std::vector<Address<Scalar>> host(count);
  for (int k = 0; k < count; ++k) host[k].pointer = first + std::int64_t(k) * stride;
  return to_device(ExecutionSpace(), "perf::addresses", host);
}

template <class Scalar>
class Cublas : public Rival<Scalar> {
 public:
  Cublas(int n, int count, Scalar* matrices)
      : n_(n),
        count_(count),
        matrices_(addresses(matrices, n * n, count)),
        pivots_(allocate<int>("perf::pivots", std::size_t(count) * n)),
        info_(allocate<int>("perf::info", count)) {
    check(cublasCreate(&handle_));
    check(cublasSetStream(handle_, ExecutionSpace().cuda_stream()));
  }
  ~Cublas() override { cublasDestroy(handle_); }

  void factor() override {
    check(routine<Scalar>(cublasSgetrfBatched, cublasDgetrfBatched)(handle_, n_, &matrices_.data()->pointer, n_,
                                                                    pivots_.data(), info_.data(), count_));
  }
  void solve(Scalar* x) override {
    if (std::exchange(last_x_, x) != x) x_ = addresses(x, n_, count_);
    int refused = 0;
    check(routine<Scalar>(cublasSgetrsBatched, cublasDgetrsBatched)(handle_, CUBLAS_OP_N, n_, 1,
                                                                    &matrices_.data()->pointer, n_, pivots_.data(),
                                                                    &x_.data()->pointer, n_, &refused, count_));
  }
  const Indices& info() const override { return info_; }

 private:
  int n_, count_;
  Vector<Address<Scalar>> matrices_, x_;
  Scalar* last_x_ = nullptr;
  Indices pivots_, info_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Rival<Scalar>> make_rival(const batched::Shape& shape, Scalar* matrices) {
  return std::make_unique<Cublas<Scalar>>(shape.size, int(shape.count), matrices);
}

std::string rival_name() { return text("cuBLAS ", CUBLAS_VER_MAJOR, '.', CUBLAS_VER_MINOR); }

BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE_RIVAL)

}  // namespace breccia::perf
