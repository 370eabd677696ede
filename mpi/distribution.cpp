#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/core/well_parts.hpp>
#include <breccia/formats/renumbering.hpp>
#include <breccia/mpi/distribution.hpp>
#include <numeric>

namespace breccia {

Distribution::Distribution(std::shared_ptr<const Communicator> communicator, const std::vector<int>& ranks)
    : communicator_(std::move(communicator)), starts_(communicator_->size() + 1) {
  communicator_->on_first_rank([&] {
    for (const int rank : ranks) {
      if (rank < 0 || rank >= communicator_->size()) fail("a row is for rank ", rank, " of ", communicator_->size());
      ++starts_[rank + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::int64_t> next = starts_;
    rows_.resize(ranks.size());
    for (int i = 0; i < int(ranks.size()); ++i) rows_[next[ranks[i]]++] = i;
  });
  starts_ = communicator_->broadcast(starts_);
  own_rows_ = communicator_->scatter(std::vector<std::int64_t>(rows_.begin(), rows_.end()), starts_);
}

SavedSystem Distribution::share(SavedSystem whole) const {
  const Communicator& ranks = *communicator_;
  ranks.on_first_rank([&] {
    if (whole.matrix.block_rows() != starts_.back())
      fail("the matrix has ", whole.matrix.block_rows(), " block rows, but the partition ", starts_.back());
    renumber(whole, rows_);
  });
  if (ranks.size() == 1) return whole;

  const auto common = [&](auto value) { return ranks.broadcast(std::vector<std::int64_t>{std::int64_t(value)})[0]; };
  const int b = int(common(whole.matrix.block_size));
  SavedSystem part{share(whole.matrix, b), share(whole.rhs, b), share(whole.guess, b), share(std::move(whole.wells)),
                   share(whole.weights, b)};
  if (common(whole.factorised.has_value()) != 0)
    part.factorised = share(std::move(whole.factorised).value_or(HostMatrix()), b);
  part.transposed = common(whole.transposed) != 0;
  part.in_float = common(whole.in_float) != 0;
  auto option = whole.options.begin();
  for (std::int64_t left = common(whole.options.size()); left > 0; --left) {
    const auto [key, value] = ranks.rank() == 0 ? *option++ : std::pair<const std::string, std::string>();
    const std::string shared_key = ranks.broadcast(key);
    part.options[shared_key] = ranks.broadcast(value);
  }
  return part;
}

std::vector<double> Distribution::share(const std::vector<double>& whole, int block_size) const {
  if (!communicator_->any(communicator_->rank() == 0 && !whole.empty())) return {};
  return communicator_->scatter(whole, starts_, block_size);
}

HostMatrix Distribution::share(const HostMatrix& whole, int block_size) const {
  const Communicator& ranks = *communicator_;
  std::vector<std::int64_t> entry_starts;
  for (int r = 0; r <= ranks.size() && ranks.rank() == 0; ++r) entry_starts.push_back(whole.row_offsets[starts_[r]]);
  HostMatrix part{block_size, ranks.scatter(whole.row_offsets, starts_), ranks.scatter(whole.columns, entry_starts),
                  ranks.scatter(whole.values, entry_starts, block_size * block_size)};
  const int first = part.row_offsets.empty() ? 0 : part.row_offsets.front();
  for (int& offset : part.row_offsets) offset -= first;
  part.row_offsets.push_back(int(part.columns.size()));
  return part;
}

std::vector<Well> Distribution::share(std::vector<Well> wells) const {
  std::vector<std::vector<double>> packed(communicator_->size());
  for (std::size_t w = 0; w < wells.size() && communicator_->rank() == 0; ++w) {
    Well& well = wells[w];
    well.id = std::int64_t(w);
    for (int rank = 0; rank < communicator_->size(); ++rank) {
      const Well part = part_of(well, int(starts_[rank]), int(starts_[rank + 1]));
      if (part.cells.empty() && !(rank == 0 && well.cells.empty())) continue;
      const std::vector<double> numbers = pack_wells({part});
      packed[rank].insert(packed[rank].end(), numbers.begin(), numbers.end());
    }
  }
  return unpack_wells(communicator_->all_to_all(std::move(packed))[0]);
}

template <class Scalar>
BlockMatrix<Scalar> Distribution::matrix(const HostMatrix& share, const ExecutionSpace& space) const {
  if (communicator_->size() == 1) return {share.block_size, share.row_offsets, share.columns, space};
  std::vector<int> columns;
  Halo halo = localise(communicator_, share.block_rows(), {share.columns.begin(), share.columns.end()}, columns, space);
  halo.name_rows(own_rows_);
  return {share.block_size, share.row_offsets, columns, std::move(halo), space};
}

std::vector<double> Distribution::gather(std::vector<double> share, int block_size) const {
  const std::vector<double> sorted = communicator_->gather(std::move(share));
  std::vector<double> whole(sorted.size());
  for (std::size_t k = 0; k < sorted.size(); ++k)
    whole[std::size_t(rows_[k / block_size]) * block_size + k % block_size] = sorted[k];
  return whole;
}

#define BRECCIA_INSTANTIATE(Scalar) \
  template BlockMatrix<Scalar> Distribution::matrix(const HostMatrix&, const ExecutionSpace&) const;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
