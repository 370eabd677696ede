#include <algorithm>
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

Owner owner_of(const std::vector<std::int64_t>& starts, std::int64_t row) {
  const auto rank = std::upper_bound(starts.begin(), starts.end(), row) - starts.begin() - 1;
  return {int(rank), int(row - starts[rank])};
}

}  // namespace

/// Where messages are packed: on the device if the communicator can read that, and else in host
/// memory that kernels can reach.
class Halo::Buffer {
 public:
  char* reserve(const Communicator& communicator, std::size_t bytes) {
    return on_gpu && !communicator.reads_device_memory() ? reserve(pinned_, bytes) : reserve(device_, bytes);
  }

 private:
  template <class View>
  static char* reserve(View& view, std::size_t bytes) {
    if (view.size() < bytes) view = allocate<char, typename View::memory_space>("halo", bytes);
    return view.data();
  }

  Vector<char> device_;
  Kokkos::View<char*, PinnedSpace> pinned_;
};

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

Halo::Halo(int owned) : communicator_(serial_communicator()), owned_(owned), starts_{0, owned} {}

Halo::Halo(std::shared_ptr<const Communicator> communicator, int owned, std::vector<Owner> ghosts,
           const ExecutionSpace& space)
    : communicator_(std::move(communicator)),
      owned_(owned),
      ghosts_(std::move(ghosts)),
      starts_(communicator_->starts(owned)),
      buffer_(std::make_shared<Buffer>()) {
  const int ranks = communicator_->size();
  std::vector<std::vector<int>> wanted(ranks), places(ranks);
  communicator_->together([&] {
    for (std::size_t g = 0; g < ghosts_.size(); ++g) {
      const auto [rank, row] = ghosts_[g];
      if (rank < 0 || rank >= ranks || rank == communicator_->rank())
        fail("ghost ", g, " names rank ", rank, ", which is not another of the ", ranks, " ranks");
      if (row < 0 || row >= starts_[rank + 1] - starts_[rank])
        fail("ghost ", g, " names row ", row, " of rank ", rank, ", which has ", starts_[rank + 1] - starts_[rank]);
      wanted[rank].push_back(row);
      places[rank].push_back(owned + int(g));
    }
  });
  if (!distributed()) return;
  ghost_rows_ = Side(space, places);
  shared_rows_ = Side(space, communicator_->all_to_all(std::move(wanted)));
}

void Halo::name_rows(std::vector<std::int64_t> ids) {
  names_ = std::make_shared<const std::vector<std::int64_t>>(std::move(ids));
}

std::int64_t Halo::name_of_global(std::int64_t row) const {
  const std::int64_t local = row - first_global_row();
  return communicator_->broadcast(std::vector<std::int64_t>{local >= 0 && local < owned_ ? name(int(local)) : 0},
                                  owner_of(starts_, row).rank)[0];
}

/// Sends the rows of x that `from` lists, and returns those received, in the order of `to`.
template <class T>
const T* Halo::transfer(const ExecutionSpace& space, const Side& from, const Side& to, const T* x, int width,
                        const std::function<void()>& meanwhile) const {
  const std::size_t row_bytes = width * sizeof(T);
  const std::size_t bytes = (from.rows.size() + to.rows.size()) * row_bytes;
  char* const sent = buffer_->reserve(*communicator_, bytes);
  char* const received = sent + from.rows.size() * row_bytes;
  move_rows<Move::pack>(space, from.rows.data(), 0, from.offsets.back(), width, reinterpret_cast<T*>(sent), x);
  if (bytes > 0) space.fence();
  communicator_->exchange(from.messages(sent, row_bytes), to.messages(received, row_bytes), meanwhile);
  return reinterpret_cast<const T*>(received);
}

template <class T>
void Halo::update_ghosts(const ExecutionSpace& space, T* x, int width, const std::function<void()>& meanwhile) const {
  if (!distributed()) {
    if (meanwhile) meanwhile();
    return;
  }
  const T* const received = transfer(space, shared_rows_, ghost_rows_, x, width, meanwhile);
  move_rows<Move::unpack>(space, ghost_rows_.rows.data(), 0, ghost_rows_.offsets.back(), width, received, x);
}

template <class T>
void Halo::add_to_owners(const ExecutionSpace& space, T* x, int width) const {
  if (!distributed()) return;
  const T* const received = transfer(space, ghost_rows_, shared_rows_, x, width, {});
  const Side& side = shared_rows_;
  for (std::size_t n = 0; n < side.ranks.size(); ++n)  // one at a time: several may share a row
    move_rows<Move::add>(space, side.rows.data(), side.offsets[n], side.offsets[n + 1], width, received, x);
}

Halo localise(const std::shared_ptr<const Communicator>& communicator, int owned,
              const std::vector<std::int64_t>& global, std::vector<int>& local, const ExecutionSpace& space) {
  const std::vector<std::int64_t> starts = communicator->starts(owned);
  const std::int64_t first = starts[communicator->rank()];
  const auto is_ghost = [&](std::int64_t row) { return row < first || row >= first + owned; };
  std::vector<std::int64_t> others;
  std::copy_if(global.begin(), global.end(), std::back_inserter(others), is_ghost);
  std::sort(others.begin(), others.end());
  others.erase(std::unique(others.begin(), others.end()), others.end());

  std::vector<Owner> ghosts;
  communicator->together([&] {
    for (const std::int64_t row : others) {
      if (row < 0 || row >= starts.back()) fail("column ", row, " is outside 0 to ", starts.back() - 1);
      ghosts.push_back(owner_of(starts, row));
    }
  });
  local.resize(global.size());
  std::transform(global.begin(), global.end(), local.begin(), [&](std::int64_t row) {
    return int(is_ghost(row) ? owned + (std::lower_bound(others.begin(), others.end(), row) - others.begin())
                             : row - first);
  });
  return Halo(communicator, owned, std::move(ghosts), space);
}

#define BRECCIA_INSTANTIATE(T)                                                                           \
  template void Halo::update_ghosts(const ExecutionSpace&, T*, int, const std::function<void()>&) const; \
  template void Halo::add_to_owners(const ExecutionSpace&, T*, int) const;
BRECCIA_INSTANTIATE(int)
BRECCIA_INSTANTIATE(std::int64_t)
BRECCIA_INSTANTIATE(float)
BRECCIA_INSTANTIATE(double)

}  // namespace breccia
