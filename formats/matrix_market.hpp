// Matrix Market: real, integer or pattern; coordinate or array; general, symmetric or skew-symmetric.
#pragma once

#include <breccia/formats/input_file.hpp>
#include <breccia/formats/matrix_file.hpp>

namespace breccia {

MatrixFile read_matrix_market(InputFile& file, const ShapeCheck& check);

// The writers use an OutputFile, and the fewest digits that read back exactly. The block size goes
// into dune-istl's comment.

/// Writes every stored entry, zeros included, row by row.
void write_matrix_market(const std::filesystem::path& path, const HostCsr& matrix,
                         std::optional<BlockShape> blocks = std::nullopt);

/// Writes a column.
void write_vector(const std::filesystem::path& path, const std::vector<double>& values,
                  std::optional<BlockShape> blocks = std::nullopt);

}  // namespace breccia
