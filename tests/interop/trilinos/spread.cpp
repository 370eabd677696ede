#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <algorithm>
#include <breccia/tests/interop/trilinos/spread.hpp>
#include <utility>

namespace breccia::test {

using trilinos::BlockCrsMatrix;
using trilinos::CrsMatrix;
using trilinos::Map;

Spread::Spread(HostMatrix pattern, const Layout& layout)
    : pattern_(std::move(pattern)), layout_(layout), ids_per_cell_(layout.blocks ? 1 : pattern_.block_size) {
  const auto rows = make_map(layout.rows, layout.shared_rows);
  const int count = pattern_.rows() * ids_per_cell_;
  const std::size_t longest = 100 * ids_per_cell_;
  auto graph = Teuchos::rcp(new trilinos::CrsGraph(rows, longest));
  if (layout.all_columns) {
    Teuchos::Array<Id> ids;
    for (int i = count - 1; i >= 0; --i) ids.push_back(id(i));
    const auto columns = Teuchos::rcp(new Map(Tpetra::global_size_t(-1), ids(), 0, rows->getComm()));
    graph = Teuchos::rcp(new trilinos::CrsGraph(rows, columns, longest));
  }
  for_each_entry(pattern_, *rows,
                 [&](Id row, Id column, const double* /*values*/) { graph->insertGlobalIndices(row, 1, &column); });
  graph->fillComplete(make_map(layout.domain), make_map(layout.range));
  graph_ = graph;
  renew();
}

void Spread::renew() {
  if (layout_.blocks) {
    matrix_ = Teuchos::rcp(new BlockCrsMatrix(*graph_, pattern_.block_size));
  } else {
    matrix_ = Teuchos::rcp(new CrsMatrix(graph_));
  }
}

/// Calls `visit(row, column, values)` for each of this rank's entries of the graph.
template <class Visit>
void Spread::for_each_entry(const HostMatrix& a, const Map& rows, const Visit& visit) const {
  const int n = ids_per_cell_, area = a.block_size * a.block_size;
  for (int i = 0; i < a.rows() * n; ++i) {
    if (!rows.isNodeGlobalElement(id(i))) continue;
    for (int k = a.offsets[i / n]; k < a.offsets[i / n + 1]; ++k)
      for (int c = 0; c < n; ++c)
        if (!layout_.drop_zeros || pattern_.at(k, i % n, c) != 0)
          visit(id(i), id(a.columns[k] * n + c), &a.values[k * area + i % n * n + c]);
  }
}

void Spread::set_values(const HostMatrix& a) const {
  HostMatrix part = a;
  if (layout_.shared_rows && ranks() > 1)
    for (double& value : part.values) value /= 2;
  const Map &rows = *graph_->getRowMap(), &columns = *graph_->getColMap();
  if (auto* const blocks = dynamic_cast<BlockCrsMatrix*>(matrix_.get()))
    return for_each_entry(part, rows, [&](Id row, Id column, const double* values) {
      const int local = columns.getLocalElement(column);
      blocks->replaceLocalValues(rows.getLocalElement(row), &local, values, 1);
    });
  auto& points = dynamic_cast<CrsMatrix&>(*matrix_);
  points.resumeFill();
  for_each_entry(part, rows,
                 [&](Id row, Id column, const double* value) { points.replaceGlobalValues(row, 1, value, &column); });
  points.fillComplete(graph_->getDomainMap(), graph_->getRangeMap());
}

Id Spread::id(int index) const {
  return (layout_.first_cell + index / ids_per_cell_ * layout_.cell_step) * ids_per_cell_ + index % ids_per_cell_;
}

int Spread::unknown(Id id) const {
  const int size = pattern_.block_size;
  return int((id / size - layout_.first_cell) / layout_.cell_step * size + id % size);
}

Teuchos::RCP<const Map> Spread::make_map(Deal deal, bool shared) const {
  const auto comm = Tpetra::getDefaultComm();
  Teuchos::Array<Id> ids;
  for (int i = 0; i < pattern_.rows() * ids_per_cell_; ++i) {
    const int cell = i / ids_per_cell_;
    const int owner = deal == Deal::runs    ? cell * ranks() / pattern_.rows()
                      : deal == Deal::cells ? cell % ranks()
                      : deal == Deal::ids   ? i % ranks()
                                            : ranks() - 1;
    if (owner == comm->getRank() || (shared && (owner + 1) % ranks() == comm->getRank())) ids.push_back(id(i));
  }
  if (deal == Deal::cells) std::reverse(ids.begin(), ids.end());
  return Teuchos::rcp(new Map(Tpetra::global_size_t(-1), ids(), 0, comm));
}

MultiVector Spread::make_columns(const Teuchos::RCP<const Map>& map, const std::vector<Values>& columns) const {
  MultiVector x(map, columns.size());
  const auto values = x.getLocalViewHost(Tpetra::Access::OverwriteAll);
  for (std::size_t j = 0; j < columns.size(); ++j)
    for (int i = 0; i < int(x.getLocalLength()); ++i) values(i, j) = columns[j][unknown(map->getGlobalElement(i))];
  return x;
}

MultiVector Spread::on_domain(const std::vector<Values>& columns) const {
  return make_columns(matrix_->getDomainMap(), columns);
}

MultiVector Spread::on_range(const std::vector<Values>& columns) const {
  return make_columns(matrix_->getRangeMap(), columns);
}

Values Spread::whole(const MultiVector& x, int column) const {
  Values mine(pattern_.size()), all(mine.size());
  const auto values = x.getLocalViewHost(Tpetra::Access::ReadOnly);
  for (int i = 0; i < int(x.getLocalLength()); ++i) mine[unknown(x.getMap()->getGlobalElement(i))] = values(i, column);
  Teuchos::reduceAll(*x.getMap()->getComm(), Teuchos::REDUCE_SUM, int(mine.size()), mine.data(), all.data());
  return all;
}

}  // namespace breccia::test
