#include <breccia/tests/formats/fuzz/check_input.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>
#include <random>

namespace breccia::test {
namespace {

class DamagedFiles : public ScratchFolder, public testing::WithParamInterface<Reader> {};

TEST_P(DamagedFiles, AreRefusedOrWellFormed) {
  constexpr std::string_view replacements("0129-+.e% \n\r\xFF\x7F\0", 15);
  std::mt19937 random(3);
  int refused = 0;
  for (const std::string& seed : seeds(GetParam())) {
    EXPECT_TRUE(check_input(GetParam(), seed, folder)) << seed;
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = seed;
      bytes[random() % bytes.size()] = replacements[random() % replacements.size()];
      if (trial % 4 == 0) bytes.resize(random() % bytes.size());
      EXPECT_NO_THROW(refused += check_input(GetParam(), bytes, folder) ? 0 : 1) << bytes;
    }
  }
  EXPECT_GT(refused, 100);
}

INSTANTIATE_TEST_SUITE_P(Readers, DamagedFiles,
                         testing::Values(Reader::text, Reader::petsc, Reader::dumps, Reader::saved));

}  // namespace
}  // namespace breccia::test
