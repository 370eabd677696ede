#pragma once

#include <breccia/core/halo.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace breccia::trilinos {

/// Moves values between one of Tpetra's arrays and the solver's, which may be in another order
/// and on other ranks. Both consist of items of `width` values, in the solver's memory.
/// Calls are collective, and ordered on the default execution space.
class Placement {
 public:
  /// This rank's item k belongs at `places[k]`, which are distinct. The solver has `owned` items here.
  Placement(const std::shared_ptr<const Communicator>& communicator, const std::vector<Owner>& places, int owned,
            int width);

  /// Whether either array can stand for the other, with no call at all.
  bool trivial() const { return trivial_; }
  /// The number of values in Tpetra's array.
  std::int64_t size() const { return size_; }

  /// Sets each place to the sum of the items that belong there. The others must be zero, and stay so.
  void scatter(const double* theirs, const Vector<double>& ours) const;
  /// theirs = alpha ours + beta theirs. With beta = 0, `theirs` is not read.
  void gather(double alpha, const Vector<const double>& ours, double beta, double* theirs) const;

 private:
  int width_;
  std::int64_t size_;
  bool trivial_ = false;
  Indices places_;            // with those on other ranks numbered as the halo's ghosts; empty if trivial
  std::optional<Halo> halo_;  // only if some rank has such places
  Vector<double> with_ghosts_;
};

}  // namespace breccia::trilinos
