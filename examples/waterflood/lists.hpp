// Lists in one command-line argument, like 0.1,0.5,1.
#pragma once

#include <string>
#include <vector>

namespace breccia::waterflood {

/// Empty items are kept.
std::vector<std::string> split_at_commas(const std::string& list);

/// Throws, naming `flag`, unless every item is a positive and finite number.
std::vector<double> positive_numbers(const std::string& list, const std::string& flag);

}  // namespace breccia::waterflood
