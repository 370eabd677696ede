#include <gmock/gmock.h>

#include <algorithm>
#include <breccia/examples/waterflood/scenario.hpp>
#include <breccia/examples/waterflood/wells.hpp>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>

namespace breccia::waterflood {
namespace {

using testing::HasSubstr;

auto refuses(const std::string& words) { return testing::ThrowsMessage<Error>(HasSubstr(words)); }

TEST(Grid, RefusesWhatIsTooSmallOrTooLarge) {
  EXPECT_THAT([] { generate_rock(Grid{2, 9, 9}); }, refuses("too small"));
  EXPECT_THAT([] { generate_rock(Grid{9, 9, -1}); }, refuses("too small"));
  EXPECT_THAT([] { generate_rock(Grid{65536, 65536, 65536}); }, refuses("too large"));
}

TEST(GeneratedRock, DependsOnTheSeedAndNotOnTheGrid) {
  const Rock small = generate_rock(Grid{9, 8, 4}), large = generate_rock(Grid{30, 20, 7});
  for (int i = 0; i < small.tile.grid().cells(); ++i)
    ASSERT_EQ(small.kx[i], large.kx[large.tile.grid().cell(i % 9, i / 9 % 8, i / 72)]);
  EXPECT_NE(small.kx, generate_rock(small.tile.grid(), {2}).kx);
}

TEST(GeneratedRock, HasHighContrastAndTheAnisotropyAskedFor) {
  Rock rock = generate_rock(Grid{60, 60, 6}, {5, 1e-3});
  for (int i = 0; i < rock.tile.grid().cells(); ++i) {
    ASSERT_FLOAT_EQ(rock.kz[i], 1e-3f * rock.kx[i]);
    ASSERT_TRUE(rock.porosity[i] > 0 && rock.porosity[i] < 0.4);
  }
  std::sort(rock.kx.begin(), rock.kx.end());
  EXPECT_GT(rock.kx[rock.kx.size() * 9 / 10] / rock.kx[rock.kx.size() / 10], 1e4);
  EXPECT_THAT([] { generate_rock(Grid{3, 3, 1}, {1, 0}); }, refuses("anisotropy is 0"));
}

TEST(GeneratedRock, HasChannelsThatRunItsLength) {
  const Grid grid{60, 220, 1};
  for (int seed = 1; seed <= 5; ++seed) {
    const Rock rock = generate_rock(grid, {seed});
    const auto sand = [&](int cell) { return rock.kx[cell] > 10; };
    const Stencil stencil = seven_point_stencil(grid);
    std::vector<bool> reached(grid.cells());
    std::vector<int> frontier(grid.nx);
    std::iota(frontier.begin(), frontier.end(), 0);
    while (!frontier.empty()) {
      const int cell = frontier.back();
      frontier.pop_back();
      if (reached[cell] || !sand(cell)) continue;
      reached[cell] = true;
      for (int k = stencil.offsets[cell]; k < stencil.offsets[cell + 1]; ++k) frontier.push_back(stencil.columns[k]);
    }
    EXPECT_GT(std::count(reached.end() - grid.nx, reached.end(), true), 0) << "seed " << seed;
    EXPECT_LT(std::count(reached.begin(), reached.end(), true), grid.cells() / 2) << "seed " << seed;
  }
}

TEST(Wells, RepeatAsTheGridGrows) {
  const auto census = [](const Grid& grid) {
    std::pair<double, std::size_t> totals;
    for (const Borehole& well : five_spot_wells(generate_rock(grid)))
      well.injector ? void(totals.first += well.rate) : void(totals.second += well.cells.size());
    return totals;
  };
  const auto [rate, perforations] = census({60, 220, 1});
  const auto [larger_rate, more_perforations] = census({181, 437, 2});
  EXPECT_EQ(perforations, 4);
  EXPECT_EQ(more_perforations, 12 * perforations);
  EXPECT_NEAR(larger_rate, 12 * rate, 1e-12 * rate);
}

TEST(Scenario, ReadsTimeSteps) {
  const auto days = [](const char* list) { return Scenario{"", {}, list}.schedule().days; };
  EXPECT_EQ(days("0.5,2,1e1"), (std::vector<double>{0.5, 2, 10}));
  for (const char* list : {"1,", "1,,2", "0", "-1", "2d", "nan", "inf", "1e999"})
    EXPECT_THAT([&] { days(list); }, refuses("--days holds")) << list;
}

class RockFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }
  void write(const void* data, std::size_t bytes) const {
    std::ofstream(path, std::ios::binary).write(static_cast<const char*>(data), bytes);
  }
  float& at(int field, int x, int y, int z) { return fields[field * spe10_grid.cells() + spe10_grid.cell(x, y, z)]; }
  Rock round_trip(const Grid& grid) const {
    write(fields.data(), fields.size() * sizeof(float));
    return read_rock(path, grid);
  }

  std::string path = text(testing::TempDir(), "breccia-rock-", std::random_device()());
  std::vector<float> fields = std::vector<float>(3 * spe10_grid.cells(), 0.5f);
};

TEST_F(RockFile, GivesTheCornerThatTheGridCovers) {
  at(0, 1, 2, 1) = 7;
  at(1, 3, 0, 1) = 8;
  at(2, 2, 4, 0) = 0;
  const Grid grid{4, 5, 2};
  const Rock rock = round_trip(grid);
  EXPECT_EQ(rock.kx[grid.cell(1, 2, 1)], 7);
  EXPECT_EQ(rock.kz[grid.cell(3, 0, 1)], 8);
  EXPECT_EQ(rock.porosity[grid.cell(2, 4, 0)], 0);
  EXPECT_THAT([&] { read_rock(path, Grid{61, 220, 85}); }, refuses("does not fit"));
}

TEST_F(RockFile, NamesTheCellOfABadValue) {
  at(2, 1, 1, 1) = 1.5;
  EXPECT_THAT([&] { round_trip(spe10_grid); }, refuses("porosity of cell (1, 1, 1) is 1.5"));
  for (const float bad : {0.0f, -1.0f, NAN, INFINITY}) {
    at(1, 3, 4, 5) = bad;
    EXPECT_THAT([&] { round_trip(spe10_grid); }, refuses("kz of cell (3, 4, 5)"));
  }
}

TEST_F(RockFile, SaysWhatIsWrongWithOtherFiles) {
  EXPECT_THAT([&] { read_rock(path); }, refuses("No such file"));
  write("", 0);
  EXPECT_THAT([&] { read_rock(path); }, refuses("has 0 bytes"));
  write("\3757zXZ\0\0", 7);
  EXPECT_THAT([&] { read_rock(path); }, refuses("compressed"));
  fields.push_back(1);
  EXPECT_THAT([&] { round_trip(spe10_grid); }, refuses("has 13464004 bytes"));
}

}  // namespace
}  // namespace breccia::waterflood
