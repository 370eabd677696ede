#include <unistd.h>

#include <breccia/core/error.hpp>
#include <breccia/examples/brusselator/reactors.hpp>
#include <cmath>
#include <random>

namespace breccia::brusselator {

namespace {

constexpr std::array<Reactor, 3> standard{{{0, {3.9, 1.1, 2.8}, {1.2, 2.5, 1e-5}},
                                           {1, {3.0, 3.0, 3.5}, {0.5, 3.0, 5e-4}},
                                           {2, {1.2, 3.1, 3.0}, {1.0, 3.5, 5e-6}}}};

/// Random values are spread evenly in their logarithm, over the range of the standard ones.
constexpr double least_epsilon = 5e-6, epsilon_ratio = 100;
constexpr double bytes_per_reactor = 2000;

}  // namespace

std::vector<Reactor> make_reactors(int test_type, int count, int seed) {
  if (test_type < 0 || test_type > 7) fail("the test type is ", test_type, ", but must be 0 to 7");
  const auto most = std::int64_t(double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)) / bytes_per_reactor);
  if (count < 1 || count > most)
    fail("the number of batches is ", count, ", but must be at least 1, and at most ", most, " to fit in memory");

  // The standard fixes this generator's output, but not that of its distributions.
  std::mt19937_64 random(seed);
  std::vector<Reactor> reactors(count);
  for (Reactor& reactor : reactors) {
    reactor = standard[test_type % 4 == 3 ? random() % standard.size() : test_type % 4];
    if (test_type >= 4)
      reactor.constants.epsilon = least_epsilon * std::pow(epsilon_ratio, std::ldexp(double(random() >> 11), -53));
  }
  return reactors;
}

}  // namespace breccia::brusselator
