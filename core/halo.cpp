#include <breccia/core/halo.hpp>
#include <breccia/core/parallel.hpp>
#include <utility>

namespace breccia {

namespace {

enum class Move { pack, unpack, add };

/// Moves the rows [first, last) of a list between their places in x and a buffer.
template <Move How, class Packed, class T>
void move_rows(const ExecutionSpace& space, const int* rows, int first, int last, int width, Packed* packed, T* x) {
  const auto move = KOKKOS_LAMBDA(std::int64_t i) {
    const std::int64_t k = std::int64_t(first) * width + i;
    Packed& travelling = packed[k];
    T& home = x[std::int64_t(rows[k / width]) * width + k % width];
    if constexpr (How == Move::pack) {
      travelling = home;
    } else {
      home = How == Move::add ? home + travelling : travelling;
    }
  };
  for_each("breccia::halo", space, std::int64_t(last - first) * width, move);
}

}  // namespace

Halo::Side::Side(const ExecutionSpace& space, const std::vector<std::vector<int>>& rows_by_rank) {
  std::vector<int> all;
  for (std::size_t rank = 0; rank < rows_by_rank.size(); ++rank) {
    if (rows_by_rank[rank].empty()) continue;
    all.insert(all.end(), rows_by_rank[rank].begin(), rows_by_rank[rank].end());
    ranks.push_back(int(rank));
    offsets.push_back(int(all.size()));
  }
  rows = to_device(space, "halo_rows", all);
}

std::vector<Communicator::Message> Halo::Side::messages(char* buffer, std::size_t row_bytes) const {
  std::vector<Communicator::Message> list(ranks.size());
  for (std::size_t n = 0; n < list.size(); ++n)
    list[n] = {ranks[n], buffer + offsets[n] * row_bytes, (offsets[n + 1] - offsets[n]) * row_bytes};
  return list;
}

Halo::Halo(int owned) : communicator_(serial_communicator()), owned_(owned), global_rows_(owned) {}

Halo::Halo(std::shared_ptr<const Communicator> communicator, int owned, std::vector<Owner> ghosts,
           const ExecutionSpace& space)
    : communicator_(std::move(communicator)),
      owned_(owned),
      ghosts_(std::move(ghosts)),
      first_global_row_(communicator_->sum_before(owned)),
      global_rows_(communicator_->sum(owned)),
      buffer_(std::make_shared<Vector<char>>()) {
  const int ranks = communicator_->size();
  std::vector<std::vector<int>> wanted(ranks), places(ranks);
  std::string fault;
  for (std::size_t g = 0; g < ghosts_.size(); ++g) {
    const auto [rank, row] = ghosts_[g];
    if (rank < 0 || rank >= ranks || rank == communicator_->rank()) {
      fault = text("ghost ", g, " names rank ", rank, ", which is not another of the ", ranks, " ranks");
      continue;
    }
    wanted[rank].push_back(row);
    places[rank].push_back(owned + int(g));
  }
  const std::vector<std::vector<int>> asked = communicator_->all_to_all(std::move(wanted));
  for (int rank = 0; rank < ranks; ++rank)
    for (const int row : asked[rank])
      if (row < 0 || row >= owned) fault = text("rank ", rank, " has a ghost of row ", row, ", of ", owned, " rows");
  communicator_->fail_together(fault);

  if (!distributed()) return;
  ghost_rows_ = Side(space, places);
  shared_rows_ = Side(space, asked);
}

/// Sends the rows of x that `from` lists, and returns those received, in the order of `to`.
template <class T>
const T* Halo::transfer(const ExecutionSpace& space, const Side& from, const Side& to, const T* x, int width) const {
  const std::size_t row_bytes = width * sizeof(T);
  const std::size_t bytes = (from.rows.size() + to.rows.size()) * row_bytes;
  if (buffer_->size() < bytes) *buffer_ = allocate<char>("halo_buffer", bytes);
  char* const sent = buffer_->data();
  char* const received = sent + from.rows.size() * row_bytes;
  move_rows<Move::pack>(space, from.rows.data(), 0, from.offsets.back(), width, reinterpret_cast<T*>(sent), x);
  communicator_->exchange(space, from.messages(sent, row_bytes), to.messages(received, row_bytes));
  return reinterpret_cast<const T*>(received);
}

template <class T>
void Halo::update_ghosts(const ExecutionSpace& space, T* x, int width) const {
  if (!distributed()) return;
  const T* const received = transfer(space, shared_rows_, ghost_rows_, x, width);
  move_rows<Move::unpack>(space, ghost_rows_.rows.data(), 0, ghost_rows_.offsets.back(), width, received, x);
}

template <class T>
void Halo::add_to_owners(const ExecutionSpace& space, T* x, int width) const {
  if (!distributed()) return;
  const T* const received = transfer(space, ghost_rows_, shared_rows_, x, width);
  const Side& side = shared_rows_;
  for (std::size_t n = 0; n < side.ranks.size(); ++n)  // one at a time: several may share a row
    move_rows<Move::add>(space, side.rows.data(), side.offsets[n], side.offsets[n + 1], width, received, x);
}

template void Halo::update_ghosts(const ExecutionSpace&, int*, int) const;
template void Halo::update_ghosts(const ExecutionSpace&, std::int64_t*, int) const;
template void Halo::update_ghosts(const ExecutionSpace&, float*, int) const;
template void Halo::update_ghosts(const ExecutionSpace&, double*, int) const;
template void Halo::add_to_owners(const ExecutionSpace&, int*, int) const;
template void Halo::add_to_owners(const ExecutionSpace&, double*, int) const;

}  // namespace breccia
