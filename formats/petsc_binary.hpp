// PETSc's binary files: big-endian objects, one after another. A matrix is the class id 1211216, its
// height, width and number of entries, then the row lengths, the columns and the values; with -1
// entries, only dense rows follow. A vector is 1211214, its length and the values. The block size is
// an option in a text file beside them.
#pragma once

#include <breccia/formats/input_file.hpp>
#include <breccia/formats/matrix_file.hpp>

namespace breccia {

bool is_petsc_binary(const InputFile& file);

/// The file of options that PETSc keeps beside `path`.
std::filesystem::path petsc_info_file(const std::filesystem::path& path);

/// Reads a matrix with up to two vectors, the right-hand side and the solution, or a vector alone.
/// Integers have 32 or 64 bits, and values are real doubles.
MatrixFile read_petsc_binary(InputFile& file, const ShapeCheck& check);

/// Writes `matrix`, unless it is null, and then `vectors`, with 32-bit integers, through an OutputFile.
/// The file of options is written if there is a block size, or if an old one would contradict.
void write_petsc_binary(const std::filesystem::path& path, const HostCsr* matrix,
                        const std::vector<std::vector<double>>& vectors, std::optional<int> block_size = std::nullopt);

}  // namespace breccia
