#include <breccia/formats/saved_system.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>
#include <breccia/tests/solvers/fixtures.hpp>
#include <breccia/tests/support/host_wells.hpp>
#include <cstring>
#include <fstream>

namespace breccia::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Saving : public ScratchFolder {
 protected:
  fs::path path(const char* name) const { return folder / name; }

  const HostMatrix host_ = random_matrix(40, 2, 1);
  const std::vector<Well> wells_ = mixed_wells(host_, 1);
  const Values b_ = random_values(host_.size(), 1), guess_ = random_values(host_.size(), 2);
};

TEST_F(Saving, AFailureIsSavedWithAllThatTheCallerGave) {
  const HostMatrix second = random_matrix(40, 2, 2);
  const fs::path failures = path("failures");
  Solver<double> solver(upload(host_), upload(second),
                        options_of({{"max_iterations", "1"}, {"failure_folder", failures}, {"relaxation", "0.9"}}));
  solver.set_wells(wells_);
  solver.set_weights(b_);
  Values x = guess_;
  EXPECT_THAT(solver.solve_transposed(b_, x).message,
              HasSubstr("saved as " + (failures / "failure_0000.breccia").string()));
  EXPECT_THAT(solver.solve(b_, x).message, HasSubstr("failure_0001.breccia"));

  const SavedSystem saved = read_saved_system(failures / "failure_0000.breccia");
  EXPECT_EQ(saved.matrix.columns, host_.columns);
  EXPECT_EQ(saved.matrix.values, host_.values);
  EXPECT_EQ(saved.factorised.value().values, second.values);
  EXPECT_EQ(saved.rhs, b_);
  EXPECT_EQ(saved.guess, guess_);
  EXPECT_EQ(saved.weights, b_);
  EXPECT_EQ(assembled(host_, saved.wells).values, assembled(host_, wells_).values);
  EXPECT_TRUE(saved.transposed);
  EXPECT_THAT(saved.options,
              testing::ElementsAre(testing::Pair("max_iterations", "1"), testing::Pair("relaxation", "0.9")));
}

TEST_F(Saving, AFolderThatCannotBeMadeCostsNoResult) {
  std::ofstream(path("file")) << "in the way";
  const Solved solved =
      solve_checked(host_, b_, options_of({{"max_iterations", "1"}, {"failure_folder", path("file") / "failures"}}));
  EXPECT_EQ(solved.status, Status::iteration_limit);
  EXPECT_THAT(solved.message, HasSubstr("it was not saved"));
}

TEST_F(Saving, AFileCutShortAnywhereIsRefused) {
  Solver<double> solver(upload(host_));
  solver.set_wells({wells_[0], wells_[4]});
  solver.save(path("whole"), b_, guess_);
  for (auto size = std::int64_t(fs::file_size(path("whole"))) - 1; size >= 0; size -= 37) {
    fs::resize_file(path("whole"), size);
    EXPECT_THROW(read_saved_system(path("whole")), Error) << size;
  }
}

// Built from the manual's description, so that the format cannot drift.
TEST_F(Saving, Version1IsReadAsDocumented) {
  std::string bytes;
  const auto raw = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof values[0]);
  };
  const auto numbers = [&](const std::vector<std::int64_t>& values) { raw(values); };
  const auto array = [&](const auto& values) { numbers({std::int64_t(values.size())}), raw(values); };
  bytes = "breccia system 1\n";
  numbers({1, 1, 0, 1});
  array(std::string("method"));
  array(std::string("cg"));
  array(std::vector<int>{0, 1});
  array(std::vector<int>{0});
  for (const Values& values : {Values{2}, Values{3}, Values{4}, Values{}}) array(values);
  array(Values{1, 1, -1, 1, 0, 1, 5, 1, 6, 1, 7, 0, 0, 0});
  numbers({0});
  std::ofstream(path("one"), std::ios::binary) << bytes;

  const SavedSystem saved = read_saved_system(path("one"));
  EXPECT_TRUE(saved.in_float && !saved.transposed && !saved.factorised && saved.wells.at(0).inverted);
  EXPECT_EQ(saved.options.at("method"), "cg");
  const Well& well = saved.wells[0];
  EXPECT_EQ((std::vector{saved.matrix.values, saved.rhs, saved.guess, well.b, well.c, well.d}),
            (std::vector<Values>{{2}, {3}, {4}, {5}, {6}, {7}}));

  bytes[15] = '2';
  std::ofstream(path("two"), std::ios::binary) << bytes;
  EXPECT_THAT([&] { read_saved_system(path("two")); }, refuses("a later breccia"));
}

}  // namespace
}  // namespace breccia::test
