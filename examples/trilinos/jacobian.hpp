// Stands in for a simulator: the Jacobian of water displacing oil along x, in a layered box.
#pragma once

#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_Vector.hpp>
#include <array>
#include <cmath>
#include <vector>

namespace example {

using Map = Tpetra::Map<>;
using Matrix = Tpetra::BlockCrsMatrix<double>;
using Vector = Tpetra::Vector<double>;
using Cell = Map::global_ordinal_type;

/// The cell itself, and then those that share a face with it.
inline std::vector<Cell> stencil(Cell cell, Cell side) {
  std::vector<Cell> cells{cell};
  for (const Cell stride : {Cell(1), side, side * side}) {
    if (cell / stride % side > 0) cells.push_back(cell - stride);
    if (cell / stride % side < side - 1) cells.push_back(cell + stride);
  }
  return cells;
}

/// For a cube of cells. A cell's unknowns are its water saturation and its pressure, and its equations conserve water
/// and oil.
inline Teuchos::RCP<Matrix> make_jacobian(Cell side) {
  const auto cells = Teuchos::rcp(new Map(side * side * side, 0, Tpetra::getDefaultComm()));
  Tpetra::CrsGraph<> graph(cells, 7);
  for (Cell cell = cells->getMinGlobalIndex(); cell <= cells->getMaxGlobalIndex(); ++cell)
    graph.insertGlobalIndices(cell, Teuchos::arrayViewFromVector(stencil(cell, side)));
  graph.fillComplete();
  return Teuchos::rcp(new Matrix(graph, 2));
}

inline void assemble(Matrix& jacobian, Cell side, double time_step) {
  const auto resistance = [&](Cell cell) { return std::exp(3 * std::sin(double(cell - cell % (side * side)))); };
  const Map &rows = *jacobian.getRowMap(), &columns = *jacobian.getColMap();
  jacobian.setAllToScalar(0);
  for (Cell cell = rows.getMinGlobalIndex(); cell <= rows.getMaxGlobalIndex(); ++cell) {
    const auto add = [&](Cell other, const std::array<double, 4>& block) {
      const Map::local_ordinal_type column = columns.getLocalElement(other);
      jacobian.sumIntoLocalValues(rows.getLocalElement(cell), &column, block.data(), 1);
    };
    add(cell, {1 + time_step, 1e-4, -1 - time_step, 2e-4});
    for (const Cell other : stencil(cell, side)) {
      const double flow = time_step / (resistance(cell) + resistance(other));
      const double upwind = other == cell - 1 ? time_step : 0;
      add(cell, {0, flow, 0, 2 * flow});
      add(other, {-upwind, -flow, upwind, -2 * flow});
    }
  }
}

/// ||b - A x|| / ||b||
inline double relative_residual(const Matrix& a, const Vector& b, const Vector& x) {
  Vector residual(b, Teuchos::Copy);
  a.apply(x, residual, Teuchos::NO_TRANS, -1, 1);
  return residual.norm2() / b.norm2();
}

}  // namespace example
