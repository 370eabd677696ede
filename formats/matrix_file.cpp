#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/matrix_file.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <breccia/formats/petsc_binary.hpp>
#include <breccia/formats/rank_files.hpp>

namespace breccia {

namespace fs = std::filesystem;

namespace {

using Fault = std::optional<std::string>;

// Rows take memory even when the file says nothing about them. A matrix with empty rows is left
// for the solver to call singular, unless there are more than the first of these.
constexpr std::int64_t most_empty_equations = 100'000;
constexpr std::int64_t most_empty_rows = 10'000'000;

// Files that users take for matrices, and what to do about each.
void refuse_other_kinds(const InputFile& file) {
  struct Kind {
    std::size_t offset;
    std::string_view mark;
    const char* advice;
  };
  static constexpr Kind kinds[] = {
      {0, "\xFF\xFE", "UTF-16 text; save it as UTF-8 or ASCII"},
      {0, "\xFE\xFF", "UTF-16 text; save it as UTF-8 or ASCII"},
      {0, "BZh", "compressed with bzip2; unpack it, or use gzip"},
      {1, "7zXZ", "compressed with xz; unpack it, or use gzip"},
      {0, "\x28\xB5\x2F\xFD", "compressed with zstd; unpack it, or use gzip"},
      {0, "PK\x03\x04", "a zip archive; unpack it"},
      {0, "breccia system ", "a saved system, which is read only as a whole, from a regular file"},
      {0, "%%NVAMGBinary", "AmgX's binary format; have AmgX write Matrix Market"}};
  const std::string_view head = file.head();
  for (const Kind& kind : kinds)
    if (head.find(kind.mark) == kind.offset) fail(file.name(), " is ", kind.advice);
  if (head.find("ustar") == 257 && head.find('\0') < 257) fail(file.name(), " is a tar archive; unpack it");
}

MatrixFile read_one_file(const fs::path& path, const ShapeCheck& check) {
  InputFile file(path);
  if (is_petsc_binary(file)) return read_petsc_binary(file, check);
  refuse_other_kinds(file);
  return read_matrix_market(file, check);
}

}  // namespace

ShapeCheck any_shape() {
  return [](const MatrixShape& shape) -> Fault {
    if (std::max(shape.height, shape.width) - shape.entries <= most_empty_rows) return std::nullopt;
    return text("the matrix is ", shape.height, " x ", shape.width, " but has only ", shape.entries, " entries; over ",
                most_empty_rows, " empty rows or columns are not supported");
  };
}

ShapeCheck square_for_blocks(std::optional<int> block_size) {
  return [=](const MatrixShape& shape) -> Fault {
    if (shape.height != shape.width)
      return text("the matrix is ", shape.height, " x ", shape.width, ", but must be square");
    if (shape.height == 0) return "the matrix has no rows";
    const BlockShape blocks = shape.blocks.value_or(BlockShape{1, 1});
    if (!block_size && blocks.height != blocks.width)
      return text("the blocks of ", blocks.height, " x ", blocks.width, " are not square");
    if (shape.height - shape.entries > most_empty_equations)
      return text("the matrix has ", shape.height, " rows but only ", shape.entries, " entries, so it is singular");
    return block_size_fault(shape.height, block_size.value_or(blocks.height));
  };
}

MatrixFile read_matrix_file(const fs::path& path, const ShapeCheck& check) {
  const std::vector<RankFile> ranks = rank_files(path);
  return ranks.empty() ? read_one_file(path, check) : join_ranks(ranks, check);
}

std::vector<fs::path> files_behind(const fs::path& path) {
  std::vector<fs::path> files;
  for (const RankFile& rank : rank_files(path)) files.insert(files.end(), {rank.values, rank.indices});
  if (files.empty()) files.push_back(path);
  if (std::error_code error; fs::exists(petsc_info_file(path), error)) files.push_back(petsc_info_file(path));
  return files;
}

HostMatrix read_matrix(const fs::path& path, std::optional<int> block_size) {
  MatrixFile file = read_matrix_file(path, square_for_blocks(block_size));
  const int size = block_size.value_or(file.block_size());
  return assemble(std::move(file.entries), size);
}

std::vector<double> read_vector(const fs::path& path, std::int64_t size) {
  const auto check = [=](const MatrixShape& shape) -> Fault {
    if (shape.height != 1 && shape.width != 1)
      return text("this is a matrix of ", shape.height, " x ", shape.width, ", but a single vector is needed");
    const int length = shape.height * shape.width;
    if (length != size) return text("the vector has ", length, " entries, but the matrix has ", size, " rows");
    return std::nullopt;
  };
  return dense_vector(read_matrix_file(path, check).entries);
}

}  // namespace breccia
