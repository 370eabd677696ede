#include <breccia/core/halo.hpp>
#include <breccia/core/parallel.hpp>
#include <utility>

namespace breccia {

Halo::Halo(int owned) : communicator_(serial_communicator()), owned_(owned), global_rows_(owned) {}

Halo::Halo(std::shared_ptr<const Communicator> communicator, int owned, const std::vector<Owner>& ghosts,
           const ExecutionSpace& space)
    : communicator_(std::move(communicator)),
      owned_(owned),
      ghosts_(int(ghosts.size())),
      first_global_row_(communicator_->sum_before(owned)),
      global_rows_(communicator_->sum(owned)),
      local_(communicator_->size() == 1 && ghosts.empty()) {
  if (local_) return;
  const int ranks = communicator_->size();
  std::vector<std::vector<int>> wanted(ranks);
  for (int g = 0; g < ghosts_; ++g) {
    const int rank = ghosts[g].rank;
    if (rank < (g > 0 ? ghosts[g - 1].rank : 0) || rank >= ranks)
      fail("ghost ", g, " names rank ", rank, ": ranks must ascend, from 0 to ", ranks - 1);
    if (wanted[rank].empty()) owners_.push_back({rank, g, 0});
    ++owners_.back().count;
    wanted[rank].push_back(ghosts[g].row);
  }

  std::vector<int> shared_rows;
  const std::vector<std::vector<int>> asked = communicator_->all_to_all(std::move(wanted));
  for (int rank = 0; rank < ranks; ++rank) {
    if (!asked[rank].empty()) readers_.push_back({rank, int(shared_rows.size()), int(asked[rank].size())});
    for (const int row : asked[rank]) {
      if (row < 0 || row >= owned) fail("rank ", rank, " has a ghost of row ", row, ", of ", owned, " rows");
      shared_rows.push_back(row);
    }
  }
  shared_rows_ = to_device(space, "shared_rows", shared_rows);
  buffer_ = std::make_shared<Vector<char>>();
}

std::vector<int> Halo::ghost_ranks() const {
  std::vector<int> ranks;
  for (const Neighbour& owner : owners_) ranks.insert(ranks.end(), owner.count, owner.rank);
  return ranks;
}

std::vector<Communicator::Message> Halo::messages(const std::vector<Neighbour>& neighbours, void* data,
                                                  std::size_t row_bytes) {
  std::vector<Communicator::Message> list;
  list.reserve(neighbours.size());
  for (const Neighbour& n : neighbours)
    list.push_back({n.rank, static_cast<char*>(data) + n.first * row_bytes, n.count * row_bytes});
  return list;
}

void* Halo::buffer(std::size_t row_bytes) const {
  const std::size_t bytes = shared_rows_.size() * row_bytes;
  if (buffer_->size() < bytes) *buffer_ = allocate<char>("halo_buffer", bytes);
  return buffer_->data();
}

template <class T>
void Halo::update_ghosts(const ExecutionSpace& space, const Vector<T>& x, int width) const {
  if (local_) return;
  const std::size_t row_bytes = width * sizeof(T);
  T* const packed = static_cast<T*>(buffer(row_bytes));
  const Indices rows = shared_rows_;
  for_each(
      "breccia::halo_pack", space, std::int64_t(rows.size()) * width,
      KOKKOS_LAMBDA(std::int64_t k) { packed[k] = x(std::int64_t(rows(k / width)) * width + k % width); });
  communicator_->exchange(space, messages(readers_, packed, row_bytes),
                          messages(owners_, x.data() + std::size_t(owned_) * width, row_bytes));
}

template <class T>
void Halo::add_to_owners(const ExecutionSpace& space, const Vector<T>& x, int width) const {
  if (local_) return;
  const std::size_t row_bytes = width * sizeof(T);
  T* const packed = static_cast<T*>(buffer(row_bytes));
  const Indices rows = shared_rows_;
  communicator_->exchange(space, messages(owners_, x.data() + std::size_t(owned_) * width, row_bytes),
                          messages(readers_, packed, row_bytes));
  for (const Neighbour& reader : readers_) {  // one at a time: several may share a row
    const std::int64_t first = std::int64_t(reader.first) * width;
    for_each(
        "breccia::halo_add", space, std::int64_t(reader.count) * width, KOKKOS_LAMBDA(std::int64_t i) {
          const std::int64_t k = first + i;
          x(std::int64_t(rows(k / width)) * width + k % width) += packed[k];
        });
  }
}

template void Halo::update_ghosts(const ExecutionSpace&, const Vector<int>&, int) const;
template void Halo::update_ghosts(const ExecutionSpace&, const Vector<float>&, int) const;
template void Halo::update_ghosts(const ExecutionSpace&, const Vector<double>&, int) const;
template void Halo::add_to_owners(const ExecutionSpace&, const Vector<double>&, int) const;

}  // namespace breccia
