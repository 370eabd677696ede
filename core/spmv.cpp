#include <breccia/core/dispatch.hpp>
#include <breccia/core/lanes.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/spmv.hpp>

namespace breccia {

namespace {

/// A CPU thread takes a block row at a time. A GPU thread takes one scalar row, so that
/// neighbouring threads read a block together, and asks for several blocks before it uses any.
template <int B, class Sum, class Scalar>
struct BlockRows {
  using Pair = Lanes<Sum, 2>;
  static constexpr int height = on_gpu ? 1 : B;  // NOLINT(bugprone-branch-clone): when B is 1
  static constexpr int batch = on_gpu ? (B <= 3 ? 4 : 2) : 1;

  Rows rows;
  const int* offsets;
  const int* columns;
  const Scalar* values;
  const Scalar* x;
  const Scalar* b;
  Sum scale;
  Scalar* y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t row = rows[int(item / (B / height))];
    const int top = int(item % (B / height));
    const int end = offsets[row + 1];
    prefetch<1>(columns + end, stream_distance / 4);
    // Columns go in pairs, which fill a CPU's vector register. An odd last one has a sum of its own.
    Pair pairs[height][divide_up(B, 2)] = {};
    Sum odd[height] = {};
    for (int first = offsets[row]; first < end; first += batch) {
      BRECCIA_UNROLL
      for (int u = 0; u < batch; ++u) {
        const bool real = u == 0 || u < end - first;
        const int k = real ? first + u : first;
        const Scalar* const a = values + (std::int64_t(k) * B + top) * B;
        const Scalar* const xk = x + std::int64_t(columns[k]) * B;
        prefetch<B * B>(a);
        BRECCIA_UNROLL
        for (int r = 0; r < height; ++r) {
          BRECCIA_UNROLL
          for (int c = 0; c + 1 < B; c += 2)
            pairs[r][c / 2].add(Pair::load_exactly(a + r * B + c), Pair::load_exactly(xk + c).first(real ? 2 : 0));
          const Sum last = Sum(a[r * B + B - 1]) * Sum(xk[B - 1]);
          if (B % 2 == 1) odd[r] += real ? last : 0;
        }
      }
    }
    BRECCIA_UNROLL
    for (int r = 0; r < height; ++r) {
      const std::int64_t i = row * B + top + r;
      Sum product = odd[r];
      BRECCIA_UNROLL
      for (int c = 0; c < B / 2; ++c) product += pairs[r][c][0] + pairs[r][c][1];
      y[i] = Scalar(scale * ((b != nullptr ? Sum(b[i]) : Sum(0)) - product));
    }
  }
};

}  // namespace

template <class Sum, class Scalar>
void spmv(const BlockMatrix<Scalar>& a, const Rows& rows, const Scalar* x, const Scalar* b, double scale, Scalar* y) {
  const Pattern& pattern = a.pattern();
  with_block_size(a.block_size(), [&](auto size) {
    using Kernel = BlockRows<decltype(size)::value, Sum, Scalar>;
    for_each("breccia::spmv", a.space(), std::int64_t(rows.count) * size / Kernel::height,
             Kernel{rows, pattern.offsets.data(), pattern.columns.data(), a.values().data(), x, b, Sum(scale), y},
             pattern.mean_length() * size);
  });
}

template void spmv<double>(const BlockMatrix<double>&, const Rows&, const double*, const double*, double, double*);
#if BRECCIA_FLOAT
template void spmv<double>(const BlockMatrix<float>&, const Rows&, const float*, const float*, double, float*);
template void spmv<float>(const BlockMatrix<float>&, const Rows&, const float*, const float*, double, float*);
#endif

}  // namespace breccia
