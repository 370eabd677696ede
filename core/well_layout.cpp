#include <algorithm>
#include <breccia/core/well_layout.hpp>
#include <map>

namespace breccia {

namespace {

std::vector<std::int64_t> signature_of(const std::vector<Well>& wells) {
  std::vector<std::int64_t> signature;
  for (const Well& well : wells) {
    signature.insert(signature.end(), {well.id, well.unknowns(), std::int64_t(well.cells.size())});
    signature.insert(signature.end(), well.cells.begin(), well.cells.end());
  }
  return signature;
}

/// What a rank says of its part of a well.
struct Claim {
  std::int64_t id;
  Owner well;
  int first_unknown;
  int unknowns;
};

/// The lowest rank's claim to each of this rank's ids. Rank `id % ranks` hears all claims to an id.
std::map<std::int64_t, Claim> settle(const std::vector<Claim>& claims, const Communicator& communicator) {
  std::vector<std::vector<Claim>> lists(communicator.size());
  for (const Claim& claim : claims) lists[claim.id % communicator.size()].push_back(claim);
  lists = communicator.all_to_all(std::move(lists));
  communicator.together([&] {
    std::map<std::int64_t, std::pair<Claim, int>> firsts;  // with the last rank heard from
    for (auto& list : lists)
      for (Claim& claim : list) {
        auto& [first, last_rank] = firsts.try_emplace(claim.id, claim, -1).first->second;
        if (std::exchange(last_rank, claim.well.rank) == claim.well.rank)
          fail("two wells on rank ", claim.well.rank, " have the id ", claim.id);
        if (claim.unknowns != first.unknowns)
          fail("the well with id ", claim.id, " has ", first.unknowns, " unknowns on rank ", first.well.rank, " and ",
               claim.unknowns, " on rank ", claim.well.rank);
        claim = first;
      }
  });
  std::map<std::int64_t, Claim> settled;
  for (const auto& list : communicator.all_to_all(std::move(lists)))
    for (const Claim& claim : list) settled.emplace(claim.id, claim);
  return settled;
}

}  // namespace

WellLayout::WellLayout(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
                       const ExecutionSpace& space)
    : global_wells(communicator->sum(std::int64_t(wells.size()))), signature_(signature_of(wells)) {
  find_homes(wells, communicator, space);
  find_contacts(wells);
}

bool WellLayout::fits(const std::vector<Well>& wells) const { return signature_of(wells) == signature_; }

void WellLayout::find_homes(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
                            const ExecutionSpace& space) {
  std::vector<Claim> claims;
  int total = 0;
  for (const Well& well : wells) {
    homes.push_back({communicator->rank(), int(homes.size())});
    first_unknowns.push_back(total);
    if (well.id >= 0) claims.push_back({well.id, homes.back(), total, well.unknowns()});
    total += well.unknowns();
  }
  std::vector<Owner> ghosts;
  const std::map<std::int64_t, Claim> settled = settle(claims, *communicator);
  for (const Claim& own : claims) {
    const Claim& home = settled.at(own.id);
    if (home.well.rank == communicator->rank()) continue;
    homes[own.well.row] = home.well;
    first_unknowns[own.well.row] = total + int(ghosts.size());
    for (int u = 0; u < home.unknowns; ++u) ghosts.push_back({home.well.rank, home.first_unknown + u});
  }
  shared = communicator->any(!ghosts.empty());
  unknowns = Halo(communicator, total, std::move(ghosts), space);
}

void WellLayout::find_contacts(const std::vector<Well>& wells) {
  for (int w = 0; w < int(wells.size()); ++w)
    for (int p = 0; p < int(wells[w].cells.size()); ++p) perforations.push_back({w, p});
  const auto cell_of = [&](const Perforation& p) { return wells[p.well].cells[p.index]; };
  std::stable_sort(perforations.begin(), perforations.end(),
                   [&](const Perforation& p, const Perforation& q) { return cell_of(p) < cell_of(q); });
  for (int k = 0; k < int(perforations.size()); ++k) {
    const Contact contact{cell_of(perforations[k]), perforations[k].well};
    if (cells.empty() || cells.back() != contact.cell) {
      cells.push_back(contact.cell);
      cell_contacts.push_back(int(contacts.size()));
    } else if (contacts.back().well == contact.well) {
      continue;
    }
    contacts.push_back(contact);
    contact_perforations.push_back(k);
  }
  cell_contacts.push_back(int(contacts.size()));
  contact_perforations.push_back(int(perforations.size()));
}

}  // namespace breccia
