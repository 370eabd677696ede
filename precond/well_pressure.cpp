#include <breccia/core/dispatch.hpp>
#include <breccia/precond/block_array.hpp>
#include <breccia/precond/well_pressure.hpp>
#include <map>

namespace breccia {

namespace {

/// Numbers the rows of the pressure system: cells, wells, the cells' ghosts, and then new ghosts.
class Numbering {
 public:
  Numbering(const Halo& cells, int wells) : cells_(cells), owned_(cells.owned() + wells), ghosts_(cells.ghosts()) {
    for (std::size_t g = 0; g < ghosts_.size(); ++g) known_[{ghosts_[g].rank, ghosts_[g].row}] = owned_ + int(g);
  }

  int cell(Owner owner) {
    if (owner.rank == cells_.communicator()->rank()) return owner.row;
    const auto [entry, fresh] = known_.try_emplace({owner.rank, owner.row}, owned_ + int(ghosts_.size()));
    if (fresh) ghosts_.push_back(owner);
    return entry->second;
  }
  int well(Owner home) {
    return cell({home.rank, int(cells_.starts()[home.rank + 1] - cells_.starts()[home.rank]) + home.row});
  }
  Halo halo(const ExecutionSpace& space) const { return Halo(cells_.communicator(), owned_, ghosts_, space); }

 private:
  const Halo& cells_;
  int owned_;
  std::vector<Owner> ghosts_;
  std::map<std::pair<int, int>, int> known_;
};

/// Makes room for `wells` rows and columns after the owned ones, and appends `added_columns[k]` to row
/// `added_rows[k]`. Those rows ascend.
Pattern extend(const ExecutionSpace& space, const Pattern& cells, int wells, int width,
               const std::vector<int>& added_rows, const std::vector<int>& added_columns) {
  const Indices rows = to_device(space, "well_rows", added_rows),
                more = to_device(space, "well_columns", added_columns);
  const int count = int(rows.size());
  Pattern result{cells.rows + wells, width, allocate<int>("cpr_offsets", std::size_t(cells.rows) + wells + 1),
                 allocate<int>("cpr_columns", std::size_t(cells.entries()) + count)};
  for_each(
      "breccia::cpr_add_wells", space, result.rows + 1, KOKKOS_LAMBDA(int i) {
        int added = first_above(rows.data(), 0, count, i - 1);
        int entry = result.offsets(i) = cells.offsets(smaller(i, cells.rows)) + added;
        for (int k = entry - added; k < cells.offsets(smaller(i + 1, cells.rows)); ++k)
          result.columns(entry++) = cells.columns(k) + (cells.columns(k) < cells.rows ? 0 : wells);
        for (; added < count && rows(added) == i; ++added) result.columns(entry++) = more(added);
      });
  space.fence();
  return result;
}

template <class Real, int B>
struct CoupleCell {
  WellContacts contacts;
  double scale;
  const Real* weights;
  CsrRows<Real> matrix;
  BlockArray<Real, B, 1> columns;
  Real* strengths;

  KOKKOS_FUNCTION void operator()(int item) const {
    const int cell = contacts.cells[item];
    const int end = contacts.cell_contacts[item + 1];
    for (int n = contacts.cell_contacts[item]; n < end; ++n) {
      const int entry = matrix.offsets[cell + 1] - (end - n);
      double sum = 0;
      for (int c = 0; c < B; ++c) {
        const double value = scale * contacts.product(n, n + 1, c);
        *columns.address(entry, c) = Real(value);
        sum += weights[cell * B + c] * value;
      }
      matrix.values[entry] = Real(sum);
      strengths[n] = Real(magnitude(sum));
    }
  }
};

template <class Real>
void fill_well_rows(const ExecutionSpace& space, int first_row, int wells, const CsrRows<Real>& matrix,
                    const int* contacts, const Real* strengths) {
  for_each(
      "breccia::cpr_well_rows", space, wells, KOKKOS_LAMBDA(int w) {
        const int diagonal = matrix.offsets[first_row + w], end = matrix.offsets[first_row + w + 1];
        const int* const contact = contacts - matrix.offsets[first_row];
        double sum = 0;
        for (int k = diagonal + 1; k < end; ++k) sum -= matrix.values[k] = -strengths[contact[k]];
        matrix.values[diagonal] = sum > 0 ? Real(sum) : 1;
      });
}

}  // namespace

template <class Real>
WellPressure<Real>::WellPressure(const ExecutionSpace& space, const Pattern& cells, const Halo& cell_halo,
                                 const Wells& wells)
    : space_(space), wells_(wells) {
  struct Report {
    int well;  // at its home
    int cell;
    int contact;
  };
  const auto& communicator = cell_halo.communicator();
  const WellLayout& layout = *wells.layout();
  const int well_count = int(layout.homes.size()), own_contacts = int(layout.contacts.size());
  Numbering numbering(cell_halo, well_count);
  std::vector<int> rows, columns;
  std::vector<std::vector<Report>> reports(communicator->size());
  for (int n = 0; n < own_contacts; ++n) {
    const Owner home = layout.homes[layout.contacts[n].well];
    rows.push_back(layout.contacts[n].cell);
    columns.push_back(numbering.well(home));
    reports[home.rank].push_back({home.row, rows.back(), n});
  }
  reports = communicator->all_to_all(std::move(reports));

  std::vector<std::vector<std::pair<int, int>>> entries;  // of each well: a column and its contact
  entries.reserve(well_count);
  for (int w = 0; w < well_count; ++w) entries.push_back({{cells.rows + w, 0}});
  std::vector<Owner> remote;
  for (int rank = 0; rank < communicator->size(); ++rank)
    for (const Report& report : reports[rank]) {
      const bool own = rank == communicator->rank();
      entries[report.well].emplace_back(numbering.cell({rank, report.cell}),
                                        own ? report.contact : own_contacts + int(remote.size()));
      if (!own) remote.push_back({rank, report.contact});
    }
  std::vector<int> contacts;
  for (int w = 0; w < well_count; ++w)
    for (const auto& [column, contact] : entries[w]) {
      rows.push_back(cells.rows + w);
      columns.push_back(column);
      contacts.push_back(contact);
    }

  halo_ = numbering.halo(space);
  pattern_ = extend(space, cells, well_count, halo_.extent(), rows, columns);
  contacts_ = Halo(communicator, own_contacts, std::move(remote), space);
  well_contacts_ = to_device(space, "well_contacts", contacts);
  strengths_ = allocate<Real>("well_strengths", contacts_.extent());
}

template <class Real>
void WellPressure<Real>::update(int pressure_index, double scale, const Real* weights, const Csr<Real>& matrix,
                                const Vector<Real>& columns) const {
  wells_.solve_for_uniform(pressure_index);
  const WellContacts& contacts = wells_.contacts();
  with_block_size(contacts.block_size, [&](auto size) {
    constexpr int b = decltype(size)::value;
    for_each("breccia::cpr_couple_wells", space_, contacts.count,
             CoupleCell<Real, b>{contacts, scale, weights, matrix, BlockArray<Real, b, 1>(columns), strengths_.data()});
  });
  contacts_.update_ghosts(space_, strengths_.data());
  const int wells = int(wells_.list().size());
  fill_well_rows<Real>(space_, pattern_.rows - wells, wells, matrix, well_contacts_.data(), strengths_.data());
}

template class WellPressure<float>;
template class WellPressure<double>;

}  // namespace breccia
