// Applies the wells.
#include <breccia/core/dispatch.hpp>
#include <breccia/core/parallel.hpp>
#include <breccia/core/wells.hpp>

namespace breccia {

namespace {

constexpr int well_threads = 1024;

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

/// Runs the stages of one well: on a CPU with a thread, on a GPU with a team whose members share
/// out the rows.
template <class Input>
struct RunWell : Wells::Program {
  Input x;
  bool given;  // the inflow is added to what is there
  bool inflow;
  bool inverse;

  KOKKOS_FORCEINLINE_FUNCTION int begin(int well) const { return well_stages[well] + (inflow ? 0 : 1); }
  KOKKOS_FORCEINLINE_FUNCTION int end(int well) const {
    return inverse ? well_stages[well + 1] : well_stages[well] + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION double term(bool first, int k) const {
    return coefficients[k] * (first ? x(sources[k]) : v[sources[k]]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(bool first, int row, double sum) const {
    v[targets[row]] = first && given ? v[targets[row]] + sum : sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int well) const {
    for (int row = stages[begin(well)]; row < stages[end(well)]; ++row) {
      const bool first = row < stages[well_stages[well] + 1];
      double sum = 0;
      for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += term(first, k);
      store(first, row, sum);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int well = team.league_rank();
    for (int stage = begin(well), stop = end(well); stage < stop; ++stage) {
      const bool first = stage == well_stages[well];
      for (int row = stages[stage] + team.team_rank(); row < stages[stage + 1]; row += team.team_size()) {
        double total = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, offsets[row], offsets[row + 1]),
            [&](int k, double& sum) { sum += term(first, k); }, total);
        Kokkos::single(Kokkos::PerThread(team), [&] { store(first, row, total); });
      }
      team.team_barrier();
    }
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
  const int cost = int(values_.size()) / std::max(wells, 1) / 4;
  if (!layout_->shared) return launch(space_, wells, cost, RunWell<Input>{program_, x, given, true, true});
  launch(space_, wells, cost, RunWell<Input>{program_, x, given, true, false});
  layout_->unknowns.add_to_owners(space_, program_.v);
  launch(space_, wells, cost, RunWell<Input>{program_, x, given, false, true});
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
