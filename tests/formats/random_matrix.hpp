// Seeded matrices for the tests of the formats, and plain host code to check them with.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace breccia::test {

/// The value in each place that is stored.
using Places = std::map<std::pair<int, int>, double>;

/// Small whole numbers, zero among them, whose sums and products are exact even in float.
inline std::vector<double> small_numbers(std::size_t count, std::mt19937& random) {
  std::vector<double> numbers(count);
  for (double& number : numbers) number = int(random() % 9) - 4;
  return numbers;
}

/// A list of entries in any order, with duplicates.
struct List {
  std::string name;
  int height;
  int width;
  std::vector<std::pair<int, int>> entries;

  Places places(const std::vector<double>& values) const {
    Places sums;
    for (std::size_t k = 0; k < entries.size(); ++k) sums[entries[k]] += values[k];
    return sums;
  }
  List sorted() const {
    List list = *this;
    std::sort(list.entries.begin(), list.entries.end());
    list.entries.erase(std::unique(list.entries.begin(), list.entries.end()), list.entries.end());
    return list;
  }
};

/// Both sides are multiples of 60, and so of every block size. Several are larger than a tile of a GPU.
inline std::vector<List> random_lists(std::mt19937& random) {
  std::vector<List> lists{{"no rows or columns", 0, 0, {}},
                          {"no rows", 0, 60, {}},
                          {"no columns", 60, 0, {}},
                          {"no entries", 3000, 60, {}},
                          {"corners", 6000, 120, {{5999, 0}, {0, 119}}}};
  const auto add = [&](const char* name, int height, int width, int count, const auto& place) {
    List& list = lists.emplace_back(List{name, height, width, {}});
    for (int k = 0; k < count; ++k)
      if (const std::pair<int, int> at = place(k); at.second >= 0 && at.second < width) list.entries.push_back(at);
    std::shuffle(list.entries.begin(), list.entries.end(), random);
  };
  const auto below = [&](int bound) { return int(random() % bound); };
  const auto anywhere = [&](int height, int width) {
    return [=](int) { return std::pair<int, int>{below(height), below(width)}; };
  };
  add("tall", 900, 60, 1500, anywhere(900, 60));
  add("wide", 60, 1200, 5000, anywhere(60, 1200));
  add("many duplicates", 60, 60, 9000, anywhere(3, 40));
  add("stencil", 1500, 1500, 7500, [](int k) {
    return std::pair(k / 5, k / 5 + std::array{-30, -1, 0, 1, 30}[k % 5]);
  });
  add("band with holes", 600, 660, 9000, [&](int k) { return std::pair(k % 600, k % 600 + below(19) - 7); });
  add("runs of empty rows", 9000, 60, 400, [&](int) {
    return std::pair<int, int>{std::array{255, 256, 1023, 6400, 6911}[below(5)], below(60)};
  });
  add("long rows", 120, 30000, 16000, [&](int k) {
    return std::pair<int, int>{k % 2 == 0 ? 7 : 119 / (1 + below(119)), below(30000)};
  });
  for (const int size : {2, 3, 6})
    add("whole blocks", 240, 300, 240 * size * 2, [=](int k) {
      const int row = k % 240, j = k / 240;
      return std::pair(row, (row / size * 7 + j / size * 11) % (300 / size) * size + j % size);
    });
  add("whole blocks, one column off", 60, 120, 360,
      [](int k) { return std::pair(k / 6, k / 36 * 6 + k % 6 + (k == 359 ? 1 : 0)); });
  for (int trial = 0; trial < 8; ++trial) {
    const int height = 60 * (1 + below(5)), width = 60 * (1 + below(5));
    add("random", height, width, below(3000), anywhere(height, width));
  }
  return lists;
}

}  // namespace breccia::test
