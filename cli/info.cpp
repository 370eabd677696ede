#include <breccia/cli/info.hpp>
#include <breccia/cli/progress.hpp>
#include <breccia/core/error.hpp>
#include <breccia/formats/summary.hpp>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

namespace breccia::cli {

namespace {

constexpr int picture_width = 48;

struct Description {
  std::string format;
  int rows;
  int columns;
  std::int64_t entries;
  std::int64_t duplicates;
  std::optional<BlockShape> blocks;  // as given
  int block_size;                    // of the square blocks that are counted: given, or likely
  std::vector<std::string> appended;
  std::string others;
  Summary summary;
  std::vector<std::string> picture;

  double mean_row() const { return rows == 0 ? 0 : double(entries) / rows; }
};

Description describe(InputContents file) {
  const Progress progress("examining the matrix");
  const auto listed = std::int64_t(file.entries.values.size());
  const HostCsr matrix = compress(std::move(file.entries));
  int block_size = file.blocks ? 1 : likely_block_size(matrix);
  if (file.blocks && file.blocks->height == file.blocks->width) block_size = file.block_size();
  std::vector<std::string> appended;
  if (!file.rhs.empty()) appended.emplace_back("right-hand side");
  if (!file.solution.empty()) appended.emplace_back("solution");
  return {file.format,
          matrix.height,
          matrix.width,
          matrix.entries(),
          listed - matrix.entries(),
          file.blocks,
          block_size,
          appended,
          file.others,
          summarise(matrix, block_size),
          picture(matrix, picture_width)};
}

std::string in_units(double bytes) {
  const char* unit = "BkMGTPE";
  for (; bytes >= 999.5 && unit[1] != '\0'; ++unit) bytes /= 1000;
  return text(std::setprecision(3), bytes, ' ', *unit, *unit == 'B' ? "" : "B");
}

std::string block_size_in_words(const Description& matrix) {
  if (matrix.blocks && matrix.blocks->height != matrix.blocks->width)
    return text(matrix.blocks->height, " x ", matrix.blocks->width);
  if (matrix.blocks) return text(matrix.block_size);
  if (matrix.block_size == 1) return "not given; likely 1";
  return text("not given; likely ", matrix.block_size, " (use --block-size ", matrix.block_size, ')');
}

void print_facts(const std::string& input, const Description& matrix) {
  const auto line = [](const char* name, const auto&... parts) {
    std::cout << std::left << std::setw(12) << name << text(std::setprecision(3), parts...) << '\n';
  };
  const Summary& summary = matrix.summary;
  line("input", input);
  line("format", matrix.format);
  line("size", matrix.rows, " x ", matrix.columns);
  line("entries", matrix.entries, summary.zeros > 0 ? text(", of which ", summary.zeros, " are zero") : "",
       matrix.duplicates > 0 ? text(", after summing ", matrix.duplicates, " duplicates") : "");
  line("block size", block_size_in_words(matrix));
  if (matrix.block_size > 1) line("blocks", summary.blocks, " in ", matrix.rows / matrix.block_size, " block rows");
  line("symmetry", summary.symmetry);
  line("row lengths", summary.shortest_row, " to ", summary.longest_row, ", mean ", std::fixed, std::setprecision(1),
       matrix.mean_row(), summary.empty_rows > 0 ? text("; ", summary.empty_rows, " empty") : "");
  line("bandwidth", summary.lower_bandwidth, " below the diagonal, ", summary.upper_bandwidth, " above");
  line("diagonal", summary.zero_diagonals == 0 ? "no zeros" : text(summary.zero_diagonals, " zero or absent"));
  if (summary.largest > 0) line("magnitudes", summary.smallest, " to ", summary.largest);
  if (summary.non_finite > 0) line("not finite", summary.non_finite, " of the entries");
  if (!matrix.appended.empty())
    line("vectors", matrix.appended.front(), matrix.appended.size() > 1 ? ", " + matrix.appended.back() : "");
  if (!matrix.others.empty()) line("also holds", matrix.others);
}

void print_costs(const std::vector<StorageCost>& costs) {
  const auto row = [](const std::string& format, const std::string& memory, const auto& padding,
                      const std::string& note) {
    std::cout << std::left << std::setw(8) << format << std::right << std::setw(9) << memory << std::setw(15) << padding
              << (note.empty() ? "" : "  ") << note << '\n';
  };
  std::cout << '\n';
  row("storage", "memory", "padding", "");
  for (const StorageCost& cost : costs)
    row(cost.format, in_units(cost.bytes), cost.padding,
        cost.shape + (cost.refused ? "; refused for its padding" : ""));
}

void print_picture(const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  const std::string edge = '+' + std::string(lines.front().size(), '-') + "+\n";
  std::cout << '\n' << edge;
  for (const std::string& line : lines) std::cout << '|' << line << "|\n";
  std::cout << edge;
}

void print_json(const std::string& input, const Description& matrix) {
  using Json = nlohmann::ordered_json;
  const Summary& summary = matrix.summary;
  Json json;
  json["input"] = input;
  json["format"] = matrix.format;
  json["rows"] = matrix.rows;
  json["columns"] = matrix.columns;
  json["entries"] = matrix.entries;
  json["zeros"] = summary.zeros;
  json["non_finite"] = summary.non_finite;
  json["duplicates"] = matrix.duplicates;
  json["block_size"] = matrix.blocks ? Json(matrix.blocks->height) : Json();
  json["likely_block_size"] = matrix.blocks ? Json() : Json(matrix.block_size);
  json["blocks"] = summary.blocks;
  json["symmetry"] = summary.symmetry;
  json["shortest_row"] = summary.shortest_row;
  json["longest_row"] = summary.longest_row;
  json["mean_row"] = matrix.mean_row();
  json["empty_rows"] = summary.empty_rows;
  json["lower_bandwidth"] = summary.lower_bandwidth;
  json["upper_bandwidth"] = summary.upper_bandwidth;
  json["zero_diagonals"] = summary.zero_diagonals;
  json["smallest"] = summary.smallest;
  json["largest"] = summary.largest;
  json["vectors"] = matrix.appended;
  json["also_holds"] = matrix.others;
  for (const StorageCost& cost : summary.costs)
    json["storage"][cost.format] = {{"bytes", cost.bytes}, {"padding", cost.padding}, {"refused", cost.refused}};
  json["picture"] = matrix.picture;
  std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace

void InfoArguments::add_to(CommandLine& command) {
  input.add_to(command, "MATRIX");
  command.add("--json", "", &json, "Print one JSON object.");
}

void info(const InfoArguments& arguments) {
  const Description matrix = describe(arguments.input.read());
  if (arguments.json) {
    print_json(arguments.input.path, matrix);
  } else {
    print_facts(arguments.input.path, matrix);
    print_costs(matrix.summary.costs);
    print_picture(matrix.picture);
  }
  if (!std::cout.flush()) fail("cannot write to standard output");
}

}  // namespace breccia::cli
