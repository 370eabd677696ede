#include <breccia/core/error.hpp>
#include <breccia/formats/flow_dump.hpp>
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

}  // namespace

std::vector<FlowSystem> list_flow_dump(const fs::path& folder) {
  static const std::regex dumped(R"((prob_(-?\d+)_time_([\d.e+-]+)_+nit_(\d+)))"
                                 R"(_+(?:flow_+)?(matrix|rhs|vector)_istl(?:_(\d+))?\.mm(?:\.gz)?)");
  using Time = std::tuple<double, double, double>;
  std::map<Time, FlowSystem> by_time;
  std::map<std::tuple<Time, bool, double>, fs::path> parts;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string name = file.filename().string();
    std::smatch match;
    if (!std::regex_match(name, match, dumped)) continue;
    const double step = to_number(match[2]), iteration = to_number(match[4]), rank = to_number(match[6]);
    const Time time{to_number(match[3]), step, iteration};
    const bool is_matrix = match[5] == "matrix";
    if (const auto [part, is_new] = parts.try_emplace({time, is_matrix, rank}, file); !is_new)
      fail(part->second.string(), " and ", file.string(), " are the same part of one system; remove one");
    FlowSystem& system = by_time[time];
    system.name = match[1];
    (is_matrix ? system.matrix : system.rhs) = file;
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
