#include <breccia/solvers/solver.hpp>
#include <breccia/tests/formats/layouts.hpp>
#include <breccia/tests/support/allocations.hpp>
#include <cmath>
#include <numeric>

namespace breccia::test {
namespace {

using Ints = std::vector<int>;
constexpr double no_limit = std::numeric_limits<double>::infinity();

template <class Scalar>
Coo<Scalar> make_coo(const List& list, const Values& values) {
  Ints rows, columns;
  for (const auto& [row, column] : list.entries) rows.push_back(row), columns.push_back(column);
  return {list.height, list.width, rows, columns, upload<Scalar>(values)};
}

// The list must be in the order of its rows.
template <class Scalar>
Csr<Scalar> make_csr(const List& list, const Values& values) {
  Ints offsets(list.height + 1), columns;
  for (const auto& [row, column] : list.entries) ++offsets[row + 1], columns.push_back(column);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return {list.height, list.width, offsets, columns, convert<Scalar>(values)};
}

// Checks the arrays and the product. x is NaN in the columns that have no entry, and y is NaN at first.
template <template <class> class Matrix, class Scalar>
void expect_holds(const Matrix<Scalar>& matrix, const Places& expected) {
  Places found;
  take_entries(matrix, found);
  ASSERT_TRUE(found == expected);
  Values x(matrix.width(), NAN), product(matrix.height());
  for (const auto& [place, value] : expected) product[place.first] += value * (x[place.second] = place.second % 7 - 3);
  const Vector<Scalar> y = upload<Scalar>(Values(matrix.height(), NAN));
  matrix.apply(upload<Scalar>(x), y);
  EXPECT_TRUE(download(y) == product);
}

// Converts `source`, which holds the list, and back to CSR; and then takes new values through both.
template <template <class> class Source, class Scalar, class Convert>
void check_round_trip(const List& list, Source<Scalar> source, const Convert& convert_source, std::mt19937& random) {
  SCOPED_TRACE(text(list.name, ", ", list.height, " x ", list.width, ", ", list.entries.size(), " entries"));
  const auto converted = convert_source(source);
  const Converted<Csr<Scalar>> back = to_csr(converted.matrix);
  EXPECT_EQ(std::pair(back.matrix.height(), back.matrix.width()), std::pair(list.height, list.width));
  EXPECT_TRUE(layout(back.matrix.pattern()) == list.sorted().entries);
  for (int pass = 0; pass < 2; ++pass) {
    const Places expected = list.places(download(source.values()));
    expect_holds(source, expected);
    expect_holds(converted.matrix, expected);
    if (pass == 1) {
      EXPECT_EQ(allocations_in(back.update), 0);
    }
    expect_holds(back.matrix, expected);
    source.set_values(convert<Scalar>(small_numbers(list.entries.size(), random)));
    EXPECT_EQ(allocations_in(converted.update), 0);
  }
}

template <class Scalar>
class Formats : public testing::Test {
 protected:
  // From CSR that is sorted, and from CSR with unsorted columns and duplicates.
  template <class Convert>
  void check_from_csr(const Convert& convert_csr, std::int64_t largest_area = INT_MAX) {
    for (List list : random_lists(random)) {
      if (std::int64_t(list.height) * list.width > largest_area) continue;
      std::stable_sort(list.entries.begin(), list.entries.end(), [](auto a, auto b) { return a.first < b.first; });
      for (const List& each : {list.sorted(), list})
        check_round_trip(each, make_csr<Scalar>(each, small_numbers(each.entries.size(), random)), convert_csr, random);
    }
  }

