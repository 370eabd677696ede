#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/large_pages.hpp>
#include <breccia/formats/opm_export.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <regex>
#include <set>
#include <utility>

namespace breccia {

namespace fs = std::filesystem;

namespace {

template <class T>
std::size_t count_items(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (error) fail("cannot read ", path.string(), ": ", error.message());
  if (bytes % sizeof(T) != 0)
    fail(path.string(), ": ", bytes, " bytes are not a whole number of ", sizeof(T), "-byte values");
  return bytes / sizeof(T);
}

template <class T>
std::vector<T> read_items(const fs::path& path, std::size_t count) {
  std::vector<T> items;
  resize_large(items, count);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(items.data()), std::streamsize(count * sizeof(T))))
    fail("cannot read ", path.string(), ": ", file.eof() ? "it ends early" : std::strerror(errno));
  return items;
}

struct ExportedPattern {
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;

  std::size_t rows() const { return offsets.size() - 1; }
};

ExportedPattern read_pattern(const fs::path& rows_file, const fs::path& columns_file) {
  ExportedPattern pattern{read_items<std::int32_t>(rows_file, count_items<std::int32_t>(rows_file)),
                          read_items<std::int32_t>(columns_file, count_items<std::int32_t>(columns_file))};
  const auto& offsets = pattern.offsets;
  if (offsets.size() < 2) fail(rows_file.string(), ": there are no rows");
  if (offsets.front() != 0) fail(rows_file.string(), ": the first offset is ", offsets.front(), ", but must be 0");
  if (const auto drop = std::is_sorted_until(offsets.begin(), offsets.end()); drop != offsets.end())
    fail(rows_file.string(), ": block row ", drop - offsets.begin() - 1, " ends at ", *drop, ", before its start at ",
         *(drop - 1));
  if (std::size_t(offsets.back()) != pattern.columns.size())
    fail(columns_file.string(), " has ", pattern.columns.size(), " columns, but ", rows_file.string(), " promises ",
         offsets.back());
  for (std::size_t row = 0; row < pattern.rows(); ++row)
    for (int k = offsets[row]; k < offsets[row + 1]; ++k)
      if (std::size_t(pattern.columns[k]) >= pattern.rows())
        fail(columns_file.string(), ": block row ", row, " has column ", pattern.columns[k], ", outside 0 to ",
             pattern.rows() - 1);
  return pattern;
}

int stored_block_size(const ExportedPattern& pattern, const fs::path& values_file, const fs::path& rhs_file) {
  const std::size_t size = count_items<double>(rhs_file);
  if (size == 0 || size % pattern.rows() != 0)
    fail(rhs_file.string(), ": ", size, " values do not fill the ", pattern.rows(), " block rows");
  if (size > std::size_t(std::numeric_limits<int>::max())) fail(rhs_file.string(), ": more than 2^31 - 1 rows");
  const std::size_t block_size = size / pattern.rows();
  const std::size_t values = count_items<double>(values_file);
  if (values % (block_size * block_size) != 0 || values / (block_size * block_size) != pattern.columns.size())
    fail(values_file.string(), ": ", values, " values are not ", pattern.columns.size(), " blocks of ", block_size,
         " x ", block_size, ", the size that ", rhs_file.filename().string(), " implies");
  return int(block_size);
}

// Whether it is as HostMatrix has it: each row's columns ascend strictly, and include the diagonal.
bool is_tidy(const ExportedPattern& pattern) {
  for (int row = 0; row < int(pattern.rows()); ++row) {
    const auto first = pattern.columns.begin() + pattern.offsets[row],
               last = pattern.columns.begin() + pattern.offsets[row + 1];
    if (std::adjacent_find(first, last, std::greater_equal<>()) != last || std::find(first, last, row) == last)
      return false;
  }
  return true;
}

HostMatrix read_blocks(const ExportedPattern& pattern, int stored_size, int wanted_size, const fs::path& values_file) {
  HostMatrix matrix{stored_size, pattern.offsets, pattern.columns,
                    read_items<double>(values_file, pattern.columns.size() * stored_size * stored_size)};
  if (wanted_size == stored_size && is_tidy(pattern)) return matrix;
  HostCoo entries = scalar_entries(std::exchange(matrix, {}));
  return assemble(std::move(entries), wanted_size);
}

// With each run of digits padded to one width, tags sort by their numbers.
std::string sort_key(const std::string& tag) {
  static const std::regex digits(R"(\d+)"), padded(R"(0*(\d{20}))");
  return std::regex_replace(std::regex_replace(tag, digits, std::string(20, '0') + "$&"), padded, "$1");
}

}  // namespace

std::vector<StoredSystem> list_opm_export(const fs::path& folder, std::optional<int> block_size) {
  static const std::regex exported(R"((?:data|r)_(.+)\.f64)");
  std::set<std::pair<std::string, std::string>> tags;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename().string();
    if (std::smatch match; std::regex_match(name, match, exported)) tags.emplace(sort_key(match[1]), match[1]);
  }
  if (tags.empty()) return {};

  const fs::path rows_file = folder / "rows.i32", columns_file = folder / "cols.i32";
  const auto pattern = std::make_shared<const ExportedPattern>(read_pattern(rows_file, columns_file));
  std::vector<StoredSystem> systems;
  for (const auto& [key, tag] : tags) {
    const fs::path values_file = folder / ("data_" + tag + ".f64"), rhs_file = folder / ("r_" + tag + ".f64");
    const int stored = stored_block_size(*pattern, values_file, rhs_file);
    const int wanted = block_size.value_or(stored);
    const int size = int(pattern->rows()) * stored;
    if (const auto fault = block_size_fault(size, wanted)) fail(values_file.string(), ": ", *fault);
    const auto read = [=] {
      return HostSystem{read_blocks(*pattern, stored, wanted, values_file), read_items<double>(rhs_file, size)};
    };
    systems.push_back({tag, {rows_file, columns_file, values_file, rhs_file}, read});
  }
  return systems;
}

}  // namespace breccia
