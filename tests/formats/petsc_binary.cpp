// tests/cli/petsc.py checks the same against PETSc itself.
#include <breccia/formats/petsc_binary.hpp>
#include <breccia/formats/stored_system.hpp>
#include <breccia/tests/formats/bytes.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>
#include <cmath>

namespace breccia::test {
namespace {

using testing::ElementsAre;

const std::string pattern = big_endian<int>({petsc_matrix, 2, 2, 3, 2, 1, 0, 1, 1});
const std::string matrix = pattern + big_endian<double>({1, 2, 3});
const std::string vector = big_endian<int>({petsc_vector, 2}) + big_endian<double>({4, 5});

class PetscBinary : public ScratchFolder {};

TEST_F(PetscBinary, ReadsEveryLayout) {
  const std::vector<std::string> files{
      matrix, gzip(matrix),
      big_endian<std::int64_t>({petsc_matrix, 2, 2, 3, 2, 1, 0, 1, 1}) + big_endian<double>({1, 2, 3}),
      big_endian<int>({petsc_matrix, 2, 2, 4, 3, 1, 1, 0, 1, 1}) + big_endian<double>({1.5, 1, 0.5, 3}),
      big_endian<int>({petsc_matrix, 2, 2, -1}) + big_endian<double>({1, 2, 0, 3})};
  for (const std::string& file : files) EXPECT_THAT(dense(read_matrix(write("a", file))), ElementsAre(1, 2, 0, 3));
}

TEST_F(PetscBinary, TakesTheVectorsAndTheBlockSizeThatComeWithAMatrix) {
  write("a.info", "-vecload_block_size 1\n-matload_block_size 2\n");
  for (const auto& path : {write("a", matrix + vector), write("a.gz", gzip(vector + matrix))}) {
    const HostSystem system = system_in_files(path, std::nullopt).read();
    EXPECT_EQ(system.matrix.block_size, 2);
    EXPECT_THAT(system.rhs, ElementsAre(4, 5));
  }
  EXPECT_THAT(read_vector(write("b", vector), 2), ElementsAre(4, 5));
}

TEST_F(PetscBinary, TakesBlocksThatAreNotSquare) {
  write("a.info", "-matload_block_size 1,2\n");
  const BlockShape blocks = read_matrix_file(write("a", matrix)).blocks.value();
  EXPECT_EQ(std::pair(blocks.height, blocks.width), std::pair(1, 2));
  write("a.info", "-matload_block_size 2,x\n");
  EXPECT_THAT([&] { read_matrix_file(folder / "a"); }, fails_with("a.info:1: the block size is 'x'"));
}

TEST_F(PetscBinary, WritesTheSameBytesAndReplacesAnOldBlockSize) {
  const HostCsr csr{2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2, 3}};
  write_petsc_binary(folder / "a", &csr, {{4, 5}});
  EXPECT_EQ(contents(folder / "a"), matrix + vector);
  EXPECT_FALSE(std::filesystem::exists(folder / "a.info"));
  write_petsc_binary(folder / "a", &csr, {}, 2);
  EXPECT_EQ(read_matrix(folder / "a").block_size, 2);
  write_petsc_binary(folder / "a", &csr, {});
  EXPECT_EQ(read_matrix(folder / "a").block_size, 1);
}

TEST_F(PetscBinary, NamesTheCauseOfAFault) {
  const auto with_values = [](const std::vector<int>& integers) {
    return big_endian(integers) + big_endian<double>({1, 2, 3});
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {big_endian<int>({petsc_matrix, 2}), "a: the file ends before the number of columns"},
      {big_endian<int>({petsc_matrix, -2, 2, 0}), "the number of rows is -2"},
      {big_endian<int>({petsc_matrix, 9, 9, 2'000'000'000}), "the header promises 2000000000 entries"},
      {big_endian<int>({petsc_matrix, 2'000'000'000, 1, 0}), "the header promises 2000000000 rows"},
      {big_endian<int>({petsc_matrix, 2'000'000'000, 2'000'000'000, -1}), "the header promises"},
      {big_endian<int>({petsc_vector, 2'000'000'000}), "the header promises 2000000000 values"},
      {with_values({petsc_matrix, 2, 2, 3, 4, -1, 0, 1, 1}), "row 0 has the length 4"},
      {with_values({petsc_matrix, 2, 2, 3, 1, 1, 0, 1, 1}), "the rows hold 2 entries, but the header promises 3"},
      {with_values({petsc_matrix, 2, 2, 3, 2, 1, 0, 1, 2}), "row 1 has column 2, outside 0 to 1"},
      {pattern + big_endian<double>({1, std::nan(""), 3}), "the value in row 0 and column 1 is not finite"},
      {pattern + big_endian<float>({1, 2, 3}), "single-precision"},
      {pattern + big_endian<double>({1, 0, 2, 0, 3, 0}), "complex"},
      {matrix + matrix, "another object, of class 1211216"},
      {matrix + big_endian<int>({petsc_vector, 1}) + big_endian<double>({1}), "a vector of 1 values does not fit"},
      {vector + vector, "two vectors and no matrix"},
      {vector, "the matrix is 2 x 1, but must be square"},
  };
  for (const auto& each : cases) EXPECT_THAT([&] { read_matrix(write("a", each.first)); }, fails_with(each.second));
}

}  // namespace
}  // namespace breccia::test
