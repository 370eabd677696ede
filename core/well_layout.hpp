#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/core/well.hpp>
#include <vector>

namespace breccia {

/// Where the wells meet the cells, and which rank answers for each. It lasts while their values change.
struct WellLayout {
  WellLayout() = default;
  /// Collective. Throws if the ranks that share a well disagree on its size.
  WellLayout(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
             const ExecutionSpace& space);

  /// Whether these wells have the same perforations, unknowns and ids.
  bool fits(const std::vector<Well>& wells) const;

  /// One or more perforations of a well in a cell.
  struct Contact {
    int cell;
    int well;
  };
  struct Perforation {
    int well;
    int index;
  };

  std::int64_t global_wells = 0;  ///< Over all ranks; a shared well counts on each.
  bool shared = false;            ///< Whether any well, on any rank, spans ranks.
  /// Each well's lowest rank, and its index there. That rank applies inv(D).
  std::vector<Owner> homes;
  /// The unknowns of all this rank's wells, in order. Those of a well that is at home elsewhere
  /// also have ghosts, which are the ones in use.
  Halo unknowns;
  std::vector<int> first_unknowns;  ///< In use, of each well.

  std::vector<int> cells;          ///< Those that are perforated, ascending.
  std::vector<int> cell_contacts;  ///< Offsets into `contacts`.
  std::vector<Contact> contacts;
  std::vector<int> contact_perforations;  ///< Offsets into `perforations`.
  std::vector<Perforation> perforations;

 private:
  void find_homes(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
                  const ExecutionSpace& space);
  void find_contacts(const std::vector<Well>& wells);

  std::vector<std::int64_t> signature_;
};

}  // namespace breccia
