// A libFuzzer target for the reader that BRECCIA_READER names in the environment: text, petsc, dumps or saved.
// Its last argument is the corpus, a folder in which it plants the seeds.
#include <unistd.h>

#include <breccia/core/error.hpp>
#include <breccia/tests/formats/fuzz/check_input.hpp>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>

namespace {

namespace fs = std::filesystem;
using breccia::test::Reader;

struct Target {
  Target() {
    const std::map<std::string, Reader> readers{
        {"text", Reader::text}, {"petsc", Reader::petsc}, {"dumps", Reader::dumps}, {"saved", Reader::saved}};
    const char* const name = std::getenv("BRECCIA_READER");
    reader = readers.at(name != nullptr ? name : "text");
    fs::create_directory(folder);
  }
  ~Target() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  Reader reader;
  fs::path folder = fs::temp_directory_path() / breccia::text("breccia-fuzz-", getpid());
};

const Target& target() {
  static const Target instance;
  return instance;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const fs::path corpus = (*argv)[*argc - 1];
  int count = 0;
  if (fs::is_directory(corpus))
    for (const std::string& seed : seeds(target().reader))
      std::ofstream(corpus / breccia::text("seed-", count++), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check_input(target().reader, {reinterpret_cast<const char*>(data), size}, target().folder);
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
