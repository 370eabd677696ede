#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/mpi/distributed_matrix.hpp>
#include <unordered_map>

namespace breccia {

namespace {

using Ids = std::vector<std::int64_t>;
using Numbers = std::unordered_map<std::int64_t, std::int64_t>;

/// The rank that keeps the directory's entry for an id.
int keeper(std::int64_t id, const Communicator& communicator) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;  // spreads ids that share a stride
  return int((std::uint64_t(id) * golden >> 32) % communicator.size());
}

/// This rank's part of the directory from ids to global numbers.
Numbers make_directory(const Communicator& communicator, const Ids& rows, std::int64_t first) {
  std::vector<std::vector<std::array<std::int64_t, 2>>> entries(communicator.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    entries[keeper(rows[i], communicator)].push_back({rows[i], first + std::int64_t(i)});
  entries = communicator.all_to_all(std::move(entries));
  Numbers directory(rows.size());
  communicator.together([&] {
    for (const auto& list : entries)
      for (const auto& [id, number] : list)
        if (!directory.emplace(id, number).second) fail("two block rows have the id ", id);
  });
  return directory;
}

/// The global numbers of the columns.
Ids look_up(const Communicator& communicator, const Ids& rows, Ids columns) {
  const std::int64_t first = communicator.starts(std::int64_t(rows.size()))[communicator.rank()];
  const Numbers directory = make_directory(communicator, rows, first);
  Numbers known(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) known[rows[i]] = first + std::int64_t(i);
  std::vector<Ids> questions(communicator.size());
  for (const std::int64_t id : columns)
    if (known.try_emplace(id).second) questions[keeper(id, communicator)].push_back(id);

  std::vector<Ids> answers = communicator.all_to_all(questions);
  communicator.together([&] {
    for (Ids& list : answers)
      for (std::int64_t& id : list) {
        const auto found = directory.find(id);
        if (found == directory.end()) fail("column ", id, " is not the id of a block row on any rank");
        id = found->second;
      }
  });
  answers = communicator.all_to_all(std::move(answers));
  for (int rank = 0; rank < communicator.size(); ++rank)
    for (std::size_t k = 0; k < answers[rank].size(); ++k) known[questions[rank][k]] = answers[rank][k];
  for (std::int64_t& id : columns) id = known[id];
  return columns;
}

int agreed_rows(const Communicator& communicator, int block_size, const OffsetList& row_offsets,
                const IdList& columns) {
  const int largest = int(communicator.max(block_size));
  int rows = 0;
  communicator.together([&] {
    if (block_size != largest) fail("the block size is ", block_size, " here and ", largest, " on another rank");
    rows = count_rows(row_offsets);
    columns.values();  // throws if there are too many
  });
  return rows;
}

}  // namespace

template <class Scalar>
BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>& communicator, int block_size,
                                       const OffsetList& row_offsets, const IdList& columns,
                                       const ExecutionSpace& space) {
  const int count = agreed_rows(*communicator, block_size, row_offsets, columns);
  std::vector<int> local;
  Halo halo = localise(communicator, count, columns.values(), local, space);
  return {block_size, row_offsets, local, std::move(halo), space};
}

template <class Scalar>
BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>& communicator, int block_size,
                                       const OffsetList& row_offsets, const IdList& columns, const IdList& rows,
                                       const ExecutionSpace& space) {
  const int count = agreed_rows(*communicator, block_size, row_offsets, columns);
  communicator->together([&] {
    if (rows.values().size() != std::size_t(count))
      fail("there are ", rows.values().size(), " ids for ", count, " block rows");
  });
  std::vector<int> local;
  Halo halo = localise(communicator, count, look_up(*communicator, rows.values(), columns.values()), local, space);
  halo.name_rows(rows.values());
  return {block_size, row_offsets, local, std::move(halo), space};
}

#define BRECCIA_INSTANTIATE(Scalar)                                                                                   \
  template BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>&, int, const OffsetList&, \
                                                  const IdList&, const ExecutionSpace&);                              \
  template BlockMatrix<Scalar> distributed_matrix(const std::shared_ptr<const Communicator>&, int, const OffsetList&, \
                                                  const IdList&, const IdList&, const ExecutionSpace&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
