#include <algorithm>
#include <breccia/solvers/reuse_policy.hpp>
#include <cmath>

namespace breccia {

namespace {

// Right-hand sides differ, so one solve says too little about a hierarchy.
constexpr int baseline_solves = 3;

}  // namespace

Reuse ReusePolicy::advice() const {
  if (lost_to_grids_ > rebuild_cost_) return Reuse::nothing;
  return lost_to_matrices_ > refresh_cost_ ? Reuse::structure : Reuse::coarse_levels;
}

void ReusePolicy::updated(Reuse reused) {
  if (reused == Reuse::nothing) *this = ReusePolicy(refresh_cost_, rebuild_cost_);
  if (reused == Reuse::structure) lost_to_matrices_ = 0;
  reused_ = reused;
}

void ReusePolicy::solved(int iterations, double reduction) {
  if (iterations == 0 || !(reduction > 0 && reduction < 1)) return;
  const double folds = -std::log(reduction);
  if (reused_ != Reuse::coarse_levels || solves_ == 0) {
    new_matrices_ = {new_matrices_.iterations / 2 + iterations, new_matrices_.folds / 2 + folds};
    if (solves_++ < baseline_solves) new_grids_ = {new_grids_.iterations + iterations, new_grids_.folds + folds};
  } else {
    lost_to_matrices_ = std::max(0.0, lost_to_matrices_ + iterations - new_matrices_.expected(folds));
  }
  lost_to_grids_ = std::max(0.0, lost_to_grids_ + new_matrices_.expected(folds) - new_grids_.expected(folds));
}

double ReusePolicy::expected(double tolerance) const { return new_matrices_.expected(-std::log(tolerance)); }

int ReusePolicy::patience(double tolerance) const {
  const double cost = reused_ == Reuse::coarse_levels ? refresh_cost_ : rebuild_cost_;
  return int(std::min(1.5 * expected(tolerance) + cost, 1e9));
}

}  // namespace breccia
