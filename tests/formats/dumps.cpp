#include <breccia/formats/stored_system.hpp>
#include <breccia/tests/formats/bytes.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>

namespace breccia::test {
namespace {

using testing::ElementsAre;

class Dump : public ScratchFolder {
 protected:
  auto listing() const {
    return [this] { systems_in_folder(folder); };
  }

  // The first entry of each right-hand side, by which the tests tell the systems apart.
  std::vector<double> labels() const {
    std::vector<double> found;
    for (const StoredSystem& system : systems_in_folder(folder)) found.push_back(system.read().rhs.front());
    return found;
  }
};

class FlowDump : public Dump {
 protected:
  std::filesystem::path write_matrix(const std::string& name) const {
    return write(name,
                 "%%MatrixMarket matrix coordinate real general\n% ISTL_STRUCT blocked 2 2\n2 2 2\n1 1 3\n2 1 4\n");
  }
  void write_rhs(const std::string& name, int label) const {
    write(name, text("%%MatrixMarket matrix array real general\n% ISTL_STRUCT blocked 2 1\n2 1\n", label, "\n0\n"));
  }
};

TEST_F(FlowDump, OrdersByTimeAndIterationUnderEveryNamingScheme) {
  const std::vector<std::string> stems{"prob_9_time_000000086400__nit_2_", "prob_9_time_000000086400__nit_10_",
                                       "prob_9_time_0000086400.5__nit_0_", "prob_10_time_172800__nit_0_",
                                       "prob_100_time_1728000__nit_0_"};
  const std::vector<std::pair<std::string, std::string>> schemes{{"matrix_istl_0.mm", "rhs_istl_0.mm"},
                                                                 {"flow__matrix_istl_0.mm", "flow__vector_istl_0.mm"},
                                                                 {"matrix_istl.mm", "rhs_istl.mm"},
                                                                 {"matrix_istl_0.mm.gz", "rhs_istl_0.mm.gz"},
                                                                 {"flow__matrix_istl.mm", "flow__vector_istl.mm"}};
  for (std::size_t i = 0; i < stems.size(); ++i) {
    write_matrix(stems[i] + schemes[i].first);
    write_rhs(stems[i] + schemes[i].second, int(i));
  }
  write(stems[0] + "matrix_istl_0.idx", "neighbours:");
  write("notes.txt", "not a system");
  EXPECT_THAT(labels(), ElementsAre(0, 1, 2, 3, 4));

  const StoredSystem first = systems_in_folder(folder).front();
  EXPECT_EQ(first.name, "prob_9_time_000000086400__nit_2");
  EXPECT_EQ(first.read().matrix.block_size, 2);
  EXPECT_EQ(systems_in_folder(folder, 1).front().read().matrix.block_size, 1);
}

TEST_F(FlowDump, RefusesMissingAndRepeatedParts) {
  EXPECT_THAT([&] { systems_in_folder(folder / "absent"); }, fails_with("absent: No such file"));
  EXPECT_THAT(listing(), fails_with("holds neither"));
  const std::filesystem::path matrix = write_matrix("prob_1_time_0__nit_0_matrix_istl.mm");
  EXPECT_THAT(listing(), fails_with("matrix_istl.mm has no right-hand side"));
  std::filesystem::remove(matrix);
  write_rhs("prob_1_time_0__nit_0_rhs_istl.mm", 0);
  EXPECT_THAT(listing(), fails_with("rhs_istl.mm has no matrix"));
  write_rhs("prob_1_time_0__nit_0_rhs_istl.mm.gz", 0);
  EXPECT_THAT(listing(), fails_with("are the same part"));
}

// Three cells of 2 x 2 with the global indices 4, 7 and 9, on ranks 0 and 2; rank 1 has none. The rows
// of ghosts hold rubbish.
class ParallelDump : public Dump {
 protected:
  ParallelDump() {
    write_rank(0, "4 1 1 1\n7 2 3 1\n9 0 1 1\nneighbours: 2", "6 6 4\n1 2 1\n3 3 2\n4 6 3\n5 5 99\n",
               "6 1\n5\n6\n1\n2\n99\n99\n");
    write_rank(1, "neighbours:", "0 0 0\n", "0 1\n");
    write_rank(2, "7 0 1 1\r\n9 1 2 1\r\nneighbours: 0\r\n", "4 4 3\n1 1 4\n2 3 5\n4 4 99\n", "4 1\n3\n4\n99\n99\n");
  }

