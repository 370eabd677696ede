#include <Teuchos_DefaultMpiComm.hpp>
#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <algorithm>
#include <breccia/core/dispatch.hpp>
#include <breccia/interop/trilinos/block_copy.hpp>
#include <breccia/interop/trilinos/block_pattern.hpp>
#include <breccia/mpi/communicator.hpp>
#include <tuple>
#include <utility>

#ifndef HAVE_TPETRA_MPI
#error "breccia needs a Trilinos that was built with MPI"
#endif

namespace breccia::trilinos {

static_assert(std::is_same_v<Map::execution_space, ExecutionSpace>,
              "Tpetra's default node must run on Kokkos's default execution space");

namespace {

using Id = Map::global_ordinal_type;

const BlockCrsMatrix* as_blocks(const RowMatrix& matrix) { return dynamic_cast<const BlockCrsMatrix*>(&matrix); }

/// The unknowns behind one id of the graph.
int unknowns_per_id(const RowMatrix& matrix) {
  return as_blocks(matrix) != nullptr ? as_blocks(matrix)->getBlockSize() : 1;
}

const CrsGraph& complete_graph(const RowMatrix& matrix) {
  if (!BlockCopy::accepts(matrix))
    fail("the matrix is a ", Teuchos::typeName(matrix), ", but must be a Tpetra::BlockCrsMatrix or Tpetra::CrsMatrix");
  const auto& graph = dynamic_cast<const CrsGraph&>(*matrix.getGraph());
  if (!graph.isFillComplete()) fail("the matrix's graph is not fill complete");
  return graph;
}

/// Tells graphs apart without reading them. A BlockCrsMatrix has its own shallow copy of its graph.
auto identity_of(const CrsGraph& graph) {
  const auto local = graph.getLocalGraphDevice();
  return std::tuple(graph.getRowMap().get(), graph.getColMap().get(), graph.getDomainMap().get(),
                    graph.getRangeMap().get(), local.row_map.data(), local.entries.data(), local.entries.size());
}

int choose_block_size(const RowMatrix& matrix, std::optional<int> asked) {
  const int size = asked.value_or(unknowns_per_id(matrix));
  if (as_blocks(matrix) != nullptr) {
    if (size != unknowns_per_id(matrix))
      fail("block_size is ", size, ", but the BlockCrsMatrix has blocks of ", unknowns_per_id(matrix));
    if (!std::is_same_v<BlockCrsMatrix::little_block_type::array_layout, Kokkos::LayoutRight>)
      fail("this Tpetra stores its blocks by columns; pass a CrsMatrix and a block size instead");
  }
  with_block_size(size, [](auto /*size*/) {});
  return size;
}

/// Groups a graph's ids into blocks, counting from the lowest, and finds where each lives.
class Numbering {
 public:
  Numbering(const Communicator& communicator, const CrsGraph& graph, int ids_per_block)
      : communicator_(communicator), first_(graph.getRangeMap()->getMinAllGlobalIndex()), ids_(ids_per_block) {
    const Map &range = *graph.getRangeMap(), &domain = *graph.getDomainMap();
    const auto size = range.getGlobalNumElements();
    if (domain.getGlobalNumElements() != size)
      fail("the matrix is ", size, " x ", domain.getGlobalNumElements(), ", not square");
    if (!range.isOneToOne() || !domain.isOneToOne()) fail("the domain and range maps must be one-to-one");

    Teuchos::Array<Id> own;
    const auto ids = range.getMyGlobalIndices();
    for (std::size_t i = 0; i < ids.size(); ++i)
      if ((ids(i) - first_) % ids_ == 0) {
        own.push_back((ids(i) - first_) / ids_);
        names_.push_back(ids(i) / ids_);
      }
    blocks_ =
        Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), own(), 0, range.getComm()));
    if (blocks_->getGlobalNumElements() * ids_ != size)
      fail("the ", size, " rows do not form blocks of ", ids_, " consecutive global ids");
  }

  /// For each of this rank's block rows, its first id over the ids in a block.
  const std::vector<std::int64_t>& names() const { return names_; }

  /// The place of each of this rank's ids in `map`.
  std::vector<Owner> locate(const Map& map, const char* name) const {
    const auto ids = map.getMyGlobalIndices();
    const auto block_of = [&](Id id) { return id < first_ ? Id(-1) : (id - first_) / ids_; };
    Teuchos::Array<Id> remote;
    for (std::size_t i = 0; i < ids.size(); ++i)
      if (ids(i) >= first_ && !blocks_->isNodeGlobalElement(block_of(ids(i)))) remote.push_back(block_of(ids(i)));
    // Tpetra's directory answers only one of the requests for an id.
    std::sort(remote.begin(), remote.end());
    remote.erase(std::unique(remote.begin(), remote.end()), remote.end());
    Teuchos::Array<int> ranks(remote.size());
    Teuchos::Array<Map::local_ordinal_type> blocks(remote.size());
    blocks_->getRemoteIndexList(remote(), ranks(), blocks());

    std::vector<Owner> places(ids.size());
    communicator_.together([&] {
      for (int i = 0; i < int(ids.size()); ++i) {
        Owner block{-1, 0};
        if (ids(i) >= first_) {
          block = {communicator_.rank(), blocks_->getLocalElement(block_of(ids(i)))};
          if (block.row < 0) {
            const auto k = std::lower_bound(remote.begin(), remote.end(), block_of(ids(i))) - remote.begin();
            block = {ranks[k], blocks[k]};
          }
        }
        if (block.rank < 0)
          fail("global id ", ids(i), " of the ", name, " map is in no block of ", ids_, " ids of the range map");
        if (map.getLocalElement(ids(i)) != i) fail("global id ", ids(i), " is twice in the ", name, " map");
        places[i] = {block.rank, int(Id(block.row) * ids_ + (ids(i) - first_) % ids_)};
      }
    });
    return places;
  }

  PlacedGraph place(const CrsGraph& graph) const {
    PlacedGraph placed{ids_, locate(*graph.getRowMap(), "row"), locate(*graph.getColMap(), "column"), {}, {}};
    communicator_.together([&] {
      const auto local = graph.getLocalGraphHost();
      placed.offsets = IndexList(local.row_map).values();
      placed.offsets.resize(placed.rows.size() + 1);  // a rank without rows may have none
      placed.entries.assign(local.entries.data(), local.entries.data() + placed.offsets.back());
      refuse_repeats(graph, placed);
    });
    return placed;
  }

 private:
  // fillComplete merges them, but a graph may be made from arrays without it.
  static void refuse_repeats(const CrsGraph& graph, const PlacedGraph& placed) {
    std::vector<int> last_row(placed.columns.size(), -1);
    for (int i = 0; i < int(placed.rows.size()); ++i)
      for (int k = placed.offsets[i]; k < placed.offsets[i + 1]; ++k)
        if (std::exchange(last_row[placed.entries[k]], i) == i)
          fail("global row ", graph.getRowMap()->getGlobalElement(i), " has column ",
               graph.getColMap()->getGlobalElement(placed.entries[k]), " twice");
  }

  const Communicator& communicator_;
  Id first_;
  int ids_;
  Teuchos::RCP<const Map> blocks_;
  std::vector<std::int64_t> names_;
};

}  // namespace

