// Matrices and vectors in files of every format, which is told from the contents. A faulty file
// throws an Error that names it, with the line or the row and the cause.
#pragma once

#include <breccia/formats/host_csr.hpp>
#include <breccia/formats/host_matrix.hpp>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace breccia {

struct BlockShape {
  int height;
  int width;
};

/// What a file says before its entries.
struct MatrixShape {
  int height;
  int width;
  std::int64_t entries;  ///< At most.
  std::optional<BlockShape> blocks;
};

/// Says why a shape is refused, if it is. Readers ask before they allocate.
using ShapeCheck = std::function<std::optional<std::string>(const MatrixShape&)>;

/// Takes any shape, unless its empty rows or columns could exhaust memory.
ShapeCheck any_shape();
/// Takes what can become a HostMatrix with blocks of `block_size`, or else of the file's size.
ShapeCheck square_for_blocks(std::optional<int> block_size);

/// All that a file holds.
struct MatrixFile {
  std::string format;                ///< Its name, for people.
  HostCoo entries;                   ///< With the mirror images that a symmetry implies.
  bool is_vector = false;            ///< A single column, stored as a vector or an array.
  std::optional<BlockShape> blocks;  ///< As the file declares them.
  std::vector<double> rhs;           ///< Empty unless appended, as AmgX and PETSc do.
  std::vector<double> solution;      ///< Likewise.

  int block_size() const { return blocks ? blocks->height : 1; }
};

/// Reads Matrix Market, with the additions of dune-istl and AmgX, or PETSc binary; plain or gzipped.
/// One rank's file of a parallel dump of Flow stands for those of all ranks.
MatrixFile read_matrix_file(const std::filesystem::path& path, const ShapeCheck& check = any_shape());

/// The files that reading `path` opens.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// Reads a square matrix. Left unset, the block size is the file's, or else 1.
HostMatrix read_matrix(const std::filesystem::path& path, std::optional<int> block_size = std::nullopt);

/// Reads a single column or row, which must have `size` entries.
std::vector<double> read_vector(const std::filesystem::path& path, std::int64_t size);

}  // namespace breccia
