// The files that OPM Flow's ranks dump side by side, NAME_istl_RANK.mm, and their joining. Each has
// local indices, ghosts included. NAME_istl_RANK.idx has a line "global local attribute public" for
// each block row, in which attribute 1 marks the rank's own rows, and ends in a line "neighbours:".
#pragma once

#include <breccia/formats/matrix_file.hpp>

namespace breccia {

struct RankFile {
  std::filesystem::path values;
  std::filesystem::path indices;
};

/// The files of all ranks if `path` is one rank's part of a parallel dump, and else none.
/// Throws if a rank's files are missing.
std::vector<RankFile> rank_files(const std::filesystem::path& path);

/// The matrix or the vector of the rows that each rank owns, in the order of their global indices.
MatrixFile join_ranks(const std::vector<RankFile>& ranks, const ShapeCheck& check);

}  // namespace breccia
