#pragma once

#include <algorithm>
#include <cmath>

namespace breccia {

/// Decides when kept coarse grids have cost more iterations than new ones would. It compares each
/// solve with the rate of convergence that the grids gave when new, and never reads a clock.
class RebuildPolicy {
 public:
  /// `cost` is that of a rebuild, in iterations.
  explicit RebuildPolicy(double cost) : cost_(cost) {}

  void rebuilt() { *this = RebuildPolicy(cost_); }

  /// Notes a solve whose iterations multiplied the residual by `reduction`.
  void record(int iterations, double reduction) {
    if (iterations == 0 || reduction <= 0 || reduction >= 1) return;
    const double gain = -std::log(reduction);
    if (baseline_solves_ < 3) {  // one right-hand side says too little
      ++baseline_solves_;
      baseline_iterations_ += iterations;
      baseline_gain_ += gain;
    }
    lost_ = std::max(0.0, lost_ + iterations - expected(gain));
  }

  bool due() const { return lost_ > cost_; }

  /// The iterations after which a solve on kept grids had better rebuild them and go on.
  int patience(double tolerance, int max_iterations) const {
    return int(std::min<double>(max_iterations, 2 * expected(-std::log(tolerance)) + cost_));
  }

 private:
  double expected(double gain) const { return baseline_solves_ > 0 ? gain * baseline_iterations_ / baseline_gain_ : 0; }

  double cost_;
  int baseline_solves_ = 0;
  double baseline_iterations_ = 0;
  double baseline_gain_ = 0;
  double lost_ = 0;
};

}  // namespace breccia
