#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/redistribution.hpp>
#include <numeric>

namespace breccia {

namespace {

/// Block k of `target` = block `sources[k]` of the own blocks and then the received, transposed or not.
template <class T, int B>
struct BlockCopy {
  static constexpr int area = B * B;
  static constexpr int run = on_gpu ? 1 : area;  // the values that an index stands for
  const int* sources;
  bool transposed;
  const T* own;
  int own_count;
  const T* received;
  T* target;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t k = index / (area / run), source = sources[k];
    const T* const block = source < own_count ? own + source * area : received + (source - own_count) * area;
    const int first = int(index % (area / run));
    BRECCIA_UNROLL
    for (int e = first; e < first + run; ++e) target[k * area + e] = block[transposed ? e % B * B + e / B : e];
  }
};

template <class T>
void copy_blocks(const ExecutionSpace& space, const Indices& sources, int size, bool transposed, const T* own,
                 int own_count, const T* received, T* target) {
  // AMG's levels have size 1, whatever sizes the build has.
  with_constant<1, BRECCIA_BLOCK_SIZES>(size, [&](auto b) {
    using Copy = BlockCopy<T, decltype(b)::value>;
    for_each("breccia::copy_blocks", space, std::int64_t(sources.size()) * (Copy::area / Copy::run),
             Copy{sources.data(), transposed, own, own_count, received, target}, Copy::run);
  });
}

/// A halo in which a leader's ghosts are the `count` items of each rank that it takes over.
Halo takeover(const std::shared_ptr<const Communicator>& communicator, int count, int stride,
              const ExecutionSpace& space) {
  const std::vector<std::int64_t> starts = communicator->starts(count);
  const int rank = communicator->rank();
  std::vector<Owner> ghosts;
  for (int r = rank + 1; rank % stride == 0 && r < std::min(rank + stride, communicator->size()); ++r)
    for (int i = 0; i < starts[r + 1] - starts[r]; ++i) ghosts.push_back({r, i});
  return Halo(communicator, count, std::move(ghosts), space);
}

}  // namespace

Transposition::Transposition(const ExecutionSpace& space, const Pattern& pattern, const Halo& halo)
    : pattern_(breccia::transpose(space, pattern)), halo_(halo) {
  if (!halo.distributed()) return;
  // The rows of the ghosts go to their owners, which append them to their own.
  struct Entry {
    int row;
    int index;  // among those that leave its rank
    std::int64_t column;
  };
  const auto& communicator = halo.communicator();
  const int rows = halo.owned();
  const std::vector<int> offsets = to_host(space, pattern_.offsets), columns = to_host(space, pattern_.columns),
                         sources = to_host(space, pattern_.sources);
  std::vector<std::vector<Entry>> lists(communicator->size());
  for (int i = rows; i < halo.extent(); ++i)
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      const Owner owner = halo.ghosts()[i - rows];
      lists[owner.rank].push_back({owner.row, k - offsets[rows], halo.global(columns[k])});
    }
  lists = communicator->all_to_all(std::move(lists));

  std::vector<int> new_offsets(rows + 1);
  for (int i = 0; i < rows; ++i) new_offsets[i + 1] = offsets[i + 1] - offsets[i];
  for (const auto& list : lists)
    for (const Entry& entry : list) ++new_offsets[entry.row + 1];
  std::partial_sum(new_offsets.begin(), new_offsets.end(), new_offsets.begin());
  std::vector<int> next = new_offsets, new_sources(new_offsets.back()), new_columns;
  std::vector<std::int64_t> global(new_offsets.back());
  const auto place = [&](int row, std::int64_t column, int source) {
    global[next[row]] = column;
    new_sources[next[row]++] = source;
  };
  for (int i = 0; i < rows; ++i)
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) place(i, halo.global(columns[k]), sources[k]);
  std::vector<Owner> arriving;
  for (int rank = 0; rank < communicator->size(); ++rank)
    for (const Entry& entry : lists[rank]) {
      place(entry.row, entry.column, pattern.entries() + int(arriving.size()));
      arriving.push_back({rank, entry.index});
    }

  leaving_ = to_device(space, "leaving_entries", std::vector<int>(sources.begin() + offsets[rows], sources.end()));
  crossing_ = Halo(communicator, int(leaving_.size()), std::move(arriving), space);
  halo_ = localise(communicator, rows, global, new_columns, space);
  pattern_ = {{rows, halo_.extent(), to_device(space, "transpose_offsets", new_offsets),
               to_device(space, "transpose_columns", new_columns)},
              to_device(space, "transpose_sources", new_sources)};
}

template <class T>
void Transposition::transpose(const ExecutionSpace& space, const T* values, int block_size, T* transposed) const {
  const std::size_t area = std::size_t(block_size) * block_size;
  const int own = pattern_.entries() + crossing_.owned() - int(crossing_.ghosts().size());
  grow(space, buffer_, crossing_.extent() * area * sizeof(T));
  T* const crossing = reinterpret_cast<T*>(buffer_.data());
  copy_blocks<T>(space, leaving_, block_size, false, values, own, nullptr, crossing);
  crossing_.update_ghosts(space, crossing, int(area));
  copy_blocks(space, pattern_.sources, block_size, true, values, own, crossing + crossing_.owned() * area, transposed);
}

template void Transposition::transpose(const ExecutionSpace&, const float*, int, float*) const;
template void Transposition::transpose(const ExecutionSpace&, const double*, int, double*) const;

Gathering::Gathering(const ExecutionSpace& space, const Pattern& spread, const Halo& spread_halo, int stride)
    : leads(spread_halo.communicator()->rank() % stride == 0),
      rows(takeover(spread_halo.communicator(), spread.rows, stride, space)),
      entries(takeover(spread_halo.communicator(), spread.entries(), stride, space)) {
  const auto& communicator = spread_halo.communicator();
  const int leader = communicator->rank() / stride * stride;
  std::vector<int> offsets = to_host(space, spread.offsets), columns = to_host(space, spread.columns);
  std::vector<std::int64_t> global(columns.size());
  std::transform(columns.begin(), columns.end(), global.begin(), [&](int j) { return spread_halo.global(j); });
  global = communicator->gather(std::move(global), leader);
  offsets = gather_offsets(*communicator, offsets, leader);

  const int count = int(offsets.size()) - 1;
  halo = localise(stride < communicator->size() ? communicator : serial_communicator(), count, global, columns, space);
  pattern = {count, halo.extent(), to_device(space, "gathered_offsets", offsets),
             to_device(space, "gathered_columns", columns)};
}

std::vector<int> gather_offsets(const Communicator& communicator, std::vector<int> offsets, int target) {
  std::adjacent_difference(offsets.begin(), offsets.end(), offsets.begin());
  offsets.erase(offsets.begin());
  offsets = communicator.gather(std::move(offsets), target);
  offsets.insert(offsets.begin(), 0);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

}  // namespace breccia
