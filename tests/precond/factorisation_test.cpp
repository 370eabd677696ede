#include <algorithm>
#include <breccia/precond/ordering.hpp>
#include <breccia/precond/preconditioners.hpp>
#include <breccia/tests/support/device.hpp>
#include <numeric>

namespace breccia::test {
namespace {

/// Textbook incomplete LU on maps of blocks, which takes the rows in the order of `positions`.
class ReferenceFactors {
 public:
  ReferenceFactors(const HostMatrix& a, const std::vector<int>& positions, bool couplings, Updates updates)
      : b_(a.block_size), positions_(positions), rows_(a.rows()), inverses_(a.rows()) {
    for (int i = 0; i < a.rows(); ++i)
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
        if (couplings || a.columns[k] == i)
          rows_[positions[i]][positions[a.columns[k]]].assign(a.values.begin() + k * b_ * b_,
                                                              a.values.begin() + (k + 1) * b_ * b_);
    for (int i = 0; i < a.rows(); ++i) {
      for (auto lower = rows_[i].begin(); lower->first < i; ++lower) {
        const int k = lower->first;
        for (const auto& [j, upper] : rows_[k])
          if (j > k && rows_[i].count(j) != 0 && (updates == Updates::all || j == i))
            subtract(rows_[i][j], times(lower->second, times(inverses_[k], upper)));
      }
      inverses_[i] = inverse(rows_[i][i]);
    }
  }

  Values solve(const Values& r) const {
    const int n = int(rows_.size());
    std::vector<Values> x(n);
    for (int i = 0; i < n; ++i) x[positions_[i]].assign(r.begin() + i * b_, r.begin() + (i + 1) * b_);
    for (int i = 0; i < n; ++i) {
      for (const auto& [j, block] : rows_[i])
        if (j < i) subtract(x[i], times(block, x[j]));
      x[i] = times(inverses_[i], x[i]);
    }
    for (int i = n - 1; i >= 0; --i)
      for (const auto& [j, block] : rows_[i])
        if (j > i) subtract(x[i], times(inverses_[i], times(block, x[j])));
    Values z;
    for (const int position : positions_) z.insert(z.end(), x[position].begin(), x[position].end());
    return z;
  }

 private:
  /// A block times a block or a column.
  Values times(const Values& a, const Values& x) const {
    const int width = int(x.size()) / b_;
    Values y(x.size());
    for (int e = 0; e < b_ * width; ++e)
      for (int k = 0; k < b_; ++k) y[e] += a[e / width * b_ + k] * x[k * width + e % width];
    return y;
  }
  static void subtract(Values& y, const Values& x) {
    std::transform(y.begin(), y.end(), x.begin(), y.begin(), std::minus());
  }

  /// By the Newton-Schulz iteration, which shares nothing with elimination.
  Values inverse(const Values& a) const {
    const double squares = std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
    Values x(a.size());
    for (int e = 0; e < b_ * b_; ++e) x[e] = a[e % b_ * b_ + e / b_] / squares;
    for (int step = 0; step < 20; ++step) {
      Values error = times(a, x);
      for (int d = 0; d < b_; ++d) error[d * b_ + d] -= 1;
      subtract(x, times(x, error));
    }
    return x;
  }

  int b_;
  std::vector<int> positions_;
  BlockRows rows_;
  std::vector<Values> inverses_;
};

FactorStage<double> factor_stage(const BlockMatrix<double>& a, Elimination elimination, Updates updates) {
  return {a, std::make_shared<FactorPattern>(a.space(), a.pattern(), a.diagonal_entries(), elimination), updates};
}

template <class Real>
void expect_reference_factors(const HostMatrix& host, Elimination elimination, Updates updates) {
  SCOPED_TRACE(text("block size ", host.block_size, ", elimination ", int(elimination), ", updates ", int(updates)));
  BlockMatrix<double> a(host.block_size, host.offsets, host.columns);
  const FactorStage<double> stage = factor_stage(a, elimination, updates);
  const System<double> system(a);
  const auto m = make_preconditioner<double, Real>(system, {std::nullopt, stage});
  a.set_values(Values(host.values.size(), 1));  // none of which may survive
  m->update(Reuse::nothing);
  a.set_values(host.values);
  ASSERT_EQ(m->update(Reuse::structure).singular_row, std::nullopt);

  // The natural order must give its own factors, however the rows are scheduled.
  std::vector<int> positions = to_host(a.space(), stage.pattern->positions);
  if (elimination == Elimination::natural) std::iota(positions.begin(), positions.end(), 0);
  const ReferenceFactors reference(host, positions, elimination != Elimination::diagonal, updates);
  for (const unsigned seed : {1, 2}) {
    const Values r = random_values(host.size(), seed);
    const auto z = upload<double>(r);
    m->apply(z, z);
    EXPECT_LT(relative_error(download(z), reference.solve(r)), rounding<Real>);
  }
}

template <class Real>
class Factors : public testing::Test {};
TYPED_TEST_SUITE(Factors, Reals, );

TYPED_TEST(Factors, MatchTheTextbookForEveryBlockSize) {
  for (const int b : block_sizes) {
    const HostMatrix host = random_matrix(400, b, b);
    expect_reference_factors<TypeParam>(host, Elimination::diagonal, Updates::diagonal);
    for (const Elimination elimination : {Elimination::natural, Elimination::coloured, Elimination::tuned})
      for (const Updates updates : {Updates::diagonal, Updates::all})
        expect_reference_factors<TypeParam>(host, elimination, updates);
  }
}

TYPED_TEST(Factors, MatchTheTextbookWhenStagesSpanManyTeamsOrThreads) {
  const HostMatrix host = reservoir_matrix({40, 40, 30, 1, 0, 1, 1.0, 1.0});
  for (const Elimination elimination : {Elimination::natural, Elimination::tuned})
    expect_reference_factors<TypeParam>(host, elimination, Updates::all);
}

TYPED_TEST(Factors, NameTheRowOfASingularPivot) {
  for (const int b : block_sizes) {
    HostMatrix host = random_matrix(400, b, 1);
    host.for_each([&](int i, int /*j*/, double& value) { value = i == 123 * b ? 0 : value; });
    const BlockMatrix<double> a = upload(host);
    const System<double> system(a);
    const auto m = make_preconditioner<double, TypeParam>(
        system, {std::nullopt, factor_stage(a, Elimination::tuned, Updates::all)});
    EXPECT_EQ(m->update(Reuse::nothing).singular_row, 123);
  }
}

TEST(Ordering, SeparatesCoupledRowsAndKeepsMostOfTheNaturalOrder) {
  const HostMatrix clique = from_dense(std::vector<Values>(70, Values(70)));
  for (const HostMatrix& a : {random_matrix(3000, 1, 1), clique, reservoir_matrix({40, 40, 40, 1})})
    for (const int period : {0, 32, 64}) {
      const std::vector<int> stages = assign_stages(a.offsets.data(), a.columns.data(), {a.rows()}, period);
      int reversed = 0;
      for (int i = 0; i < a.rows(); ++i)
        for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
          const int j = a.columns[k];
          ASSERT_EQ(stages[i] == stages[j], i == j);
          reversed += (stages[j] < stages[i]) != (j < i) ? 1 : 0;
        }
      if (period == 0) {
        EXPECT_EQ(reversed, 0);
      } else if (a.rows() == 40 * 40 * 40) {
        EXPECT_LT(reversed, 1.2 * a.offsets.back() / period);
        EXPECT_EQ(*std::max_element(stages.begin(), stages.end()), period - 1);
      }
    }
}

}  // namespace
}  // namespace breccia::test
