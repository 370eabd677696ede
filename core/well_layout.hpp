#pragma once

#include <breccia/core/halo.hpp>
#include <breccia/core/well.hpp>
#include <vector>

namespace breccia {

/// The pattern of B and C in the solver's memory. A link is a row of one of their blocks, counted through
/// the wells, and a contact is where one well meets one cell.
struct WellLinks {
  const int* link_cells = nullptr;
  const int* unknowns = nullptr;  ///< Of each link.

  const int* cells = nullptr;            ///< Those that are perforated.
  const int* cell_contacts = nullptr;    ///< Offsets into the contacts.
  const int* contact_offsets = nullptr;  ///< Into `by_contact`.
  const int* by_contact = nullptr;

  const int* well_rows = nullptr;    ///< Offsets into the wells' equations.
  const int* row_targets = nullptr;  ///< The unknown in use for each equation.
  const int* row_offsets = nullptr;  ///< Into `by_row`.
  const int* by_row = nullptr;
};

/// Where the wells meet the cells, and which rank answers for each. It lasts while their values change.
struct WellLayout {
  WellLayout() = default;
  /// Collective. Throws if the ranks that share a well disagree on its size.
  WellLayout(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
             const ExecutionSpace& space);

  /// Whether these wells have the same perforations, equations, segments and ids.
  bool fits(const std::vector<Well>& wells) const;

  struct Contact {
    int cell;
    int well;
  };

  std::int64_t global_wells = 0;  ///< Over all ranks; a shared well counts on each.
  bool shared = false;            ///< Whether any well, on any rank, spans ranks.
  /// Each well's lowest rank, and its index there. That rank applies inv(D).
  std::vector<Owner> homes;
  /// The unknowns of all this rank's wells, in order. Those of a well that is at home elsewhere
  /// also have ghosts, which are the ones in use.
  Halo unknowns;
  std::vector<int> first_unknowns;  ///< In use, of each well.

  std::vector<int> cells;         ///< Those that are perforated, ascending.
  std::vector<Contact> contacts;  ///< By cell.
  WellLinks links;

 private:
  void find_homes(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
                  const ExecutionSpace& space);
  void find_links(const std::vector<Well>& wells, const ExecutionSpace& space);

  std::vector<Well> shapes_;     // without values
  std::vector<Indices> arrays_;  // behind `links`
};

}  // namespace breccia
