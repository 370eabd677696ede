#pragma once

#include <breccia/core/array.hpp>
#include <breccia/core/communicator.hpp>
#include <cstdint>
#include <memory>
#include <vector>

namespace breccia {

/// Where the row behind a ghost lives: its rank, and its index there.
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
  /// Collective. The ghosts are distinct rows of other ranks, in any order.
  Halo(std::shared_ptr<const Communicator> communicator, int owned, std::vector<Owner> ghosts,
       const ExecutionSpace& space);

  const std::shared_ptr<const Communicator>& communicator() const { return communicator_; }
  bool distributed() const { return communicator_->size() > 1; }
  int owned() const { return owned_; }
  const std::vector<Owner>& ghosts() const { return ghosts_; }
  /// Owned rows and ghosts.
  int extent() const { return owned_ + int(ghosts_.size()); }
  std::int64_t first_global_row() const { return first_global_row_; }
  std::int64_t global_rows() const { return global_rows_; }

  /// Collective: copies the owners' entries to the ghosts. A row has `width` entries of `x`.
  template <class T>
  void update_ghosts(const ExecutionSpace& space, T* x, int width = 1) const;
  /// Collective: adds the ghosts' entries to their owners', in a fixed order.
  template <class T>
  void add_to_owners(const ExecutionSpace& space, T* x, int width = 1) const;

 private:
  /// The rows that travel to or from each neighbour: those of `ranks[n]` start at `offsets[n]`.
  struct Side {
    Side() = default;
    Side(const ExecutionSpace& space, const std::vector<std::vector<int>>& rows_by_rank);
    std::vector<Communicator::Message> messages(char* buffer, std::size_t row_bytes) const;

    std::vector<int> ranks;
    std::vector<int> offsets{0};
    Indices rows;
  };
  template <class T>
  const T* transfer(const ExecutionSpace& space, const Side& from, const Side& to, const T* x, int width) const;

  std::shared_ptr<const Communicator> communicator_;
  int owned_;
  std::vector<Owner> ghosts_;
  std::int64_t first_global_row_ = 0;
  std::int64_t global_rows_;
  Side ghost_rows_;
  Side shared_rows_;  // the owned rows that are ghosts elsewhere
  std::shared_ptr<Vector<char>> buffer_;
};

}  // namespace breccia