  static std::string name(const char* part, int rank, const char* ending) {
    return text("prob_1_time_0__nit_0_", part, "_istl_", rank, ending);
  }
  void write_rank(int rank, const std::string& indices, const std::string& matrix, const std::string& rhs) const {
    write(name("matrix", rank, ".mm"),
          "%%MatrixMarket matrix coordinate real general\n% ISTL_STRUCT blocked 2 2\n" + matrix);
    write(name("rhs", rank, ".mm"), "%%MatrixMarket matrix array real general\n% ISTL_STRUCT blocked 2 1\n" + rhs);
    for (const char* const part : {"matrix", "rhs"}) write(name(part, rank, ".idx"), indices);
  }
  auto reading() const {
    return [this] { labels(); };
  }
};

TEST_F(ParallelDump, IsJoinedInGlobalOrderFromTheFolderOrFromAnyRank) {
  std::vector<double> expected(36);
  expected[0] = 2, expected[6 + 3] = 3, expected[12 + 2] = 4, expected[18 + 4] = 5, expected[24 + 5] = 1;
  std::vector<StoredSystem> systems = systems_in_folder(folder);
  ASSERT_EQ(systems.size(), 1U);
  for (int rank = 0; rank < 3; ++rank)
    systems.push_back(system_in_files(folder / name("matrix", rank, ".mm"), folder / name("rhs", rank, ".mm")));
  for (const StoredSystem& stored : systems) {
    EXPECT_EQ(stored.files.size(), 12U);
    const HostSystem system = stored.read();
    EXPECT_EQ(system.matrix.block_size, 2);
    EXPECT_EQ(dense(system.matrix), expected);
    EXPECT_THAT(system.rhs, ElementsAre(1, 2, 3, 4, 5, 6));
  }
}

TEST_F(ParallelDump, RefusesMissingFiles) {
  std::filesystem::remove(folder / name("matrix", 2, ".idx"));
  EXPECT_THAT(reading(), fails_with("parallel dump, which lacks " + (folder / name("matrix", 2, ".idx")).string()));
  std::filesystem::remove(folder / name("matrix", 2, ".mm"));
  EXPECT_THAT(reading(), fails_with("owns the global index 7; are the files of rank 2 missing?"));
  std::filesystem::remove(folder / name("matrix", 0, ".mm"));
  EXPECT_THAT(reading(), fails_with(name("matrix", 0, ".mm")));
}

TEST_F(ParallelDump, RefusesFaultyIndices) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"7 0 1 1\n9 1 1 1\n", "give the global index 9 two owners"},
      {"7 0 1 1\n9 0 3 1\n", "2.idx: the local index 0 occurs twice"},
      {"7 0 1 1\n9 2 3 1\n", "2.idx: the local index 1 is missing"},
      {"7 0 1 1\n9 1 4 1\n", "2.idx:2: the attribute is '4'"},
      {"7 0 1 1\n", "2.mm:3: there are 4 rows in blocks of 2, but"}};
  for (const auto& [indices, words] : cases) {
    write(name("matrix", 2, ".idx"), indices);
    EXPECT_THAT(reading(), fails_with(words));
  }
}

class OpmExport : public Dump {
 protected:
  // Two block rows of 2 x 2: the first unsorted and with a duplicate, the second without its diagonal.
  OpmExport() {
    write_items<int>("rows.i32", {0, 3, 4});
    write_items<int>("cols.i32", {1, 0, 1, 0});
    write_system("2_9", 0);
  }

