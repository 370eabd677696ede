#pragma once

#include <breccia/formats/matrix_file.hpp>
#include <breccia/formats/text_reader.hpp>
#include <cstdint>

namespace breccia {

/// What the lines before the entries of a Matrix Market file say.
struct MatrixMarketHeader {
  enum class Symmetry { general, symmetric, skew };

  bool vector = false;      ///< The sizes and the entries leave out the column.
  bool coordinate = false;  ///< Entries have indices; otherwise they are dense, column by column.
  bool pattern = false;     ///< Entries have no value, and stand for 1.
  Symmetry symmetry = Symmetry::general;
  int rows = 0;
  int columns = 1;
  std::int64_t entries = 0;  ///< As stored, so without the mirror images of a symmetric file.
  /// From dune-istl's comment "% ISTL_STRUCT blocked HEIGHT WIDTH", or from AmgX's line.
  std::optional<BlockShape> blocks;

  /// The line "%%AMGX HEIGHT WIDTH FLAG...", which may also start with "%%NVAMG".
  struct Amgx {
    bool base0 = false;     ///< Indices start at 0.
    bool diagonal = false;  ///< The diagonal blocks follow the entries.
    bool rhs = false;       ///< A right-hand side follows those.
    bool solution = false;  ///< And then a solution.
  };
  std::optional<Amgx> amgx;

  /// A bound on the entries of the whole matrix.
  std::int64_t most_entries() const {
    const std::int64_t appended = amgx && amgx->diagonal ? std::int64_t(rows) * blocks->width : 0;
    return entries * (symmetry == Symmetry::general ? 1 : 2) + appended;
  }
};

/// Reads up to the line of sizes. Throws if the file is too short for the entries that it promises.
MatrixMarketHeader read_matrix_market_header(TextReader& reader);

/// Throws unless the rest of the line is empty or a comment. `last` names what came before.
inline void expect_line_end(TextReader& reader, const char* last) {
  if (!reader.at_line_end() && reader.peek() != '%')
    reader.fail("unexpected ", TextReader::quote(reader.word()), " after the ", last);
}

}  // namespace breccia
