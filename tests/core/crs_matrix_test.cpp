#include <KokkosSparse_CrsMatrix.hpp>
#include <breccia/tests/support/device.hpp>

namespace breccia::test {
namespace {

TEST(BlockMatrix, CopiesACrsMatrixOfKokkosKernels) {
  using CrsMatrix =
      KokkosSparse::CrsMatrix<double, int, Kokkos::Device<ExecutionSpace, MemorySpace>, void, std::size_t>;
  const HostMatrix host = random_matrix(100, 1, 1);
  const auto crs = [&](int width) {
    return CrsMatrix("a", host.rows(), width, host.columns.size(), upload<double>(host.values),
                     to_device(ExecutionSpace(), "offsets", convert<std::size_t>(host.offsets)),
                     to_device(ExecutionSpace(), "columns", host.columns));
  };
  const Values x = random_values(host.size(), 2);
  const auto y = allocate<double>("y", host.size());
  BlockMatrix<double>(crs(100)).apply(upload<double>(x), y);
  EXPECT_LT(relative_error(download(y), multiply(host, x)), rounding<double>);
  EXPECT_THAT([&] { return BlockMatrix<double>(crs(101)); }, refuses("not square"));
}

}  // namespace
}  // namespace breccia::test
