// Applies the wells.
#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/wells.hpp>

namespace breccia {

namespace {

constexpr int well_threads = 512;

template <class Scalar>
struct Entries {
  const Scalar* x;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i) const { return x != nullptr ? x[i] : 0; }
};

struct Uniform {
  int block_size;
  int index;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i) const { return i % block_size == index ? 1 : 0; }
};

/// Forms -B x for one well, and then runs its stages: on a CPU with a thread, on a GPU with a team whose
/// members share out the rows.
template <class Input>
struct RunWell : Wells::Program {
  WellContacts links;
  Input x;
  bool given;  // the inflow is added to what is there
  bool inflow;
  bool inverse;

  /// Calls `rows(first, last, offsets, term, store)` for each set of rows that do not depend on each other.
  template <class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void run(int well, const Rows& rows) const {
    const auto inflow_term = [this](int k) {
      const int link = links.by_row[k], size = links.block_size;
      double sum = 0;
      for (int j = 0; j < size; ++j) sum -= links.b[link * size + j] * x(links.link_cells[link] * size + j);
      return sum;
    };
    const auto store_inflow = [this](int row, double sum) {
      v[links.row_targets[row]] = given ? v[links.row_targets[row]] + sum : sum;
    };
    if (inflow) rows(links.well_rows[well], links.well_rows[well + 1], links.row_offsets, inflow_term, store_inflow);
    const auto term = [this](int k) { return coefficients[k] * v[sources[k]]; };
    const auto store = [this](int row, double sum) { v[targets[row]] = sum; };
    for (int stage = well_stages[well]; inverse && stage < well_stages[well + 1]; ++stage)
      rows(stages[stage], stages[stage + 1], offsets, term, store);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int well) const {
    run(well, [](int first, int last, const int* starts, const auto& term, const auto& store) {
      for (int row = first; row < last; ++row) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) sum += term(k);
        store(row, sum);
      }
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    run(team.league_rank(), [&](int first, int last, const int* starts, const auto& term, const auto& store) {
      for (int row = first + team.team_rank(); row < last; row += team.team_size()) {
        double total = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, starts[row], starts[row + 1]), [&](int k, double& sum) { sum += term(k); },
            total);
        Kokkos::single(Kokkos::PerThread(team), [&] { store(row, total); });
      }
      team.team_barrier();
    });
  }
};

template <class Input>
void launch(const ExecutionSpace& space, int wells, int cost, const RunWell<Input>& kernel) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for("breccia::wells_solve", teams<well_threads>(space, wells, 32), kernel);
  } else {
    for_each("breccia::wells_solve", space, wells, kernel, cost);
  }
}

/// Calls `finish(cell, component, that entry of C^T y)` for each row of a perforated cell.
template <class Finish>
void for_each_perforated(const char* label, const ExecutionSpace& space, const WellContacts& contacts,
                         const Finish& finish) {
  const auto row = KOKKOS_LAMBDA(int item) {
    const int n = item / contacts.block_size, c = item % contacts.block_size;
    finish(contacts.cells[n], c, contacts.product(contacts.cell_contacts[n], contacts.cell_contacts[n + 1], c));
  };
  for_each(label, space, contacts.count * contacts.block_size, row);
}

template <class Scalar>
struct Add {
  int block_size;
  double factor;
  Scalar* r;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int cell, int c, double product) const {
    r[cell * block_size + c] = Scalar(r[cell * block_size + c] + factor * product);
  }
};

/// The row of A is taken again, since it may cancel against the wells.
template <class Scalar>
struct Residual {
  int block_size;
  const int *offsets, *columns;
  const Scalar *values, *b, *x;
  double scale;
  Scalar* r;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int cell, int c, double product) const {
    for (std::int64_t k = offsets[cell]; k < offsets[cell + 1]; ++k)
      for (int j = 0; j < block_size; ++j)
        product += double(values[(k * block_size + c) * block_size + j]) * x[std::int64_t(columns[k]) * block_size + j];
    r[cell * block_size + c] = Scalar(scale * (b[cell * block_size + c] - product));
  }
};

}  // namespace

template <class Input>
void Wells::run(const Input& x, bool given) const {
  const int wells = int(list_.size());
  const int cost = mean_cost_ / 2;
  if (!layout_->shared) return launch(space_, wells, cost, RunWell<Input>{program_, contacts_, x, given, true, true});
  launch(space_, wells, cost, RunWell<Input>{program_, contacts_, x, given, true, false});
  layout_->unknowns.add_to_owners(space_, program_.v);
  launch(space_, wells, cost, RunWell<Input>{program_, contacts_, x, given, false, true});
  layout_->unknowns.update_ghosts(space_, program_.v + 2 * layout_->unknowns.extent());
}

template <class Scalar>
void Wells::solve(const Scalar* x, const std::vector<double>& w) const {
  if (!w.empty()) {
    std::vector<double> padded = w;  // a shared well's rows count once, at its home
    padded.resize(layout_->unknowns.extent());
    Span<const double>(padded).copy_to(space_, work_);
    space_.fence();
  }
  run(Entries<Scalar>{x}, !w.empty());
}

void Wells::solve_for_uniform(int index) const { run(Uniform{block_size_, index}, false); }

template <class Scalar>
void Wells::add_product(double factor, Scalar* r) const {
  for_each_perforated("breccia::wells_product", space_, contacts_, Add<Scalar>{block_size_, factor, r});
}

template <class Scalar>
void Wells::residual(const BlockMatrix<Scalar>& a, const Scalar* b, const Scalar* x, double scale, Scalar* r) const {
  for_each_perforated("breccia::wells_residual", space_, contacts_,
                      Residual<Scalar>{block_size_, a.pattern().offsets.data(), a.pattern().columns.data(),
                                       a.values().data(), b, x, scale, r});
}

#define BRECCIA_INSTANTIATE(Scalar)                                            \
  template void Wells::solve(const Scalar*, const std::vector<double>&) const; \
  template void Wells::add_product(double, Scalar*) const;                     \
  template void Wells::residual(const BlockMatrix<Scalar>&, const Scalar*, const Scalar*, double, Scalar*) const;
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