bool BlockCopy::accepts(const RowMatrix& matrix) {
  return as_blocks(matrix) != nullptr || dynamic_cast<const CrsMatrix*>(&matrix) != nullptr;
}

BlockCopy BlockCopy::analyse(const RowMatrix& matrix, std::optional<int> block_size) {
  const CrsGraph& graph = complete_graph(matrix);
  const int size = choose_block_size(matrix, block_size), width = unknowns_per_id(matrix), ids = size / width;
  // One rank may have a Teuchos::SerialComm.
  const auto communicator = graph.getComm()->getSize() == 1
                                ? serial_communicator()
                                : mpi_communicator(Teuchos::getRawMpiComm(*graph.getComm()));

  const Numbering numbering(*communicator, graph, ids);
  const int rows = int(numbering.names().size());
  const std::vector<Owner> range_places = numbering.locate(*graph.getRangeMap(), "range");
  const BlockPattern pattern(*communicator, rows, numbering.place(graph));  // refuses what an int cannot count
  Placement range(communicator, range_places, rows * ids, width);
  Placement domain(communicator, numbering.locate(*graph.getDomainMap(), "domain"), rows * ids, width);
  Halo halo(communicator, rows, pattern.ghosts, ExecutionSpace());
  halo.name_rows(numbering.names());
  BlockMatrix<double> blocks(size, pattern.offsets, pattern.columns, std::move(halo));
  Placement values(communicator, pattern.places, int(pattern.columns.size()) * ids * ids, width * width);
  return {matrix, std::move(blocks), std::move(values), std::move(domain), std::move(range)};
}

BlockCopy::BlockCopy(const RowMatrix& source, BlockMatrix<double> matrix, Placement values, Placement domain,
                     Placement range)
    : graph_(new CrsGraph(complete_graph(source))),
      unknowns_per_id_(unknowns_per_id(source)),
      matrix_(std::move(matrix)),
      values_(std::move(values)),
      domain_(std::move(domain)),
      range_(std::move(range)) {}

bool BlockCopy::follows(const RowMatrix& matrix) const {
  const Communicator& communicator = *matrix_.halo().communicator();
  bool same = false;
  communicator.together([&] {
    same = accepts(matrix) && unknowns_per_id(matrix) == unknowns_per_id_ && matrix.getGraph()->isFillComplete() &&
           identity_of(complete_graph(matrix)) == identity_of(*graph_);
  });
  return !communicator.any(!same);
}

void BlockCopy::read_values(const RowMatrix& matrix) const {
  const double* values = nullptr;
  // Tpetra throws too, on a rank that still holds a host view.
  matrix_.halo().communicator()->together([&] {
    if (!matrix.isFillComplete()) fail("the matrix is not fill complete");
    values = as_blocks(matrix) != nullptr ? as_blocks(matrix)->getValuesDevice().data()
                                          : dynamic_cast<const CrsMatrix&>(matrix).getLocalMatrixDevice().values.data();
  });
  values_.scatter(values, matrix_.values());
}

}  // namespace breccia::trilinos
