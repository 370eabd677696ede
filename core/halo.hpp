#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/communicator.hpp>
#include <cstdint>
#include <memory>
#include <vector>

namespace breccia {

/// Where the row behind a ghost column lives: its rank, and its index there.
struct Owner {
  int rank;
  int row;
};

/// How rows are spread over ranks. A rank numbers its own rows first, then the ghosts: rows of
/// other ranks that its columns refer to. Global numbers run through the ranks in order.
/// Copies share their buffer.
class Halo {
 public:
  /// All rows on one rank.
  explicit Halo(int owned = 0);
  /// Collective. `ghosts` must be sorted by rank.
  Halo(std::shared_ptr<const Communicator> communicator, int owned, const std::vector<Owner>& ghosts,
       const ExecutionSpace& space);

  const std::shared_ptr<const Communicator>& communicator() const { return communicator_; }
  int owned() const { return owned_; }
  int ghosts() const { return ghosts_; }
  /// Owned rows and ghosts.
  int extent() const { return owned_ + ghosts_; }
  std::int64_t first_global_row() const { return first_global_row_; }
  std::int64_t global_rows() const { return global_rows_; }
  /// Whether no rank has anything to exchange.
  bool local() const { return local_; }
  /// The rank that owns each ghost.
  std::vector<int> ghost_ranks() const;

  /// Collective: copies the owners' entries to the ghosts. A row has `width` entries of `x`.
  template <class T>
  void update_ghosts(const ExecutionSpace& space, const Vector<T>& x, int width = 1) const;
  /// Collective: adds the ghosts' entries to their owners', in a fixed order.
  template <class T>
  void add_to_owners(const ExecutionSpace& space, const Vector<T>& x, int width = 1) const;

 private:
  struct Neighbour {
    int rank;
    int first;
    int count;
  };
  static std::vector<Communicator::Message> messages(const std::vector<Neighbour>& neighbours, void* data,
                                                     std::size_t row_bytes);
  void* buffer(std::size_t row_bytes) const;

  std::shared_ptr<const Communicator> communicator_;
  int owned_;
  int ghosts_ = 0;
  std::int64_t first_global_row_ = 0;
  std::int64_t global_rows_;
  bool local_ = true;
  std::vector<Neighbour> owners_;   // runs of the ghosts
  std::vector<Neighbour> readers_;  // runs of shared_rows_
  Indices shared_rows_;
  std::shared_ptr<Vector<char>> buffer_;
};

}  // namespace breccia
