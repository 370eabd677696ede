#include <breccia/core/error.hpp>
#include <breccia/examples/waterflood/lists.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

namespace breccia::waterflood {

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list + ',');
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

std::vector<double> positive_numbers(const std::string& list, const std::string& flag) {
  std::vector<double> numbers;
  for (const std::string& item : split_at_commas(list)) {
    double number = 0;
    const char* const end = item.data() + item.size();
    if (std::from_chars(item.data(), end, number).ptr != end || !std::isfinite(number) || number <= 0)
      fail(flag, " holds '", item, "', but takes positive numbers separated by commas");
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace breccia::waterflood
