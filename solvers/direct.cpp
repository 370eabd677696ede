#include <breccia/core/dispatch.hpp>
#include <breccia/core/sparse_lu.hpp>
#include <breccia/solvers/direct.hpp>
#include <breccia/solvers/whole_system.hpp>

namespace breccia {

namespace {

void add_matrix(const HostMatrix& a, Triplets& entries) {
  const std::int64_t b = a.block_size;
  for (int i = 0; i < a.block_rows(); ++i)
    for (int k = a.row_offsets[i]; k < a.row_offsets[i + 1]; ++k)
      for (int e = 0; e < b * b; ++e) entries.add(i * b + e / b, a.columns[k] * b + e % b, a.values[k * b * b + e]);
}

/// Gives the well rows and columns of its own from `first` on, since eliminating them would fill in.
/// With D inverted its rows are [inv(D) B, I].
void add_well(const Well& well, std::int64_t b, std::int64_t first, Triplets& entries) {
  const int n = well.equations;
  well.for_each_perforation([&](int p, int segment) {
    for (int e = 0; e < n * b; ++e) {
      const std::int64_t unknown = first + segment + e / b, cell = well.cells[p] * b + e % b, k = p * b * n + e;
      entries.add(cell, unknown, well.c[k]);
      if (!well.inverted) entries.add(unknown, cell, well.b[k]);
      for (int i = 0; well.inverted && i < n; ++i)
        entries.add(first + i, cell, well.d[std::int64_t(i) * n + e / b] * well.b[k]);
    }
  });
  well.for_each_in_d([&](int i, int j, double value) {
    entries.add(first + i, first + j, !well.inverted ? value : i == j ? 1 : 0);
  });
}

template <class Scalar>
class Direct final : public Preconditioner<Scalar> {
 public:
  explicit Direct(const System<Scalar>& system) : system_(system) {}

  Setup update(Reuse /*reuse*/) override {
    const Communicator& communicator = *system_.halo().communicator();
    std::optional<std::int64_t> singular_row;
    lu_.reset();
    HostMatrix a = gather_matrix(system_.matrix);
    const std::vector<Well> wells = gather_wells(system_.wells, system_.halo());
    communicator.together([&] {
      Triplets entries;
      add_matrix(a, entries);
      size_ = a.size();
      a = {};
      std::vector<std::int64_t> well_cells;  // a cell to blame for each of the wells' rows
      for (const Well& well : wells) {
        add_well(well, system_.block_size(), size_, entries);
        size_ += well.unknowns();
        well_cells.resize(well_cells.size() + well.unknowns(), well.cells.empty() ? 0 : well.cells[0]);
      }
      lu_.emplace(size_, std::move(entries));
      const std::int64_t first_well_row = size_ - std::int64_t(well_cells.size());
      if (const auto row = lu_->singular_row())
        singular_row = *row < first_well_row ? *row / system_.block_size() : well_cells[*row - first_well_row];
    });
    return {Reuse::nothing, communicator.lowest(singular_row)};
  }

  void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) override {
    std::vector<double> x = gather_vector(system_.matrix, r.data());
    x.resize(size_);
    lu_->solve(x);
    x = system_.halo().communicator()->scatter(x, system_.halo().starts(), system_.block_size());
    const std::vector<Scalar> own(x.begin(), x.end());
    Span<const Scalar>(own).copy_to(system_.space(), z);
    system_.space().fence();
  }

 private:
  const System<Scalar>& system_;
  std::int64_t size_ = 0;  // on rank 0; the others factorise nothing
  std::optional<SparseLu> lu_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<Preconditioner<Scalar>> make_direct(const System<Scalar>& system) {
  return std::make_unique<Direct<Scalar>>(system);
}

#define BRECCIA_INSTANTIATE(Scalar) template std::unique_ptr<Preconditioner<Scalar>> make_direct(const System<Scalar>&);
BRECCIA_FOR_SCALARS(BRECCIA_INSTANTIATE)

}  // namespace breccia
