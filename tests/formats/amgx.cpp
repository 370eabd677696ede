#include <breccia/formats/matrix_file.hpp>
#include <breccia/formats/stored_system.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>

namespace breccia::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Amgx : public ScratchFolder {
 protected:
  std::filesystem::path save(const std::string& rest) const {
    return write("a.mtx", "%%MatrixMarket matrix coordinate real general\n" + rest);
  }
};

TEST_F(Amgx, ReadsWhatItsWriterWrites) {
  const auto path = save(
      "%%NVAMG 2 2 diagonal sorted rhs solution\n4 4 4\n1 3 1\n1 4 2\n2 3 3\n2 4 4\n5 6 7 8 \n9 10 11 12 \n"
      "4\n-1\n-2\n-3\n-4\n4\n0.5\n0\n0\n1\n");
  const HostSystem system = system_in_files(path, std::nullopt).read();
  EXPECT_EQ(system.matrix.block_size, 2);
  EXPECT_THAT(dense(system.matrix), ElementsAre(5, 6, 1, 2, 7, 8, 3, 4, 0, 0, 9, 10, 0, 0, 11, 12));
  EXPECT_THAT(system.rhs, ElementsAre(-1, -2, -3, -4));
  EXPECT_FALSE(system.rhs_is_row_sums);
  EXPECT_THAT(read_matrix_file(path).solution, ElementsAre(0.5, 0, 0, 1));

  const auto other = write("b.mtx", "%%MatrixMarket matrix array real general\n4 1\n1\n2\n3\n4\n");
  EXPECT_THAT(system_in_files(path, other).read().rhs, ElementsAre(1, 2, 3, 4));
}

TEST_F(Amgx, ReadsVectorsWithoutTheirLengths) {
  const MatrixFile file = read_matrix_file(save("%%AMGX rhs solution\n2 2 1\n1 1 1\n% b\n3 4\n\n5\n6\n"));
  EXPECT_THAT(file.rhs, ElementsAre(3, 4));
  EXPECT_THAT(file.solution, ElementsAre(5, 6));
}

TEST_F(Amgx, ASolutionIsNoRightHandSide) {
  const auto path = save("%%amgx Solution\n1 1 1\n1 1 3\n1\n7\n");
  EXPECT_THAT(read_matrix_file(path).rhs, IsEmpty());
  const HostSystem system = system_in_files(path, std::nullopt).read();
  EXPECT_THAT(system.rhs, ElementsAre(3));
  EXPECT_TRUE(system.rhs_is_row_sums);
}

TEST_F(Amgx, CountsFromZeroAndTakesOneBlockSize) {
  const HostMatrix matrix = read_matrix(save("%%AMGX 2 base0\n2 2 2\n0 1 5\n1 0 6\n"));
  EXPECT_EQ(matrix.block_size, 2);
  EXPECT_THAT(dense(matrix), ElementsAre(0, 5, 6, 0));
  const auto first = write("b.mtx", "%%NVAMG base0\n%%MatrixMarket matrix coordinate real general\n1 1 1\n0 0 2\n");
  EXPECT_THAT(dense(read_matrix(first)), ElementsAre(2));
}

TEST_F(Amgx, AnOrdinaryCommentChangesNothing) {
  EXPECT_THAT(dense(read_matrix(save("% AMGX base0 was not used\n1 1 1\n1 1 2\n"))), ElementsAre(2));
}

TEST_F(Amgx, NamesTheLineAndTheCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"%%AMGX base1\n", "a.mtx:2: AmgX's flag 'base1'"},
      {"%%AMGX 1 2 3\n", "a.mtx:2: AmgX's line has 3 block sizes"},
      {"%%AMGX 2 2\n% ISTL_STRUCT blocked 3 3\n", "a.mtx:3: blocks of 3 x 3 contradict the earlier 2 x 2"},
      {"%%AMGX base0\n2 2 1\n2 1 1\n", "a.mtx:4: the row index is '2', but must be a whole number from 0 to 1"},
      {"%%AMGX 2 diagonal\n3 3 0\n", "a.mtx:3: a matrix of 3 x 3 has no diagonal of 2 x 2 blocks"},
      {"%%AMGX 2 diagonal\n4 4 0\n1 2 3 4\n5\n", "a.mtx:5: the file ends after 1 of its 2 diagonal blocks"},
      {"%%AMGX diagonal\n1 1 1\n1 1 1\n2\n", "but (1, 1) is among them"},
      {"%%AMGX diagonal\n1 1 0\n2 3\n", "a.mtx:4: more data follows"},
      {"%%AMGX diagonal\n2000000000 2000000000 0\n", "a.mtx:3: the header promises 2000000000 values of diagonal"},
      {"%%AMGX rhs\n90000 90000 0\n", "a.mtx:3: the header promises 90000 values of a right-hand side"},
      {"%%AMGX rhs\n2 2 0\n", "a.mtx:3: the file ends after 0 of the 2 numbers"},
      {"%%AMGX rhs\n2 2 0\n2\n7\n", "a.mtx:5: the file ends after 2 of the 3 numbers"},
      {"%%AMGX rhs\n2 2 0\n3\n7\n8\n", "starts with the length 3, but must have 2 entries"},
      {"%%AMGX rhs\n2 2 0\n2\n7\n8\n9\n", "a.mtx:7: more data follows the appended vectors"},
      {"%%AMGX\n2 2 0\n2\n7\n8\n", "a.mtx:4: more data follows the 0 entries"},
  };
  for (const auto& each : cases) EXPECT_THAT([&] { read_matrix(save(each.first)); }, fails_with(each.second));
}

}  // namespace
}  // namespace breccia::test
