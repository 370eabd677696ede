#include <algorithm>
#include <breccia/core/error.hpp>
#include <breccia/formats/output_file.hpp>
#include <breccia/perf/output.hpp>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

namespace breccia::perf {

namespace {

std::string display(int value) { return text(value); }
std::string display(const std::string& value) { return value; }
std::string display(double value) {
  if (std::isnan(value)) return "-";
  return std::abs(value) >= 1000 ? text(std::llround(value)) : text(std::setprecision(4), value);
}

void print_line(const Row& row, bool heading) {
  for (const Field& field : row) {
    const bool word = std::holds_alternative<std::string>(field.value), last = &field == &row.back();
    const int width = word && last ? 0 : std::max({field.width, int(field.key.size()), 7});
    std::cout << (word ? std::left : std::right) << std::setw(width)
              << (heading ? field.key : std::visit([](const auto& value) { return display(value); }, field.value))
              << (last ? "\n" : "  ");
  }
  std::cout.flush();
}

}  // namespace

Output::Output(bool json, std::string json_path) : json_(json), json_path_(std::move(json_path)) {
  if (!json_path_.empty()) OutputFile::check_writable(json_path_);
}

void Output::add(const std::string& table, const Row& row) {
  const bool continues = !rows_.empty() && rows_.back().first == table;
  if (!json_) {
    if (!continues && !rows_.empty()) std::cout << '\n';
    if (!continues) print_line(row, true);
    print_line(row, false);
  }
  rows_.emplace_back(table, row);
}

void Output::finish() const {
  using Json = nlohmann::ordered_json;
  Json tables;
  for (const auto& [table, row] : rows_) {
    Json object;
    for (const Field& field : row)
      object[field.key] = std::visit([](const auto& value) { return Json(value); }, field.value);
    tables[table].push_back(std::move(object));
  }
  const std::string document = tables.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  if (!json_path_.empty()) {
    OutputFile file(json_path_);
    file.write(document);
    file.commit();
  }
  if (json_) std::cout << document;
  if (!std::cout.flush()) fail("cannot write to standard output");
}

}  // namespace breccia::perf
