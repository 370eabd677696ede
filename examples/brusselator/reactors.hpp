#pragma once

#include <array>
#include <vector>

namespace breccia::brusselator {

inline constexpr int species = 3;
using State = std::array<double, species>;

struct Constants {
  double a, b, epsilon;
};

struct Reactor {
  int kind;  ///< Which of the three standard reactors gave the start, a and b.
  State start;
  Constants constants;
};

/// Types 0 to 2 repeat that standard reactor, and 3 mixes them at random. Types 4 to 7 are the same
/// with a random epsilon. Throws for another type, and for a count that would not fit in memory.
std::vector<Reactor> make_reactors(int test_type, int count, int seed);

}  // namespace breccia::brusselator
