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
  /// The global number of each rank's first row, and then the number of rows.
  const std::vector<std::int64_t>& starts() const { return starts_; }
  std::int64_t first_global_row() const { return starts_[communicator_->rank()]; }
  std::int64_t global_rows() const { return starts_.back(); }
  /// The global number of an owned row or a ghost.
  std::int64_t global(int row) const {
    return row < owned_ ? first_global_row() + row : starts_[ghosts_[row - owned_].rank] + ghosts_[row - owned_].row;
  }

  /// Has messages and results call the owned rows by the caller's ids, in place of global numbers.
  void name_rows(std::vector<std::int64_t> ids);
  std::int64_t name(int owned_row) const { return names_ ? (*names_)[owned_row] : first_global_row() + owned_row; }
  /// Collective. The name of the row with that global number.
  std::int64_t name_of_global(std::int64_t row) const;

  /// Collective: copies the owners' entries to the ghosts. A row has `width` entries of `x`.
  /// `meanwhile` is called while they travel, and may launch work that reads no ghost.
  template <class T>
  void update_ghosts(const ExecutionSpace& space, T* x, int width = 1,
                     const std::function<void()>& meanwhile = {}) const;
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
  class Buffer;
  template <class T>
  const T* transfer(const ExecutionSpace& space, const Side& from, const Side& to, const T* x, int width,
                    const std::function<void()>& meanwhile) const;

  std::shared_ptr<const Communicator> communicator_;
  int owned_;
  std::vector<Owner> ghosts_;
  std::vector<std::int64_t> starts_;
  std::shared_ptr<const std::vector<std::int64_t>> names_;
  Side ghost_rows_;
  Side shared_rows_;  // the owned rows that are ghosts elsewhere
  std::shared_ptr<Buffer> buffer_;
};

/// Collective. The halo of a rank with `owned` rows that refers to the rows `global`, whose local
/// numbers it leaves in `local`.
Halo localise(const std::shared_ptr<const Communicator>& communicator, int owned,
              const std::vector<std::int64_t>& global, std::vector<int>& local, const ExecutionSpace& space);

}  // namespace breccia
