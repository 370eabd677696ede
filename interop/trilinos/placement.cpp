#include <breccia/core/parallel.hpp>
#include <breccia/interop/trilinos/placement.hpp>
#include <utility>

namespace breccia::trilinos {

namespace {

/// Calls `move(Tpetra's index, the solver's index)` for each of `size` values.
template <class Move>
void for_each_value(const Indices& places, int width, std::int64_t size, const Move& move) {
  const int* const place = places.data();
  const auto in_place = KOKKOS_LAMBDA(std::int64_t k) { move(k, k); };
  const auto singly = KOKKOS_LAMBDA(std::int64_t k) { move(k, place[k]); };
  const auto in_items = KOKKOS_LAMBDA(std::int64_t k) { move(k, std::int64_t(place[k / width]) * width + k % width); };
  if (places.size() == 0) return for_each("breccia::placement", ExecutionSpace(), size, in_place);
  if (width == 1) return for_each("breccia::placement", ExecutionSpace(), size, singly);
  for_each("breccia::placement", ExecutionSpace(), size, in_items);
}

}  // namespace

Placement::Placement(const std::shared_ptr<const Communicator>& communicator, const std::vector<Owner>& places,
                     int owned, int width)
    : width_(width), size_(std::int64_t(places.size()) * width), trivial_(places.size() == std::size_t(owned)) {
  const int rank = communicator->rank();
  std::vector<int> local(places.size());
  std::vector<Owner> ghosts;
  for (std::size_t k = 0; k < places.size(); ++k) {
    local[k] = places[k].rank == rank ? places[k].row : owned + int(ghosts.size());
    if (places[k].rank != rank) ghosts.push_back(places[k]);
    trivial_ = trivial_ && local[k] == int(k);
  }
  if (communicator->sum(std::int64_t(ghosts.size())) > 0) {
    trivial_ = false;
    halo_.emplace(communicator, owned, std::move(ghosts), ExecutionSpace());
    with_ghosts_ = allocate<double>("with_ghosts", std::size_t(halo_->extent()) * width);
  }
  if (!trivial_) places_ = to_device(ExecutionSpace(), "places", local);
}

void Placement::scatter(const double* theirs, const Vector<double>& ours) const {
  const ExecutionSpace space;
  if (trivial_) return Span<const double>(wrap<MemorySpace>(theirs, size_)).copy_to(space, ours);
  double* const to = halo_ ? with_ghosts_.data() : ours.data();
  if (halo_) fill(space, with_ghosts_, 0);
  for_each_value(
      places_, width_, size_, KOKKOS_LAMBDA(std::int64_t k, std::int64_t place) { to[place] = theirs[k]; });
  if (!halo_) return;
  halo_->add_to_owners(space, to, width_);
  Span<double>(ours).copy_from(space, with_ghosts_);
}

void Placement::gather(double alpha, const Vector<const double>& ours, double beta, double* theirs) const {
  const double* const from = halo_ ? with_ghosts_.data() : ours.data();
  if (halo_) {
    Span<const double>(ours).copy_to(ExecutionSpace(), with_ghosts_);
    halo_->update_ghosts(ExecutionSpace(), with_ghosts_.data(), width_);
  }
  for_each_value(
      places_, width_, size_, KOKKOS_LAMBDA(std::int64_t k, std::int64_t place) {
        theirs[k] = alpha * from[place] + (beta == 0 ? 0 : beta * theirs[k]);
      });
}

}  // namespace breccia::trilinos
