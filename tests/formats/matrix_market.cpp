#include <breccia/formats/file_progress.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/tests/formats/bytes.hpp>
#include <breccia/tests/formats/scratch_folder.hpp>
#include <random>

namespace breccia::test {
namespace {

using testing::ElementsAre;
using Values = std::vector<double>;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

class MatrixMarket : public ScratchFolder {
 protected:
  HostMatrix read(const std::string& bytes, std::optional<int> block_size = std::nullopt) const {
    return read_matrix(write("a.mtx", bytes), block_size);
  }
};

TEST_F(MatrixMarket, ThreadsKeepTheOrderOfALongFileAndTheLinesOfItsFaults) {
  constexpr int count = 400'000;  // several buffers' worth
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    std::string body;
    Values values;
    for (int i = 1; i <= count; ++i) {
      values.push_back(i + 0.5);
      body += text(i % 7 == 0 ? " " : "", i, ' ', i, ' ', i, ".5", ending,
                   i % 1000 == 0 ? text("% x", ending, ending) : "");
    }
    const auto file = [&](int promised, const std::string& lines) {
      return text(general, count, ' ', count, ' ', promised, '\n', lines);
    };
    EXPECT_TRUE(read(file(count, body)).values == values);
    EXPECT_THAT([&] { read(file(count - 1500, body)); }, fails_with("a.mtx:399299: more data follows"));
    EXPECT_THAT([&] { read(file(count + 1, body)); }, fails_with("ends after 400000"));
    body[body.find("300500.5")] = 'x';
    EXPECT_THAT([&] { read(file(count, body)); }, fails_with("a.mtx:301102: the value 'x00500.5'"));
  }
}

TEST_F(MatrixMarket, SortsColumnsSumsDuplicatesKeepsZerosAndAddsDiagonals) {
  const HostMatrix matrix = read(general + "3 3 6\n3 3 5\n1 3 2\n2 1 0\n1 1 1\n1 3 0.5\n3 1 4\n");
  EXPECT_EQ(matrix.block_size, 1);
  EXPECT_THAT(matrix.row_offsets, ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(matrix.columns, ElementsAre(0, 2, 0, 1, 0, 2));
  EXPECT_THAT(matrix.values, ElementsAre(1, 2.5, 0, 0, 4, 5));
  EXPECT_THAT(row_sums(matrix), ElementsAre(3.5, 0, 9));
}

TEST_F(MatrixMarket, TakesTheBlockSizeFromTheFileUnlessGivenOne) {
  const std::string file = general + "% ISTL_STRUCT blocked 2 2\n4 4 4\n1 2 1\n2 1 2\n3 2 3\n2 2 4\n";
  const HostMatrix matrix = read(file);
  EXPECT_EQ(matrix.block_size, 2);
  EXPECT_THAT(matrix.columns, ElementsAre(0, 0, 1));
  EXPECT_THAT(matrix.values, ElementsAre(0, 1, 2, 4, 0, 3, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(row_sums(matrix), ElementsAre(1, 6, 3, 0));
  EXPECT_EQ(read(file, 4).block_size, 4);
  EXPECT_THAT([&] { read(file, 3); }, fails_with("a.mtx:3: the 4 rows do not divide into blocks of 3"));
  EXPECT_THAT([&] { read(file, 0); }, fails_with("the block size is 0"));
}

// Long enough to refill the reader's buffer several times, at a different place in the line each time.
TEST_F(MatrixMarket, ReadsRandomEntriesForEveryBlockSizeAndLineEnding) {
  constexpr int size = 240, count = 600'000;
  std::mt19937 random(1);
  for (int block_size = 1; block_size <= 6; ++block_size) {
    const char* const ending = std::array{"\n", "\r\n", "\r"}[block_size % 3];
    Values expected(size * size);
    std::ostringstream file;
    file << general << size << ' ' << size << ' ' << count << ending;
    for (int k = 0; k < count; ++k) {
      const auto row = random() % size, column = random() % size, value = random() % 1000;
      expected[row * size + column] += double(value);
      file << row + 1 << ' ' << column + 1 << ' ' << value << ending;
    }
    EXPECT_EQ(dense(read(block_size > 3 ? gzip(file.str()) : file.str(), block_size)), expected);
    EXPECT_THAT([&] { read(file.str() + "1 1 1"); }, fails_with(text("a.mtx:", count + 3, ": more data")));
  }
}

// The order of block CSR takes a shortcut, which any departure from it must leave.
TEST_F(MatrixMarket, ReadsWholeBlocksInOrderAndAlmostInOrder) {
  struct MatrixEntry {
    int row, column;
    double value;
  };
  std::vector<MatrixEntry> ordered;
  for (const auto& [row, column] : {std::pair(0, 0), {0, 4}, {2, 2}, {4, 2}, {4, 4}})
    for (int i = 0; i < 4; ++i) ordered.push_back({row + i / 2, column + i % 2, double(ordered.size() + 1)});
  std::vector<std::vector<MatrixEntry>> cases(6, ordered);
  std::swap(cases[1][5], cases[1][6]);
  std::rotate(cases[2].begin(), cases[2].begin() + 4, cases[2].begin() + 8);
  cases[3].resize(16);
  cases[4].insert(cases[4].end(), ordered.end() - 4, ordered.end());
  for (int k = 4; k < 8; ++k) --cases[5][k].column;
  for (const std::vector<MatrixEntry>& entries : cases) {
    Values expected(36);
    HostCoo list(6, 6, 0);
    for (const MatrixEntry& entry : entries) {
      expected[entry.row * 6 + entry.column] += entry.value;
      list.add(entry.row, entry.column, entry.value);
    }
    const HostMatrix matrix = assemble(list, 2);
    EXPECT_EQ(dense(matrix), expected);
    EXPECT_TRUE(std::is_sorted(matrix.columns.begin(), matrix.columns.begin() + matrix.row_offsets[1]));
    EXPECT_THAT(Values(matrix.columns.end() - 2, matrix.columns.end()), ElementsAre(1, 2));
  }
}

TEST_F(MatrixMarket, ReportsProgressWhileWritingAndReading) {
  Values shares;
  const FileProgress progress([&](double share) { shares.push_back(share); });
  const auto expect_steady_progress = [&] {
    EXPECT_GT(shares.size(), 3U);
    EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
    EXPECT_EQ(shares.back(), 1);
    shares.clear();
  };
  write_vector(folder / "x.mtx", Values(500'000, 1.0 / 3));
  expect_steady_progress();
  read_vector(folder / "x.mtx", 500'000);
  expect_steady_progress();
}

TEST_F(MatrixMarket, CountsACrlfThatStraddlesTheBufferOnce) {
  constexpr int lines = 1'200'000;
  std::string blank_lines;
  for (int k = 0; k < lines; ++k) blank_lines += "\r\n";
  for (const char* const shift : {"", " "})
    EXPECT_THAT([&] { read(text(general, shift, blank_lines, "x")); }, fails_with(text("a.mtx:", lines + 2, ':')));
}

TEST_F(MatrixMarket, ReadsEveryLayout) {
  const std::vector<std::pair<std::string, Values>> cases{
      {"coordinate real symmetric\n2 2 2\n1 1 1\n2 1 3\n", {1, 3, 3, 0}},
      {"coordinate real symmetric\n3 3 2\n1 2 1\n3 1 2\n", {0, 1, 2, 1, 0, 0, 2, 0, 0}},
      {"coordinate real hermitian\n2 2 1\n2 1 3\n", {0, 3, 3, 0}},
      {"coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", {0, -3, 3, 0}},
      {"coordinate pattern general\n2 2 2\n1 2\n2 2\n", {0, 1, 0, 1}},
      {"coordinate pattern symmetric\n2 2 1\n2 1\n", {0, 1, 1, 0}},
      {"coordinate real general\n2 2 0\n", {0, 0, 0, 0}},
      {"array real general\n2 2\n1\n2\n3\n4\n", {1, 3, 2, 4}},
      {"array double symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3}},
      {"array real skew-symmetric\n3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0}},
  };
  for (const auto& [file, expected] : cases) EXPECT_EQ(dense(read("%%MatrixMarket matrix " + file)), expected) << file;
}

TEST_F(MatrixMarket, ReadsTextAsPeopleWriteIt) {
  const std::vector<std::string> files{
      "%%matrixmarket MATRIX Coordinate REAL General\n2 2 2\n1 1 1\n2 2 2",
      "\xEF\xBB\xBF" + general + "2 2 2\n1 1 1\n2 2 2\n",
      "\n  %MatrixMarket\tmatrix  coordinate real general \r\n\r\n % note\r\n%\r\n2\t2\t2\r\n 1 1 1 \r\n\t2 2 "
      "2\r\n\r\n",
      general + "2 2 2 % sizes\n+1 01 1 % first\n% between\n\n2 2 2\n% the end",
  };
  for (const std::string& file : files) EXPECT_THAT(dense(read(file)), ElementsAre(1, 0, 0, 2)) << file;
}

TEST_F(MatrixMarket, ReadsNumbersAsCAndFortranWriteThem) {
  const std::vector<std::pair<std::string, double>> cases{
      {".45", 0.45},     {"-.5", -0.5}, {"+1", 1},          {"12.", 12},   {"1.0D+00", 1},
      {"+2.5d-1", 0.25}, {"1E3", 1e3},  {"5e-324", 5e-324}, {"1e-400", 0}, {"-0.25-100", -0.25e-100}};
  for (const auto& [word, value] : cases)
    EXPECT_THAT(read(text(general, "1 1 1\n1 1 ", word)).values, ElementsAre(value)) << word;
}

TEST_F(MatrixMarket, RefusesAValueThatIsNotWhollyAFiniteNumber) {
  for (const char* const word :
       {"1,5", "1.5-3", "1.5x", "1e", "1.2.3", "0x10", "+-1", "+", "nan", "-inf", "+Infinity", "1e310"})
    EXPECT_THAT([&] { read(text(general, "1 1 1\n1 1 ", word)); }, fails_with(text("a.mtx:3: the value '", word, "'")));
}

TEST_F(MatrixMarket, NamesTheLineAndTheCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a.mtx: the file is empty"},
      {"2 2 1\n1 1 1\n", "a.mtx:1: not a Matrix Market file"},
      {std::string(3'000'000, '\0'), "a.mtx:1: the line is longer than"},
      {"%%MatrixMarket matrix coordinate complex general\n", "a.mtx:1: complex values are not supported"},
      {"%%MatrixMarket matrix sparse real general\n", "a.mtx:1: the banner's format is 'sparse'"},
      {"%%MatrixMarket matrix coordinate real\n", "a.mtx:1: the banner's symmetry is missing"},
      {"%%MatrixMarket matrix array pattern general\n", "a.mtx:1: an array has values"},
      {"%%MatrixMarket matrix array real symmetric\n2 3\n", "a.mtx:2: a matrix of 2 x 3 cannot have a symmetry"},
      {"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "(2, 1) and (1, 2) are both stored"},
      {general + "1 1 2\n1 1 1e308\n1 1 1e308\n", "the entries at (1, 1) have a sum outside the range"},
      {"\xFF\xFE%", "a.mtx is UTF-16 text"},
      {general + "1 1 1\n1 1\u00A01\n", "the line has a no-break space"},
      {"breccia system 1\n", "a.mtx is a saved system"},
      {"BZh91AY", "a.mtx is compressed with bzip2"},
      {gzip(std::string(257, '\0') + "ustar"), "a.mtx is a tar archive"},
      {general + "% ISTL_STRUCT blocked 2 1\n2 2 0\n", "blocks of 2 x 1 are not square"},
      {general + "% ISTL_STRUCT blocked 9000 9000\n9000 9000 0\n", "the block size is 9000"},
      {general + "% no more\n", "a.mtx:2: the file ends before the line of sizes"},
      {general + "2 2\n", "a.mtx:2: the line ends before the number of entries"},
      {general + "0 0 0\n", "a.mtx:2: the matrix has no rows"},
      {general + "3000000000 3000000000 1\n", "a.mtx:2: the number of rows is '3000000000'"},
      {general + "2 3 1\n1 1 1\n", "a.mtx:2: the matrix is 2 x 3, but must be square"},
      {general + "2 2 1\n0 1 1\n", "a.mtx:3: the row index is '0', but must be a whole number from 1 to 2"},
      {general + "2 2 1\n\n1 3 1\n", "a.mtx:4: the column index is '3'"},
      {general + "2 2 1\n1 1.5\n", "a.mtx:3: the column index is '1.5'"},
      {general + "2 2 1\n1 1\n", "a.mtx:3: the line ends before the value"},
      {general + "2 2 1\n1 1 1 0\n", "a.mtx:3: unexpected '0' after the entry"},
      {general + "2 2 2\n1 1 1\n", "a.mtx:3: the file ends after 1 of its 2 entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", "a.mtx:4: more data follows the 1 entries"},
  };
  for (const auto& each : cases) EXPECT_THAT([&] { read(each.first); }, fails_with(each.second));
  EXPECT_THAT([&] { read_matrix(folder / "absent.mtx"); }, fails_with("absent.mtx: No such file"));
  EXPECT_THAT([&] { read_matrix(folder); }, fails_with("Is a directory"));
}

TEST_F(MatrixMarket, RefusesHugeSizesInATinyFile) {
  const std::string promise = general + "2000000000 2000000000 900000000000\n1 1 1\n";
  EXPECT_THAT([&] { read(promise); }, fails_with("a.mtx:2: the header promises 900000000000 entries"));
  EXPECT_THAT([&] { read(gzip(promise)); }, fails_with("a.mtx:2: the header promises"));
  EXPECT_THAT([&] { read("%%MatrixMarket matrix array real general\n2000000000 2000000000\n1\n"); },
              fails_with("a.mtx:2: the header promises"));
  EXPECT_THAT([&] { read_matrix_file(write("a.mtx", general + "1 2000000000 0\n")); },
              fails_with("empty rows or columns"));
  EXPECT_THAT([&] { read(general + "2000000000 2000000000 1\n1 1 1\n"); }, fails_with("rows but only 1 entries"));
}

TEST_F(MatrixMarket, RefusesDamagedGzip) {
  std::string packed = gzip(general + "1 1 1\n1 1 1.25\n");
  EXPECT_THAT([&] { read(packed.substr(0, packed.size() - 4)); }, fails_with("the gzip data is cut short"));
  ++packed[packed.size() - 8];  // the checksum
  EXPECT_THAT([&] { read(packed); }, fails_with("the gzip data is corrupt"));
}

TEST_F(MatrixMarket, ReadsAVectorInEveryForm) {
  const auto read_three = [&](const std::string& rest) {
    return read_vector(write("b.mtx", "%%MatrixMarket " + rest), 3);
  };
  for (const char* const file :
       {"matrix array real general\n% ISTL_STRUCT blocked 3 1\n3 1\n1\n0\n3\n",
        "matrix array integer general\n1 3\n1\n0\n3\n", "matrix coordinate real general\n3 1 3\n3 1 2\n1 1 1\n3 1 1\n",
        "vector array real general\n3\n1\n0\n3\n", "vector coordinate real general\n3 2\n1 1\n3 3\n"})
    EXPECT_THAT(read_three(file), ElementsAre(1, 0, 3)) << file;
  EXPECT_THAT([&] { read_three("matrix coordinate real general\n2000000000 1 0\n"); },
              fails_with("b.mtx:2: the vector has 2000000000 entries, but the matrix has 3 rows"));
  EXPECT_THAT([&] { read_three("matrix coordinate real general\n3 2 0\n"); }, fails_with("a single vector is needed"));
}

TEST_F(MatrixMarket, WritesVectorsLosslessly) {
  using Limits = std::numeric_limits<double>;
  Values values{0, 0.1, -1.0 / 3, Limits::lowest(), -Limits::min(), Limits::denorm_min()};
  std::mt19937 random(2);
  for (int exponent = -1000; exponent < 1000; ++exponent)
    values.push_back(std::ldexp(std::normal_distribution<double>()(random), exponent));
  for (const char* const name : {"x.mtx", "x.mtx.gz"}) {
    write_vector(folder / name, values);
    EXPECT_EQ(read_vector(folder / name, std::int64_t(values.size())), values);
  }
  EXPECT_THAT(contents(folder / "x.mtx"),
              testing::StartsWith("%%MatrixMarket matrix array real general\n2006 1\n0\n0.1\n"));
  EXPECT_THAT(contents(folder / "x.mtx.gz"), testing::StartsWith("\x1f\x8b"));
}

}  // namespace
}  // namespace breccia::test
