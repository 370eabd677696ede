// Spreads a host matrix, which every rank has whole, over Tpetra's maps.
#pragma once

#include <gmock/gmock.h>

#include <Tpetra_Core.hpp>
#include <Tpetra_MultiVector.hpp>
#include <breccia/interop/trilinos/operators.hpp>
#include <breccia/tests/support/host_system.hpp>
#include <string>

namespace breccia::test {

using Id = trilinos::Map::global_ordinal_type;
using trilinos::MultiVector;

/// How ids are dealt to the ranks.
enum class Deal {
  runs,       ///< In contiguous runs of whole cells.
  cells,      ///< Cell by cell in turn, each rank's in descending order.
  ids,        ///< Id by id in turn, which splits the cells of a CrsMatrix.
  last_rank,  ///< All to the last rank.
};

struct Layout {
  bool blocks = true;  ///< A BlockCrsMatrix, or else a CrsMatrix.
  Deal rows = Deal::runs, domain = Deal::runs, range = Deal::runs;
  Id first_cell = 0, cell_step = 1;  ///< Cell i has the global number first_cell + i cell_step.
  bool shared_rows = false;          ///< Two ranks hold each row, and half of each value.
  bool all_columns = false;          ///< The column map has every id, in descending order.
  bool drop_zeros = false;           ///< Leaves the blocks of a CrsMatrix incomplete.
};

class Spread {
 public:
  /// Makes the graph and the matrix, which has no values yet.
  explicit Spread(HostMatrix pattern, const Layout& layout = {});

  Teuchos::RCP<trilinos::RowMatrix> matrix() const { return matrix_; }
  /// Replaces the matrix by one without values on the same graph.
  void renew();
  void set_values(const HostMatrix& a) const;

  MultiVector on_domain(const std::vector<Values>& columns) const;
  MultiVector on_range(const std::vector<Values>& columns) const;
  /// One column, whole, on every rank.
  Values whole(const MultiVector& x, int column = 0) const;

 private:
  template <class Visit>
  void for_each_entry(const HostMatrix& a, const trilinos::Map& rows, const Visit& visit) const;
  Teuchos::RCP<const trilinos::Map> make_map(Deal deal, bool shared = false) const;
  MultiVector make_columns(const Teuchos::RCP<const trilinos::Map>& map, const std::vector<Values>& columns) const;
  /// The global id of a row of the graph, and the host index of a vector's global id.
  Id id(int index) const;
  int unknown(Id id) const;

  HostMatrix pattern_;
  Layout layout_;
  int ids_per_cell_;
  Teuchos::RCP<const trilinos::CrsGraph> graph_;
  Teuchos::RCP<trilinos::RowMatrix> matrix_;
};

inline int ranks() { return Tpetra::getDefaultComm()->getSize(); }

inline HostMatrix small_reservoir(int block_size, unsigned seed = 1) {
  return reservoir_matrix({9, 8, 5, block_size, block_size / 2, seed});
}

/// Matches a call that throws an Error whose message has `words`.
inline auto refuses(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

}  // namespace breccia::test
