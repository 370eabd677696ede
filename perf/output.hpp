#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace breccia::perf {

struct Field {
  std::string key;
  /// NaN stands for a figure that was not measured.
  std::variant<int, double, std::string> value;
  int width = 0;  ///< Of its column, if the key is too short to set that.
};
using Row = std::vector<Field>;

/// Named tables. People get each row on standard output as it is added. As JSON they are one
/// object, with a list of rows for each table.
class Output {
 public:
  /// With `json`, standard output gets the object instead. `json_path`, unless empty, gets it too.
  Output(bool json, std::string json_path);

  /// The rows of one table have the same keys.
  void add(const std::string& table, const Row& row);
  /// Throws if the output could not be written.
  void finish() const;

 private:
  bool json_;
  std::string json_path_;
  std::vector<std::pair<std::string, Row>> rows_;
};

}  // namespace breccia::perf
