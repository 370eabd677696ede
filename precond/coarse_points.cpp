#include <algorithm>
#include <breccia/core/parallel.hpp>
#include <breccia/precond/coarse_points.hpp>
#include <unordered_set>

namespace breccia {

namespace {

/// One number for a row of a rank, the same on all ranks.
KOKKOS_INLINE_FUNCTION std::int64_t name_of(Owner owner) { return std::int64_t(owner.rank) << 32 | owner.row; }

Owner owner_of(std::int64_t name) { return {int(name >> 32), int(name & 0x7fffffff)}; }

}  // namespace

void CoarsePoints::share(const ExecutionSpace& space, const Halo& rows, int* points, int width) {
  if (!rows.distributed()) return;
  const std::size_t own_entries = std::size_t(rows.owned()) * width;
  const auto names = allocate<std::int64_t>("amg_point_names", std::size_t(rows.extent()) * width);
  const Vector<Owner> ghosts = to_device(space, "amg_point_owners", ghosts_);
  const int rank = communicator_->rank();
  const int owned = owned_;
  for_each(
      "breccia::amg_name_points", space, std::int64_t(own_entries), KOKKOS_LAMBDA(std::int64_t e) {
        names(e) =
            points[e] < 0 ? points[e] : name_of(points[e] < owned ? Owner{rank, points[e]} : ghosts(points[e] - owned));
      });
  rows.update_ghosts(space, names.data(), width);

  std::vector<int> numbers;
  const Vector<std::int64_t> received = Kokkos::subview(names, std::make_pair(own_entries, names.size()));
  for (const std::int64_t name : to_host(space, received)) {
    if (name < 0 || owner_of(name).rank == rank) {
      numbers.push_back(name < 0 ? int(name) : owner_of(name).row);
      continue;
    }
    const auto [known, fresh] = numbers_.try_emplace(name, extent());
    if (fresh) ghosts_.push_back(owner_of(name));
    numbers.push_back(known->second);
  }
  Span<const int>(numbers).copy_to(space, wrap<MemorySpace>(points + own_entries, numbers.size()));
  space.fence();
}

Halo CoarsePoints::with_dependants(const ExecutionSpace& space, const Halo& rows, const int* points, int width) const {
  if (!rows.distributed()) return rows;
  std::vector<int> named(std::size_t(rows.owned()) * width);
  Span<int>(named).copy_from(space, wrap<MemorySpace>(points, named.size()));
  space.fence();
  std::vector<std::vector<int>> dependants(communicator_->size());
  for (std::size_t e = 0; e < named.size(); ++e)
    if (named[e] >= owned_) dependants[ghosts_[named[e] - owned_].rank].push_back(int(e / width));
  dependants = communicator_->all_to_all(std::move(dependants));

  std::vector<Owner> ghosts = rows.ghosts();
  std::unordered_set<std::int64_t> known;
  for (const Owner ghost : ghosts) known.insert(name_of(ghost));
  for (int rank = 0; rank < communicator_->size(); ++rank)
    for (const int row : dependants[rank])
      if (known.insert(name_of({rank, row})).second) ghosts.push_back({rank, row});
  return Halo(communicator_, rows.owned(), std::move(ghosts), space);
}

}  // namespace breccia
