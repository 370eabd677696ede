// tests/solvers/saving_test.cpp holds the layout.
#include <breccia/formats/saved_system.hpp>
#include <breccia/tests/formats/bytes.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>

namespace breccia::test {
namespace {

class SavedFile : public ScratchFolder {
 protected:
  auto reading(const std::string& bytes) const {
    return [path = write("a", bytes)] { read_saved_system(path); };
  }
};

TEST_F(SavedFile, DamagedGzipIsRefused) {
  constexpr int rows = 10'000;  // so that the checksum is not read with the file's head
  const std::vector<double> rhs(rows, 1);
  write_saved_system(folder / "a.gz", {{1, std::vector<int>(rows + 1), {}, {}}, rhs});
  EXPECT_EQ(read_saved_system(folder / "a.gz").rhs, rhs);
  std::string packed = contents(folder / "a.gz");
  EXPECT_THAT(reading(packed.substr(0, packed.size() - 4)), fails_with("a: the gzip data is cut short"));
  ++packed[packed.size() - 8];  // the checksum
  EXPECT_THAT(reading(packed), fails_with("a: the gzip data is corrupt"));
}

TEST_F(SavedFile, HugeLengthsInATinyFileAreRefused) {
  const std::string promise = "breccia system 1\n" + native<std::int64_t>({1, 0, 0, 0, 900'000'000'000});
  for (const std::string& bytes : {promise, gzip(promise)})
    EXPECT_THAT(reading(bytes), fails_with("a: the list of row offsets promises 900000000000 items"));
}

TEST_F(SavedFile, AFaultyWellIsNamedWithTheFile) {
  write_saved_system(folder / "b", {{1, {0, 1}, {0}, {2}}, {3}, {}, {Well{1, {5}, {1}, {1}, {1}}}});
  EXPECT_THAT(reading(contents(folder / "b")), fails_with("a: well 0: perforation 0 is in cell 5"));
}

}  // namespace
}  // namespace breccia::test
