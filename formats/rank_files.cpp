#include <algorithm>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/rank_files.hpp>
#include <breccia/formats/text_reader.hpp>
#include <limits>
#include <regex>

namespace breccia {

namespace fs = std::filesystem;

namespace {

constexpr int largest_size = std::numeric_limits<int>::max();

std::optional<fs::path> plain_or_gzipped(const std::string& name) {
  for (const char* const ending : {"", ".gz"})
    if (std::error_code ignored; fs::exists(name + ending, ignored)) return name + ending;
  return std::nullopt;
}

// A serial run's .idx file has only the line "neighbours:".
bool lists_indices(const fs::path& path) {
  InputFile file(path);
  TextReader reader(file);
  return reader.next_line() && TextReader::is_digit(reader.peek());
}

struct LocalRow {
  std::int64_t global;
  int local;
  bool owned;
};

// In the order of the local indices.
std::vector<LocalRow> read_indices(const fs::path& path) {
  InputFile file(path);
  TextReader reader(file);
  std::vector<LocalRow> rows;
  while (reader.next_line() && reader.peek() != 'n') {
    const std::int64_t global = reader.integer("global index", 0, std::numeric_limits<std::int64_t>::max());
    const int local = int(reader.integer("local index", 0, largest_size));
    rows.push_back({global, local, reader.integer("attribute", 1, 3) == 1});
    reader.integer("flag 'public'", 0, 1);
    if (!reader.at_line_end()) reader.fail("unexpected ", TextReader::quote(reader.word()), " after the flag 'public'");
  }
  std::sort(rows.begin(), rows.end(), [](const LocalRow& a, const LocalRow& b) { return a.local < b.local; });
  for (int i = 0; i < int(rows.size()); ++i)
    if (rows[i].local != i)
      fail(file.name(), ": the local index ", std::min(i, rows[i].local),
           rows[i].local < i ? " occurs twice" : " is missing");
  return rows;
}

// The global indices that have an owner, ascending. They may have gaps.
std::vector<std::int64_t> owned_rows(const std::vector<RankFile>& ranks,
                                     const std::vector<std::vector<LocalRow>>& rows) {
  std::vector<std::int64_t> owned;
  for (const std::vector<LocalRow>& rank : rows)
    for (const LocalRow& row : rank)
      if (row.owned) owned.push_back(row.global);
  std::sort(owned.begin(), owned.end());
  if (const auto twice = std::adjacent_find(owned.begin(), owned.end()); twice != owned.end())
    fail(ranks.front().indices.string(), " and the other .idx files give the global index ", *twice,
         " two owners; are they of different runs?");
  for (std::size_t rank = 0; rank < ranks.size(); ++rank)
    for (const LocalRow& row : rows[rank])
      if (!row.owned && !std::binary_search(owned.begin(), owned.end(), row.global))
        fail(ranks[rank].indices.string(), ": no rank of this parallel dump owns the global index ", row.global,
             "; are the files of rank ", ranks.size(), " missing?");
  if (owned.empty()) fail(ranks.front().indices.string(), " and the other .idx files list no rows");
  return owned;
}

// Reads a rank's file, which must have `rows` block rows.
MatrixFile read_part(const RankFile& rank, std::int64_t rows) {
  const auto check = [&](const MatrixShape& shape) -> std::optional<std::string> {
    const int size = shape.blocks ? shape.blocks->height : 1;
    if (shape.height != rows * size)
      return text("there are ", shape.height, " rows in blocks of ", size, ", but ", rank.indices.filename().string(),
                  " lists ", rows, " block rows");
    if (shape.width != 1 && shape.width != shape.height) return "a rank's part must be square, or a single column";
    return any_shape()(shape);
  };
  InputFile file(rank.values);
  return read_matrix_market(file, check);
}

void add_owned(const MatrixFile& part, const std::vector<LocalRow>& rows, const std::vector<std::int64_t>& owned,
               HostCoo& whole) {
  const int size = part.block_size();
  std::vector<int> first(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    first[i] = int(std::lower_bound(owned.begin(), owned.end(), rows[i].global) - owned.begin()) * size;
  const auto global = [&](int local) { return first[local / size] + local % size; };
  const HostCoo& entries = part.entries;
  for (std::size_t k = 0; k < entries.values.size(); ++k)
    if (rows[entries.rows[k] / size].owned)
      whole.add(global(entries.rows[k]), part.is_vector ? 0 : global(entries.columns[k]), entries.values[k]);
}

}  // namespace

std::vector<RankFile> rank_files(const fs::path& path) {
  static const std::regex ranked(R"((.*_istl_)(\d{1,9})\.mm(?:\.gz)?)");
  const std::string name = path.filename().string();
  std::smatch match;
  if (std::error_code ignored; !std::regex_match(name, match, ranked) || !fs::exists(path, ignored)) return {};
  const std::string stem = (path.parent_path() / match.str(1)).string();
  const int named = std::stoi(match[2]);

  std::vector<RankFile> ranks;
  for (int rank = 0;; ++rank) {
    const std::string start = stem + std::to_string(rank);
    const auto values = rank == named ? path : plain_or_gzipped(start + ".mm");
    const auto indices = plain_or_gzipped(start + ".idx");
    if (named == 0 && rank == 0 && !plain_or_gzipped(stem + "1.mm") && !(indices && lists_indices(*indices))) return {};
    if (rank > named && !values && !indices) return ranks;
    if (!values || !indices)
      fail(path.string(), " is one rank's part of a parallel dump, which lacks ", start, values ? ".idx" : ".mm");
    ranks.push_back({*values, *indices});
  }
}

MatrixFile join_ranks(const std::vector<RankFile>& ranks, const ShapeCheck& check) {
  std::vector<std::vector<LocalRow>> rows(ranks.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) rows[rank] = read_indices(ranks[rank].indices);
  const std::vector<std::int64_t> owned = owned_rows(ranks, rows);

  MatrixFile whole;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    MatrixFile part = read_part(ranks[rank], std::int64_t(rows[rank].size()));
    if (rows[rank].empty()) continue;
    part.is_vector |= part.entries.width != part.entries.height;
    if (whole.format.empty()) {
      const std::int64_t height = std::int64_t(owned.size()) * part.block_size();
      if (height > largest_size) fail(ranks[rank].values.string(), ": the ranks have more than 2^31 - 1 rows in all");
      whole.format = text("Matrix Market of ", ranks.size(), ranks.size() == 1 ? " rank" : " ranks");
      whole.entries = HostCoo(int(height), part.is_vector ? 1 : int(height), 0);
      whole.is_vector = part.is_vector;
      whole.blocks = part.blocks;
    }
    if (part.is_vector != whole.is_vector || part.block_size() != whole.block_size())
      fail(ranks[rank].values.string(), " differs from the ranks before it in its block size, or in being a vector");
    add_owned(part, rows[rank], owned, whole.entries);
  }
  const HostCoo& entries = whole.entries;
  if (const auto fault = check({entries.height, entries.width, std::int64_t(entries.values.size()), whole.blocks}))
    fail(ranks.front().values.string(), ", joined with the other ranks: ", *fault);
  return whole;
}

}  // namespace breccia