  template <class T>
  void write_items(const std::string& name, const std::vector<T>& items) const {
    write(name, native(items));
  }
  void write_system(const std::string& tag, double label) const {
    write_items<double>("data_" + tag + ".f64", {1, 2, 3, 4, 5, 6, 7, 8, 10, 10, 10, 10, 9, 0, 0, 9});
    write_items<double>("r_" + tag + ".f64", {label, 1, 2, 3});
  }
};

TEST_F(OpmExport, ReadsBlocksOfTheSizeThatTheLengthsImply) {
  const HostSystem system = systems_in_folder(folder).front().read();
  EXPECT_EQ(system.matrix.block_size, 2);
  EXPECT_THAT(system.matrix.columns, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(dense(system.matrix), ElementsAre(5, 6, 11, 12, 7, 8, 13, 14, 9, 0, 0, 0, 0, 9, 0, 0));
  EXPECT_THAT(system.rhs, ElementsAre(0, 1, 2, 3));

  const HostMatrix scalar = systems_in_folder(folder, 1).front().read().matrix;
  EXPECT_EQ(scalar.block_size, 1);
  EXPECT_EQ(dense(scalar), dense(system.matrix));
  EXPECT_THAT([&] { systems_in_folder(folder, 3); }, fails_with("do not divide into blocks of 3"));
}

// Ascending columns with a diagonal take a shortcut.
TEST_F(OpmExport, GivesAscendingColumnsWithADiagonalWhateverItHolds) {
  write_items<int>("rows.i32", {0, 2, 3});
  write_items<double>("data_2_9.f64", {1, 2, 3});
  write_items<double>("r_2_9.f64", {0, 0});
  const std::vector<std::pair<std::vector<int>, std::vector<double>>> cases{
      {{0, 1, 1}, {1, 2, 3}}, {{1, 0, 1}, {2, 1, 3}}, {{0, 0, 1}, {3, 3}}, {{0, 1, 0}, {1, 2, 3, 0}}};
  for (const auto& [columns, values] : cases) {
    write_items("cols.i32", columns);
    EXPECT_EQ(systems_in_folder(folder).front().read().matrix.values, values);
  }
}

TEST_F(OpmExport, OrdersByTheNumbersInTheTags) {
  write_system("2_10", 1);
  write_system("009_00", 2);
  write_system("10_0", 3);
  EXPECT_THAT(labels(), ElementsAre(0, 1, 2, 3));
}

TEST_F(OpmExport, RefusesAFaultyPattern) {
  write_items<int>("cols.i32", {1, 0, 1, 2});
  EXPECT_THAT(listing(), fails_with("cols.i32: block row 1 has column 2, outside 0 to 1"));
  write_items<int>("cols.i32", {-1, 0, 1, 0});
  EXPECT_THAT(listing(), fails_with("cols.i32: block row 0 has column -1"));
  write_items<int>("rows.i32", {0, 3, 2'000'000'000});
  EXPECT_THAT(listing(), fails_with("rows.i32 promises 2000000000"));
  write_items<int>("rows.i32", {0, 5, 4});
  EXPECT_THAT(listing(), fails_with("rows.i32: block row 1 ends at 4"));
  write_items<int>("rows.i32", {1, 4, 5});
  EXPECT_THAT(listing(), fails_with("rows.i32: the first offset is 1"));
  write("rows.i32", "");
  EXPECT_THAT(listing(), fails_with("rows.i32: there are no rows"));
}

TEST_F(OpmExport, RefusesLengthsThatDisagree) {
  write_items("data_2_9.f64", std::vector<double>(12));
  EXPECT_THAT(listing(), fails_with("data_2_9.f64: 12 values are not 4 blocks of 2 x 2"));
  write_items("r_2_9.f64", std::vector<double>(3));
  EXPECT_THAT(listing(), fails_with("r_2_9.f64: 3 values do not fill the 2 block rows"));
  write("r_2_9.f64", "abc");
  EXPECT_THAT(listing(), fails_with("r_2_9.f64: 3 bytes"));
  std::filesystem::remove(folder / "r_2_9.f64");
  EXPECT_THAT(listing(), fails_with("r_2_9.f64: No such file"));
}

}  // namespace
}  // namespace breccia::test
