#include <breccia/perf/cusparse.hpp>
#include <breccia/perf/cusparse_product.hpp>
#include <breccia/perf/formats/rivals.hpp>
#include <map>

namespace breccia::perf {

namespace {

constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
constexpr cusparseDirection_t by_row = CUSPARSE_DIRECTION_ROW;

struct Arrays {
  Arrays(int rows, std::size_t column_count, std::size_t value_count)
      : offsets(allocate<int>("rival", rows + 1)),
        columns(allocate<int>("rival", column_count)),
        values(allocate<double>("rival", value_count)) {}

  Indices offsets;
  Indices columns;
  Vector<double> values;
};

bool pooling = false;
std::map<void*, std::size_t> lent;
std::multimap<std::size_t, void*> spare;

}  // namespace

Rival rival_to_coo(const Csr<double>& csr) {
  return [csr, context = cusparse_on(csr.space()), rows = allocate<int>("rival", csr.entries())] {
    check(cusparseXcsr2coo(context.get(), csr.pattern().offsets.data(), int(csr.entries()), csr.height(), rows.data(),
                           base));
  };
}

Rival rival_to_csr(const Coo<double>& coo) {
  const auto context = cusparse_on(coo.space());
  const int entries = int(coo.entries());
  const CooPattern& list = coo.pattern();
  const Arrays to(coo.height(), entries, entries);
  const auto compress = [=](const Indices& rows) {
    check(cusparseXcoo2csr(context.get(), rows.data(), entries, coo.height(), to.offsets.data(), base));
  };
  if (list.sorted) return [=] { compress(list.rows); };

  const Indices rows = allocate<int>("rival", entries), order = allocate<int>("rival", entries);
  std::size_t bytes = 0;
  check(cusparseXcoosort_bufferSizeExt(context.get(), list.height, list.width, entries, rows.data(), to.columns.data(),
                                       &bytes));
  const Vector<char> workspace = allocate<char>("rival", bytes);
  const auto listed = own(cusparseCreateDnVec, cusparseDestroyDnVec, entries, coo.values().data(), CUDA_R_64F);
  const auto gathered = own(cusparseCreateSpVec, cusparseDestroySpVec, entries, entries, order.data(), to.values.data(),
                            CUSPARSE_INDEX_32I, base, CUDA_R_64F);
  return [=] {
    Kokkos::deep_copy(coo.space(), rows, list.rows);
    Kokkos::deep_copy(coo.space(), to.columns, list.columns);
    check(cusparseCreateIdentityPermutation(context.get(), entries, order.data()));
    check(cusparseXcoosortByRow(context.get(), list.height, list.width, entries, rows.data(), to.columns.data(),
                                order.data(), workspace.data()));
    check(cusparseGather(context.get(), listed.get(), gathered.get()));
    compress(rows);
  };
}

Rival rival_to_bsr(const Csr<double>& csr, const Bsr<double>& result) {
  const auto context = cusparse_on(csr.space());
  const auto general = own(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const int size = result.pattern().block_size;
  const Arrays to(csr.height() / size, result.pattern().blocks.entries(), result.values().size());
  return [=] {
    const Pattern& from = csr.pattern();
    int blocks = 0;
    check(cusparseXcsr2bsrNnz(context.get(), by_row, from.rows, from.width, general.get(), from.offsets.data(),
                              from.columns.data(), size, general.get(), to.offsets.data(), &blocks));
    if (std::size_t(blocks) != to.columns.size())
      fail("cuSPARSE finds ", blocks, " blocks, and breccia ", to.columns.size());
    check(cusparseDcsr2bsr(context.get(), by_row, from.rows, from.width, general.get(), csr.values().data(),
                           from.offsets.data(), from.columns.data(), size, general.get(), to.values.data(),
                           to.offsets.data(), to.columns.data()));
  };
}

Rival rival_to_csr(const Bsr<double>& bsr) {
  const auto context = cusparse_on(bsr.space());
  const auto general = own(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const Arrays to(bsr.height(), bsr.values().size(), bsr.values().size());
  return [=] {
    const Pattern& from = bsr.pattern().blocks;
    check(cusparseDbsr2csr(context.get(), by_row, from.rows, from.width, general.get(), bsr.values().data(),
                           from.offsets.data(), from.columns.data(), bsr.pattern().block_size, general.get(),
                           to.values.data(), to.offsets.data(), to.columns.data()));
  };
}

Rival rival_product(const Csr<double>& csr, const Vector<double>& x, const Vector<double>& y) {
  const Pattern& pattern = csr.pattern();
  BlockMatrix<double> matrix(1, pattern.offsets, pattern.columns);
  matrix.set_values(csr.values());
  return [matrix, product = cusparse_product(matrix, x, y)] { product(); };
}

}  // namespace breccia::perf

// The linker sends Kokkos's calls of cudaMalloc and cudaFree here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

cudaError_t __real_cudaMalloc(void** address, std::size_t bytes);
cudaError_t __real_cudaFree(void* address);

cudaError_t __wrap_cudaMalloc(void** address, std::size_t bytes) {
  using namespace breccia::perf;
  if (const auto found = spare.find(bytes); found != spare.end()) {
    *address = found->second;
    spare.erase(found);
  } else if (const cudaError_t code = __real_cudaMalloc(address, bytes); code != cudaSuccess) {
    return code;
  }
  if (pooling) lent[*address] = bytes;
  return cudaSuccess;
}

cudaError_t __wrap_cudaFree(void* address) {
  using namespace breccia::perf;
  const auto block = pooling ? lent.extract(address) : decltype(lent)::node_type();
  if (!block) return __real_cudaFree(address);
  spare.emplace(block.mapped(), address);
  return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void breccia::perf::pool_device_memory(bool on) {
  pooling = on;
  for (const auto& [bytes, address] : spare) __real_cudaFree(address);
  spare.clear();
  lent.clear();
}
