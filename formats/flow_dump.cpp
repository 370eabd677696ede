#include <breccia/core/error.hpp>
#include <breccia/formats/flow_dump.hpp>
#include <breccia/formats/text_reader.hpp>
#include <charconv>
#include <map>
#include <regex>
#include <set>
#include <tuple>

namespace breccia {

namespace fs = std::filesystem;

namespace {

double to_number(const std::string& digits) {
  double number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// A serial run's .idx file has only the line "neighbours:"; a rank's lists its indices first.
bool lists_indices(const fs::path& path) {
  if (!fs::exists(path)) return false;
  TextReader reader(path);
  return reader.next_line() && reader.peek() >= '0' && reader.peek() <= '9';
}

}  // namespace

void refuse_parallel_flow_dump(const fs::path& file) {
  static const std::regex ranked(R"((.*_istl_)(\d+)(\.mm(?:\.gz)?))");
  const std::string name = file.filename().string();
  std::smatch match;
  if (!std::regex_match(name, match, ranked)) return;
  const fs::path stem = file.parent_path() / match.str(1);
  if (to_number(match[2]) > 0 || fs::exists(stem.string() + "1" + match.str(3)) ||
      lists_indices(stem.string() + match.str(2) + ".idx"))
    fail(file.string(), " is one rank's part of a parallel dump, which is not supported; run Flow on one rank");
}

std::vector<FlowSystem> list_flow_dump(const fs::path& folder) {
  static const std::regex dumped(R"((prob_(-?\d+)_time_([\d.e+-]+)_+nit_(\d+)))"
                                 R"(_+(?:flow_+)?(matrix|rhs|vector)_istl(?:_\d+)?\.mm(?:\.gz)?)");
  std::map<std::tuple<double, double, double>, FlowSystem> by_time;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string name = file.filename().string();
    std::smatch match;
    if (!std::regex_match(name, match, dumped)) continue;
    refuse_parallel_flow_dump(file);
    const double step = to_number(match[2]), time = to_number(match[3]), iteration = to_number(match[4]);
    FlowSystem& system = by_time[{time, step, iteration}];
    system.name = match[1];
    fs::path& part = match[5] == "matrix" ? system.matrix : system.rhs;
    if (!part.empty()) fail(part.string(), " and ", file.string(), " are the same part of one system; remove one");
    part = file;
  }

  std::vector<FlowSystem> systems;
  for (const auto& [time, system] : by_time) {
    if (system.rhs.empty()) fail(system.matrix.string(), " has no right-hand side (rhs_istl or vector_istl) beside it");
    if (system.matrix.empty()) fail(system.rhs.string(), " has no matrix (matrix_istl) beside it");
    systems.push_back(system);
  }
  return systems;
}

}  // namespace breccia
