#pragma once

#include <breccia/core/halo.hpp>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace breccia {

/// How a rank numbers the points of the next level while that is being built: its own first, then
/// those of other ranks as it hears of them. Calls are collective. On one rank they do nothing.
class CoarsePoints {
 public:
  CoarsePoints(const Halo& fine, int owned) : communicator_(fine.communicator()), owned_(owned) {}

  int owned() const { return owned_; }
  int extent() const { return owned_ + int(ghosts_.size()); }

  /// Like `rows.update_ghosts`, for entries that are numbers of points. Negative ones pass unchanged.
  void share(const ExecutionSpace& space, const Halo& rows, int* points, int width);

  /// The ghosts of `rows`, and after them any other rows that name a point of this rank in `points`.
  Halo with_dependants(const ExecutionSpace& space, const Halo& rows, const int* points, int width) const;

  /// The next level's rows, with every point heard of so far as a ghost.
  Halo halo(const ExecutionSpace& space) const { return Halo(communicator_, owned_, ghosts_, space); }

 private:
  std::shared_ptr<const Communicator> communicator_;
  int owned_;
  std::vector<Owner> ghosts_;
  std::unordered_map<std::int64_t, int> numbers_;  // of the ghosts, by name
};

}  // namespace breccia
