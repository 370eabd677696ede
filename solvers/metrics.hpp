#pragma once

#include <breccia/core/amg_level.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace breccia {

/// A summary of a series of numbers. All are 0 before the first.
struct Statistic {
  std::int64_t count = 0;
  double total = 0;
  double min = 0;
  double max = 0;
  double last = 0;

  double mean() const { return count > 0 ? total / double(count) : 0; }
  void add(double value) { add({1, value, value, value, value}); }
  /// Appends a later series.
  void add(const Statistic& later);
};

/// What a solver's calls have cost on this rank. Phases are in seconds, fenced, and do not overlap.
struct Metrics {
  Statistic analysis;    ///< Of the pattern, and of its transpose if that is solved.
  Statistic reordering;  ///< Choosing the order of elimination, at those times.
  Statistic upload;      ///< For each solve, as in Result.
  Statistic setup;       ///< Of the preconditioner, for each update.
  Statistic solve;
  Statistic download;
  Statistic iterations;  ///< Of each solve.

  /// Appends those of a later solver.
  void add(const Metrics& later);
  /// For people, in milliseconds.
  std::string table() const;
  /// An object with a member for each field, as {"count", "total", "min", "max", "mean", "last"}.
  std::string json() const;
};

/// A table of the levels, with the grid and operator complexities.
std::string describe(const std::vector<AmgLevel>& hierarchy);

}  // namespace breccia
