#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/perf/batched/rival.hpp>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void sgetrf_(const int*, const int*, float*, const int*, int*, int*);
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void sgetrs_(const char*, const int*, const int*, const float*, const int*, const int*, float*, const int*, int*);
void dgetrs_(const char*, const int*, const int*, const double*, const int*, const int*, double*, const int*, int*);
void openblas_set_num_threads(int);
char* openblas_get_config();
}
// NOLINTEND(readability-identifier-naming)

namespace breccia::perf {

namespace {

template <class Scalar>
class OpenBlas : public Rival<Scalar> {
 public:
  OpenBlas(const batched::Shape& shape, Scalar* matrices)
      : n_(shape.size),
        matrices_(matrices),
        pivots_(allocate<int>("perf::pivots", shape.count * n_)),
        info_(allocate<int>("perf::info", shape.count)) {
    openblas_set_num_threads(1);
  }

  void factor() override {
    for_each_system([&](std::int64_t k) {
      routine<Scalar>(sgetrf_, dgetrf_)(&n_, &n_, matrices_ + k * n_ * n_, &n_, &pivots_(k * n_), &info_(k));
    });
  }
  void solve(Scalar* x) override {
    for_each_system([&](std::int64_t k) {
      const int columns = 1;
      int refused = 0;
      routine<Scalar>(sgetrs_, dgetrs_)("N", &n_, &columns, matrices_ + k * n_ * n_, &n_, &pivots_(k * n_), x + k * n_,
                                        &n_, &refused);
    });
  }
  const Indices& info() const override { return info_; }

 private:
  template <class Body>
  void for_each_system(const Body& body) const {
    for_each("perf::openblas", ExecutionSpace(), std::int64_t(info_.size()), body, n_ * n_);
  }

  int n_;
  Scalar* matrices_;
  Indices pivots_, info_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Rival<Scalar>> make_rival(const batched::Shape& shape, Scalar* matrices) {
  return std::make_unique<OpenBlas<Scalar>>(shape, matrices);
}

std::string rival_name() { return openblas_get_config(); }

BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE_RIVAL)

}  // namespace breccia::perf
