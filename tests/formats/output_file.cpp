#include <sys/resource.h>

#include <breccia/formats/output_file.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>
#include <csignal>

namespace breccia::test {
namespace {

namespace fs = std::filesystem;

class Output : public ScratchFolder {
 protected:
  std::ptrdiff_t count_files() const { return std::distance(fs::directory_iterator(folder), {}); }

  static void save(const fs::path& path, const std::string& bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
  }
};

TEST_F(Output, AppearsOnlyOnCommit) {
  const fs::path path = write("x", "old");
  OutputFile(path).write("abandoned");
  OutputFile::check_writable(path);
  OutputFile::check_writable(folder / "y");
  EXPECT_EQ(contents(path), "old");
  save(path, "new");
  EXPECT_EQ(contents(path), "new");
  EXPECT_EQ(count_files(), 1);
}

TEST_F(Output, KeepsALink) {
  const fs::path target = write("target", "old");
  fs::create_symlink(target, folder / "link");
  save(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contents(target), "new");
}

TEST_F(Output, KeepsThePermissionsOfTheOldFile) {
  const fs::path path = write("private", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, owner_only);
  save(path, "new");
  EXPECT_EQ(fs::status(path).permissions(), owner_only);
}

TEST_F(Output, TwoWritersOfOnePathDoNotMix) {
  OutputFile first(folder / "x");
  first.write("first");
  save(folder / "x", "the second");
  first.commit();
  EXPECT_EQ(contents(folder / "x"), "first");
}

TEST_F(Output, RefusesAPathThatCannotBeWritten) {
  EXPECT_THAT([&] { OutputFile::check_writable(folder / "absent" / "x"); }, fails_with("absent/x: No such file"));
  EXPECT_THAT([&] { OutputFile::check_writable(folder); }, fails_with("Is a directory"));
  fs::create_symlink("loop", folder / "loop");
  EXPECT_THAT([&] { OutputFile::check_writable(folder / "loop"); }, fails_with("symbolic links"));
}

// A limit on the size of files stands in for a full disk. The short text fails only when flushed.
TEST_F(Output, AFailedWriteIsAnErrorAndLeavesTheOldFile) {
  const fs::path path = write("x", "old");
  const auto save_under_limit = [&](std::size_t bytes) {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, SIG_IGN);
    std::_Exit(testing::Value([&] { save(path, std::string(bytes, 'x')); }, fails_with("File too large")) ? 0 : 1);
  };
  EXPECT_EXIT(save_under_limit(2000), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(save_under_limit(2'000'000), testing::ExitedWithCode(0), "");
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(count_files(), 1);
}

}  // namespace
}  // namespace breccia::test
