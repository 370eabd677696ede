#include <breccia/core/error.hpp>
#include <breccia/formats/buffered_output.hpp>
#include <breccia/formats/matrix_market.hpp>
#include <charconv>

namespace breccia {

namespace {

std::string banner(const char* format, std::optional<BlockShape> blocks) {
  const std::string comment = blocks ? text("% ISTL_STRUCT blocked ", blocks->height, ' ', blocks->width, '\n') : "";
  return text("%%MatrixMarket matrix ", format, " real general\n", comment);
}

template <class Number>
char* put(char* first, Number number, char separator) {
  char* const end = std::to_chars(first, first + 24, number).ptr;  // as in -2.2250738585072014e-308
  *end = separator;
  return end + 1;
}

}  // namespace

void write_matrix_market(const std::filesystem::path& path, const HostCsr& matrix, std::optional<BlockShape> blocks) {
  OutputFile file(path);
  file.write(text(banner("coordinate", blocks), std::to_string(matrix.height), ' ', std::to_string(matrix.width), ' ',
                  std::to_string(matrix.entries()), '\n'));
  BufferedOutput lines(file, matrix.entries());
  for (int row = 0; row < matrix.height; ++row)
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k)
      lines.add([&](char* line) {
        return put(put(put(line, row + 1, ' '), matrix.columns[k] + 1, ' '), matrix.values[k], '\n');
      });
  file.commit();
}

void write_vector(const std::filesystem::path& path, const std::vector<double>& values,
                  std::optional<BlockShape> blocks) {
  OutputFile file(path);
  file.write(banner("array", blocks) + std::to_string(values.size()) + " 1\n");
  BufferedOutput lines(file, std::int64_t(values.size()));
  for (const double value : values) lines.add([&](char* line) { return put(line, value, '\n'); });
  file.commit();
}

}  // namespace breccia