  std::mt19937 random{11};
};

TYPED_TEST_SUITE(Formats, Scalars, );

TYPED_TEST(Formats, CooInAnyOrder) {
  for (const List& list : random_lists(this->random))
    for (const List& each : {list.sorted(), list})
      check_round_trip(
          each, make_coo<TypeParam>(each, small_numbers(each.entries.size(), this->random)),
          [](const Coo<TypeParam>& coo) { return to_csr(coo); }, this->random);
}

TYPED_TEST(Formats, Coo) {
  this->check_from_csr([](const Csr<TypeParam>& csr) { return to_coo(csr); });
}

TYPED_TEST(Formats, Ell) {
  this->check_from_csr([](const Csr<TypeParam>& csr) { return to_ell(csr, no_limit); });
}

TYPED_TEST(Formats, Dia) {
  this->check_from_csr([](const Csr<TypeParam>& csr) { return to_dia(csr, no_limit); }, 3'000'000);
}

TYPED_TEST(Formats, Hyb) {
  for (const std::optional<int> slots : {std::optional<int>(), std::optional(0), std::optional(9)})
    this->check_from_csr([=](const Csr<TypeParam>& csr) { return to_hyb(csr, slots, no_limit); });
}

TYPED_TEST(Formats, Bsr) {
  for (const int size : block_sizes)
    this->check_from_csr([=](const Csr<TypeParam>& csr) { return to_bsr(csr, size, no_limit); });
}

TYPED_TEST(Formats, BlockMatrixHasZerosForPadding) {
  for (List list : random_lists(this->random)) {
    list.height = list.width = std::max(list.height, list.width);
    const Values values = small_numbers(list.entries.size(), this->random);
    const Places expected = list.places(values);
    const Coo<TypeParam> coo = make_coo<TypeParam>(list, values);
    const int size = block_sizes[this->random() % block_sizes.size()];
    const Bsr<TypeParam> bsr = to_bsr(to_csr(coo).matrix, size, no_limit).matrix;
    expect_holds(bsr, expected);
    const std::vector<BlockMatrix<TypeParam>> matrices{to_block_matrix(coo, size).matrix, to_block_matrix(bsr).matrix};
    for (const BlockMatrix<TypeParam>& matrix : matrices) {
      Values blocks;
      for (const auto& place : layout(matrix.pattern(), size))
        blocks.push_back(expected.count(place) > 0 ? expected.at(place) : 0);
      EXPECT_EQ(matrix.values().size(), bsr.values().size());
      EXPECT_TRUE(download(matrix.values()) == blocks) << list.name;
    }
  }
}

TYPED_TEST(Formats, SumsOfAnUnsortedListRepeatBitForBit) {
  List list{"", 60, 60, {}};
  Values values;
  Places expected;
  for (int k = 0; k < 30'000; ++k) {
    const auto place = list.entries.emplace_back(this->random() % 3, this->random() % 60);
    values.push_back(TypeParam(std::normal_distribution<double>()(this->random)));
    expected[place] = TypeParam(expected[place]) + TypeParam(values.back());
  }
  std::vector<Values> products;
  for (int run = 0; run < 2; ++run) {
    const Coo<TypeParam> coo = make_coo<TypeParam>(list, values);
    Places found;
    take_entries(to_csr(coo).matrix, found);
    EXPECT_TRUE(found == expected);
    const Vector<TypeParam> y = upload<TypeParam>(Values(60));
    coo.apply(upload<TypeParam>(Values(60, 0.1)), y);
    products.push_back(download(y));
  }
  EXPECT_EQ(products[0], products[1]);
}

TYPED_TEST(Formats, EveryFormatReachesTheSolverAndTakesNewValuesToIt) {
  List list{"", 120, 120, {}};
  Values values, rhs(120);
  for (int row = 0; row < 120; ++row)
    for (const int column : {row - 9, row - 1, row, row + 2})
      if (column >= 0 && column < 120) {
        list.entries.emplace_back(row, column);
        values.push_back(column == row ? 5 : -1);
        rhs[row] += values.back() * (column % 5);
      }
  Csr<TypeParam> csr = make_csr<TypeParam>(list, values);
  const auto check = [&](const auto& converted, auto... block_size) {
    const auto blocks = then(converted, [&](const auto& matrix) { return to_block_matrix(matrix, block_size...); });
    Solver<TypeParam> solver(blocks.matrix);
    for (const double scale : {2, 1}) {
      std::vector<TypeParam> scaled = convert<TypeParam>(values), x(120);
      for (TypeParam& value : scaled) value *= scale;
      csr.set_values(scaled);
      blocks.update();
      solver.update();
      EXPECT_EQ(solver.solve(convert<TypeParam>(rhs), x).status, Status::converged);
      for (int i = 0; i < 120; ++i) EXPECT_NEAR(x[i], i % 5 / scale, 0.05);
    }
  };
  check(to_csr(csr));
  check(to_coo(csr), block_sizes.back());
  check(to_ell(csr));
  check(to_dia(csr));
  check(to_hyb(csr, 2), block_sizes.back());
  check(to_bsr(csr, block_sizes.back(), no_limit));
}

TEST(FormatRules, TakeTheCallersArrays) {
  const Ell<double> ell(3, 4, 2, Ints{3, 1, -1, 0, 1, -1}, Values{1, 2, 9, 0, 3, 9});
  const Places in_ell{{{0, 0}, 0}, {{0, 3}, 1}, {{1, 1}, 5}};
  const Hyb<double> hyb(ell, Coo<double>(3, 4, Ints{2, 0, 0}, Ints{2, 3, 1}, Values{4, 5, 6}));
  const Places in_hyb{{{0, 0}, 0}, {{0, 1}, 6}, {{0, 3}, 6}, {{1, 1}, 5}, {{2, 2}, 4}};
  const Dia<double> dia(3, 2, Ints{-1, 1}, Values{9, 1, 0, 3, 9, 9});
  const Places in_dia{{{0, 1}, 3}, {{1, 0}, 1}, {{2, 1}, 0}};
  const Bsr<double> bsr(2, 4, 2, Ints{0, 3}, Ints{1, 0, 1}, Values{1, 2, 3, 4, 5, 6, 7, 0, 1, 1, 1, 1});
  const Places in_bsr{{{0, 0}, 5}, {{0, 1}, 6}, {{0, 2}, 2}, {{0, 3}, 3},
                      {{1, 0}, 7}, {{1, 1}, 0}, {{1, 2}, 4}, {{1, 3}, 5}};
  const auto check = [](const auto& matrix, const Places& expected) {
    expect_holds(matrix, expected);
    const Csr<double> csr = to_csr(matrix).matrix;
    expect_holds(csr, expected);
    const Layout places = layout(csr.pattern());
    EXPECT_EQ(std::adjacent_find(places.begin(), places.end(), std::greater_equal<>()), places.end());
  };
  check(ell, in_ell);
  check(hyb, in_hyb);
  check(dia, in_dia);
  check(bsr, in_bsr);
}

TEST(FormatRules, PaddingIsRefusedJustPastItsLimit) {
  // One full row of two: each further row brings two slots of padding.
  const auto with_rows = [](int height) { return make_csr<double>({"", height, 2, {{0, 0}, {0, 1}}}, {1, 2}); };
  EXPECT_EQ(to_ell(with_rows(6)).matrix.values().size(), 12U);
  EXPECT_EQ(to_dia(with_rows(6)).matrix.values().size(), 12U);
  EXPECT_THAT([&] { to_ell(with_rows(7)); }, refuses("the padding of 12 would pass 5 times the 2 entries"));
  EXPECT_THAT([&] { to_dia(with_rows(7)); }, refuses("DIA would give each of the 7 rows 2 diagonals"));
  EXPECT_EQ(to_ell(with_rows(7), 6).matrix.values().size(), 14U);
  EXPECT_EQ(to_hyb(with_rows(6), 2).matrix.ell().values().size(), 12U);
  EXPECT_THAT([&] { to_hyb(with_rows(7), 2); }, refuses("HYB would give each of the 7 rows 2 slots"));
  EXPECT_EQ(to_hyb(with_rows(70)).matrix.ell().values().size(), 70U);
  EXPECT_EQ(to_bsr(with_rows(2), 2, 1).matrix.values().size(), 4U);
  EXPECT_THAT([&] { to_bsr(with_rows(2), 2, 0.9); }, refuses("1 blocks of 2 x 2, and the padding of 2"));
  EXPECT_THAT([&] { to_dia(with_rows(2), 0.5); }, refuses("would pass 0.5 times"));
  EXPECT_THAT([&] { to_ell(with_rows(1), NAN); }, refuses("the limit on padding is nan"));
}

TEST(FormatRules, PaddingIsCountedIn64BitsAndNeverAllocated) {
  constexpr int size = 1 << 18;  // its square is 0 in 32 bits, and 800 GB in ELL
  List list{"", size, size, {}};
  for (int column = 0; column < size; ++column) list.entries.emplace_back(0, column);
  const Csr<double> csr = make_csr<double>(list, Values(size, 1));
  EXPECT_THAT([&] { to_ell(csr); }, refuses("the padding of 68719214592"));
  EXPECT_THAT([&] { to_dia(csr); }, refuses("the padding of 68719214592"));
  EXPECT_THAT([&] { to_hyb(csr, size); }, refuses("the padding of 68719214592"));
}

// As a pressure matrix does. A GPU divides the pattern differently for each.
TEST(FormatRules, MatricesOfDifferentBlockSizesShareAPattern) {
  constexpr int rows = 5000;
  List list{"", rows, rows, {}};
  for (int row = 0; row < rows; ++row)
    for (int k = 0; k < row % 7; ++k) list.entries.emplace_back(row, (row + k) % rows);
  const Csr<double> csr = make_csr<double>(list, Values(list.entries.size(), 1));
  expect_holds(csr, list.places(download(csr.values())));
  for (const int size : block_sizes) {
    const std::int64_t entries = csr.entries() * size * size;
    const Bsr<double> bsr(csr.space(), {size, csr.pattern(), {}, entries}, upload<double>(Values(entries, 1)));
    Values expected(bsr.height());
    for (int i = 0; i < bsr.height(); ++i) expected[i] = i / size % 7 * size;
    const Vector<double> y = upload<double>(Values(bsr.height(), NAN));
    bsr.apply(upload<double>(Values(bsr.width(), 1)), y);
    EXPECT_TRUE(download(y) == expected) << size;
  }
}

TEST(FormatRules, OffsetsAreRightForEveryLengthOfTheScan) {
  for (const int size : {0, 1, 7, 8, 9, 4095, 4096, 300'001}) {
    Ints counts(size + 1, 99), expected(size + 1);
    for (int i = 0; i < size; ++i) expected[i + 1] = expected[i] + (counts[i] = i % 5);
    const Indices offsets = to_device(ExecutionSpace(), "counts", counts);
    EXPECT_EQ(counts_to_offsets(ExecutionSpace(), offsets), expected.back());
    EXPECT_TRUE(to_host(ExecutionSpace(), offsets) == expected) << size;
  }
}

TEST(FormatRules, HybTakesTheMeanLengthRoundedUp) {
  const Hyb<double> hyb = to_hyb(make_csr<double>({"", 3, 4, {{0, 0}, {0, 1}, {0, 2}, {2, 3}}}, {1, 2, 3, 4})).matrix;
  EXPECT_EQ(hyb.ell().pattern().slots, 2);
  EXPECT_EQ(layout(hyb.rest().pattern()), Layout({{0, 2}}));
}

TEST(FormatRules, BadInputIsRefusedWithItsNumbers) {
  const Values two{1, 2};
  const Csr<double> csr(2, 3, Ints{0, 1, 2}, Ints{0, 2}, two);
  const Vector<double> x = upload<double>(two);
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[&] { Csr<double>(-1, 2, Ints{}, Ints{}, Values{}); }, "there are -1 rows"},
      {[&] { Coo<double>(1, INT_MAX, Ints{}, Ints{}, Values{}); }, "2147483647 columns, outside 0 to 2147418111"},
      {[&] {
         Csr<double>(2, 2, Ints{0, 2}, Ints{0, 1}, two);
       },
       "got 2 row offsets, but there must be 3"},
      {[&] {
         Csr<double>(1, 2, Ints{1, 3}, Ints{0, 1}, two);
       },
       "the first row offset is 1"},
      {[&] {
         Csr<double>(2, 2, Ints{0, 3, 2}, Ints{0, 1}, two);
       },
       "row 1 starts at offset 3 but ends at 2"},
      {[&] {
         Csr<double>(1, 2, Ints{0, 3}, Ints{0, 1}, two);
       },
       "the last row offset is 3"},
      {[&] {
         Csr<double>(2, 2, Ints{0, 1, 2}, Ints{0, 2}, two);
       },
       "row 1 has column 2, outside 0 to 1"},
      {[&] {
         Csr<double>(1, 2, Ints{0, 1}, Ints{0}, two);
       },
       "got 2 values, but there must be 1"},
      {[&] {
         Coo<double>(2, 2, Ints{0, -1}, Ints{0, 1}, two);
       },
       "entry 1 is at (-1, 1)"},
      {[&] {
         Coo<double>(2, 2, Ints{0, 1}, Ints{0}, two);
       },
       "got 1 columns"},
      {[&] {
         Ell<double>(1, 2, 2, Ints{-1, 0}, two);
       },
       "row 0 has an entry after its padding"},
      {[&] {
         Ell<double>(2, 2, 1, Ints{0, 2}, two);
       },
       "row 1 has a column outside 0 to 1"},
      {[&] { Ell<double>(1 << 20, 2, 1 << 20, Ints{}, Values{}); }, "there must be 1099511627776"},
      {[&] {
         Dia<double>(1, 2, Ints{1, 0}, two);
       },
       "the diagonal 0 follows 1"},
      {[&] { Dia<double>(2, 2, Ints{-2}, two); }, "the diagonal -2 is outside"},
      {[&] { Dia<double>(3, 3, Ints{0}, two); }, "got 2 values, but 1 diagonals of 3 rows hold 3"},
      {[&] {
         Bsr<double>(2, 2, 2, Ints{0, 1}, Ints{1}, two);
       },
       "block row 0 has column 1"},
      {[&] {
         Bsr<double>(2, 2, 2, Ints{0, 1}, Ints{0}, two);
       },
       "got 2 values, but 1 blocks of size 2 hold 4"},
      {[&] { Hyb<double>(to_ell(csr).matrix, Coo<double>(2, 2, Ints{}, Ints{}, Values{})); }, "the rest is 2 x 2"},
      {[&] { to_hyb(csr, -1); }, "there are -1 slots"},
      {[&] { to_bsr(csr, 2); }, "2 x 3 does not divide into blocks of 2"},
      {[&] { to_bsr(csr, 0); }, "block size 0 is not supported"},
      {[&] { to_block_matrix(csr); }, "the matrix is 2 x 3, not square"},
      {[&] { Csr<double>(csr).set_values(Values{1}); }, "got 1 values, but the matrix holds 2"},
      {[&] { csr.apply(x, upload<double>(two)); }, "cannot take x of 2 and y of 2"},
      {[&] { Dia<double>(2, 2, Ints{0}, two).apply(x, x); }, "cannot overwrite its input"},
  };
  for (const auto& [call, words] : cases) EXPECT_THAT(call, refuses(words));
}

}  // namespace
}  // namespace breccia::test
