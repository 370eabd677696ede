#include <algorithm>
#include <array>
#include <breccia/solvers/metrics.hpp>
#include <iomanip>
#include <sstream>
#include <utility>

namespace breccia {

namespace {

constexpr std::array<std::pair<const char*, Statistic Metrics::*>, 7> fields{{{"analysis", &Metrics::analysis},
                                                                              {"reordering", &Metrics::reordering},
                                                                              {"upload", &Metrics::upload},
                                                                              {"setup", &Metrics::setup},
                                                                              {"solve", &Metrics::solve},
                                                                              {"download", &Metrics::download},
                                                                              {"iterations", &Metrics::iterations}}};

std::array<std::pair<const char*, double>, 5> columns(const Statistic& s) {
  return {{{"total", s.total}, {"min", s.min}, {"max", s.max}, {"mean", s.mean()}, {"last", s.last}}};
}

/// A stream that ignores the program's locale.
std::ostringstream plain_stream() {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  return out;
}

}  // namespace

void Statistic::add(const Statistic& later) {
  if (later.count == 0) return;
  min = count > 0 ? std::min(min, later.min) : later.min;
  max = count > 0 ? std::max(max, later.max) : later.max;
  count += later.count;
  total += later.total;
  last = later.last;
}

void Metrics::add(const Metrics& later) {
  for (const auto& [name, field] : fields) (this->*field).add(later.*field);
}

std::string Metrics::table() const {
  std::ostringstream out = plain_stream();
  out << std::setw(22) << "count";
  for (const auto& [heading, value] : columns({})) out << std::setw(12) << heading;
  for (const auto& [name, field] : fields) {
    const bool time = field != &Metrics::iterations;
    out << '\n' << std::left << std::setw(14) << name + std::string(time ? " ms" : "") << std::right;
    out << std::setw(8) << (this->*field).count << std::fixed << std::setprecision(time ? 3 : 1);
    for (const auto& [heading, value] : columns(this->*field)) out << std::setw(12) << (time ? 1e3 * value : value);
  }
  out << '\n';
  return out.str();
}

std::string Metrics::json() const {
  std::ostringstream out = plain_stream();
  out << std::setprecision(12);
  const char* separator = "{";
  for (const auto& [name, field] : fields) {
    out << std::exchange(separator, ", ") << '"' << name << R"(": {"count": )" << (this->*field).count;
    for (const auto& [key, value] : columns(this->*field)) out << ", \"" << key << "\": " << value;
    out << '}';
  }
  out << '}';
  return out.str();
}

std::string describe(const std::vector<AmgLevel>& hierarchy) {
  if (hierarchy.empty() || hierarchy[0].entries == 0) return "no AMG hierarchy\n";
  std::ostringstream out = plain_stream();
  out << "level        rows      entries  a row  ranks\n" << std::fixed << std::setprecision(1);
  double grids = 0, operators = 0;
  for (std::size_t l = 0; l < hierarchy.size(); ++l) {
    const auto& [rows, entries, ranks] = hierarchy[l];
    out << std::setw(5) << l << std::setw(12) << rows << std::setw(13) << entries << std::setw(7)
        << double(entries) / double(rows) << std::setw(7) << ranks << '\n';
    grids += double(rows) / double(hierarchy[0].rows);
    operators += double(entries) / double(hierarchy[0].entries);
  }
  out << std::setprecision(2) << "grid complexity " << grids << ", operator complexity " << operators << '\n';
  return out.str();
}

}  // namespace breccia
