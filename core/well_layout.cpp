#include <algorithm>
#include <breccia/core/well_layout.hpp>
#include <map>
#include <numeric>

namespace breccia {

namespace {

/// What a rank says of its part of a well.
struct Claim {
  std::int64_t id;
  Owner well;
  int first_unknown;
  int segments;
  int equations;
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
        if (claim.segments != first.segments || claim.equations != first.equations)
          fail("the well with id ", claim.id, " has ", first.segments, " segments of ", first.equations,
               " equations on rank ", first.well.rank, ", and ", claim.segments, " of ", claim.equations, " on rank ",
               claim.well.rank);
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
    : global_wells(communicator->sum(std::int64_t(wells.size()))) {
  for (const Well& well : wells) {
    Well& shape = shapes_.emplace_back(Well{well.equations, well.cells});
    shape.segment_offsets = well.segment_offsets;
    shape.id = well.id;
  }
  find_homes(wells, communicator, space);
  find_links(wells, space);
}

bool WellLayout::fits(const std::vector<Well>& wells) const {
  return std::equal(wells.begin(), wells.end(), shapes_.begin(), shapes_.end(), [](const Well& v, const Well& w) {
    return v.equations == w.equations && v.id == w.id && v.cells == w.cells && v.segment_offsets == w.segment_offsets;
  });
}

void WellLayout::find_homes(const std::vector<Well>& wells, const std::shared_ptr<const Communicator>& communicator,
                            const ExecutionSpace& space) {
  std::vector<Claim> claims;
  int total = 0;
  for (const Well& well : wells) {
    homes.push_back({communicator->rank(), int(homes.size())});
    first_unknowns.push_back(total);
    if (well.id >= 0) claims.push_back({well.id, homes.back(), total, well.segments(), well.equations});
    total += well.unknowns();
  }
  std::vector<Owner> ghosts;
  const std::map<std::int64_t, Claim> settled = settle(claims, *communicator);
  for (const Claim& own : claims) {
    const Claim& home = settled.at(own.id);
    if (home.well.rank == communicator->rank()) continue;
    homes[own.well.row] = home.well;
    first_unknowns[own.well.row] = total + int(ghosts.size());
    for (int u = 0; u < home.segments * home.equations; ++u) ghosts.push_back({home.well.rank, home.first_unknown + u});
  }
  shared = communicator->any(!ghosts.empty());
  unknowns = Halo(communicator, total, std::move(ghosts), space);
}

void WellLayout::find_links(const std::vector<Well>& wells, const ExecutionSpace& space) {
  std::vector<int> link_wells, link_cells, link_unknowns, well_rows{0}, row_targets, row_offsets{0}, by_row;
  for (int w = 0; w < int(wells.size()); ++w) {
    const Well& well = wells[w];
    const int n = well.equations, first_link = int(link_cells.size());
    well.for_each_perforation([&](int p, int segment) {
      link_wells.insert(link_wells.end(), n, w);
      link_cells.insert(link_cells.end(), n, well.cells[p]);
      for (int e = 0; e < n; ++e) link_unknowns.push_back(first_unknowns[w] + segment + e);
    });
    for (int u = 0; u < well.unknowns(); ++u) {
      for (int p = well.segment_start(u / n); p < well.segment_start(u / n + 1); ++p)
        by_row.push_back(first_link + p * n + u % n);
      row_targets.push_back(first_unknowns[w] + u);
      row_offsets.push_back(int(by_row.size()));
    }
    well_rows.push_back(int(row_targets.size()));
  }

  std::vector<int> by_contact(link_cells.size()), cell_contacts, contact_offsets;
  std::iota(by_contact.begin(), by_contact.end(), 0);
  std::stable_sort(by_contact.begin(), by_contact.end(), [&](int k, int l) { return link_cells[k] < link_cells[l]; });
  for (int k = 0; k < int(by_contact.size()); ++k) {
    const Contact contact{link_cells[by_contact[k]], link_wells[by_contact[k]]};
    if (cells.empty() || cells.back() != contact.cell) {
      cells.push_back(contact.cell);
      cell_contacts.push_back(int(contacts.size()));
    } else if (contacts.back().well == contact.well) {
      continue;
    }
    contacts.push_back(contact);
    contact_offsets.push_back(k);
  }
  cell_contacts.push_back(int(contacts.size()));
  contact_offsets.push_back(int(by_contact.size()));

  const auto keep = [&](const std::vector<int>& array) {
    return arrays_.emplace_back(to_device(space, "well_links", array)).data();
  };
  links = {keep(link_cells), keep(link_unknowns), keep(cells),       keep(cell_contacts), keep(contact_offsets),
           keep(by_contact), keep(well_rows),     keep(row_targets), keep(row_offsets),   keep(by_row)};
}

}  // namespace breccia
