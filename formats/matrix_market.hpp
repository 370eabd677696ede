// Matrix Market files, plain or gzipped: real, integer or pattern; coordinate or array; general,
// symmetric or skew-symmetric. A faulty one throws an Error that names the file and the line.
#pragma once

#include <breccia/formats/host_matrix.hpp>
#include <filesystem>
#include <optional>
#include <vector>

namespace breccia {

/// Reads a square matrix. Left unset, the block size is that of an ISTL_STRUCT comment, or else 1.
HostMatrix read_matrix(const std::filesystem::path& path, std::optional<int> block_size = std::nullopt);

/// Reads a single column or row, which must have `size` entries.
std::vector<double> read_vector(const std::filesystem::path& path, std::int64_t size);

/// Writes a column with the fewest digits that read back exactly, through an OutputFile.
void write_vector(const std::filesystem::path& path, const std::vector<double>& values);

}  // namespace breccia
