// Takes the caller's wells into the solver's memory. well_kernels.cpp applies them.
#include <algorithm>
#include <breccia/core/host_threads.hpp>
#include <breccia/core/well_inverse.hpp>
#include <breccia/core/wells.hpp>
#include <climits>
#include <cmath>
#include <utility>

namespace breccia {

namespace {

// A GPU pays for each stage of a substitution, and a row's terms up to its lanes are free.
constexpr int most_terms = on_gpu ? 32 : 0;

/// The stages that apply well w's inv(D), if this rank is its home.
void append_well(const Well& well, int w, const WellLayout& layout, Assignments& list) {
  const int first = layout.first_unknowns[w], stride = layout.unknowns.extent();
  if (!is_finite(well)) {  // which a solve reports as a status
    for (int u = 0; u < well.unknowns(); ++u) {
      list.add_term(first + u, NAN);
      list.end_row(first + u + 2 * stride);
    }
    list.end_stage();
  } else if (layout.homes[w].rank == layout.unknowns.communicator()->rank() &&
             !append_inverse(well, first, stride, most_terms, list)) {
    fail("well ", w, ": D is singular");
  }
}

/// The stages of all wells. Those of well w start at `well_stages[w]`.
Assignments compile(const std::vector<Well>& wells, const WellLayout& layout, std::vector<int>& well_stages) {
  // Only sparse factorisations repay waking the threads.
  const bool threaded = std::count_if(wells.begin(), wells.end(), std::mem_fn(&Well::multisegment)) > 1;
  std::vector<Assignments> parts(threaded ? wells.size() : 0);
  if (threaded) for_each_with_threads(int(wells.size()), [&](int w) { append_well(wells[w], w, layout, parts[w]); });
  Assignments list;
  std::size_t terms = 0;
  for (const Assignments& part : parts) terms += part.sources.size();
  list.sources.reserve(terms);
  list.coefficients.reserve(terms);
  well_stages.assign(1, 0);
  for (int w = 0; w < int(wells.size()); ++w) {
    if (threaded) {
      list.append(parts[w]);
    } else {
      append_well(wells[w], w, layout, list);
    }
    well_stages.push_back(int(list.stages.size()) - 1);
  }
  return list;
}

/// Throws unless each part of a shared well has its home's D, to rounding, as far as a weighted sum of
/// each row shows.
void check_shared(const ExecutionSpace& space, const std::vector<Well>& wells, const WellLayout& layout) {
  std::vector<double> sums(layout.unknowns.extent()), sizes(sums.size());
  for (std::size_t w = 0; w < wells.size(); ++w)
    wells[w].for_each_in_d([&](int i, int j, double value) {
      sums[layout.first_unknowns[w] + i] += value * (2 + std::sin(j));
      sizes[layout.first_unknowns[w] + i] += std::abs(value);
    });
  const Vector<double> moved = to_device(space, "well_sums", sums);
  layout.unknowns.update_ghosts(space, moved.data());
  const std::vector<double> homes = to_host(space, moved);
  layout.unknowns.communicator()->together([&] {
    for (std::size_t w = 0; w < wells.size(); ++w)
      for (int u = layout.first_unknowns[w]; u < layout.first_unknowns[w] + wells[w].unknowns(); ++u)
        if (std::isfinite(sums[u]) != std::isfinite(homes[u]) || std::abs(sums[u] - homes[u]) > 1e-10 * sizes[u])
          fail("the well with id ", wells[w].id, " has another D here than on rank ", layout.homes[w].rank,
               "; each rank gives the whole of D");
  });
}

/// inv(D)^T times the sums of the rows of C, with `b` values for each unknown. Running the stages
/// backwards applies their transpose.
std::vector<double> weigh_unknowns(const ExecutionSpace& space, const std::vector<Well>& wells,
                                   const WellLayout& layout, const Assignments& list, std::size_t b) {
  const std::size_t stride = layout.unknowns.extent();
  std::vector<double> v(3 * stride * b);
  for (std::size_t w = 0; w < wells.size(); ++w) {
    const std::size_t area = wells[w].equations * b;
    wells[w].for_each_perforation([&](int p, int segment) {
      double* const sums = &v[(2 * stride + layout.first_unknowns[w] + segment) * b];
      for (std::size_t e = 0; e < area; ++e) sums[e] += wells[w].c[p * area + e];
    });
  }
  const auto across_ranks = [&](const auto& move) {
    if (!layout.shared) return;
    const Vector<double> moved = to_device(space, "well_sums", v);
    move(moved.data());
    v = to_host(space, moved);
  };
  across_ranks([&](double* all) { layout.unknowns.add_to_owners(space, all + 2 * stride * b, int(b)); });
  for (std::size_t row = list.targets.size(); row-- > 0;)
    for (int k = list.offsets[row]; k < list.offsets[row + 1]; ++k)
      for (std::size_t r = 0; r < b; ++r)
        v[list.sources[k] * b + r] += list.coefficients[k] * v[list.targets[row] * b + r];
  across_ranks([&](double* all) { layout.unknowns.update_ghosts(space, all, int(b)); });
  v.resize(stride * b);
  return v;
}

}  // namespace

template <class T>
void Wells::Store<T>::reserve(std::size_t size) {
  if (device_.size() >= size) return;
  const auto host = allocate<T, PinnedSpace>("wells", size + size / 4);
  device_ = on_gpu ? allocate<T>("wells", host.size()) : Vector<T>(wrap<MemorySpace>(host.data(), host.size()));
  host_ = host;
}

template <class T>
const T* Wells::Store<T>::add(const std::vector<T>& part) {
  std::copy(part.begin(), part.end(), host_.data() + used_);
  return device_.data() + std::exchange(used_, used_ + part.size());
}

template <class T>
void Wells::Store<T>::send(const ExecutionSpace& space) {
  if (on_gpu)
    Kokkos::deep_copy(space, wrap<MemorySpace>(device_.data(), used_), wrap<PinnedSpace>(host_.data(), used_));
  used_ = 0;
}

Wells::Wells(const ExecutionSpace& space, Halo rows, int block_size)
    : space_(space), rows_(std::move(rows)), block_size_(block_size), layout_(std::make_shared<WellLayout>()) {}

void Wells::assign(std::vector<Well> wells) {
  const Communicator& communicator = *rows_.communicator();
  std::size_t couplings = 0;
  communicator.together([&] {
    std::int64_t values = 0;
    for (std::size_t w = 0; w < wells.size(); ++w) {
      check_well(wells[w], int(w), block_size_, rows_.owned());
      values += std::int64_t(wells[w].b.size() + wells[w].d.size()) + wells[w].unknowns();
      couplings += wells[w].b.size();
    }
    if (values > INT_MAX / 64 || (!wells.empty() && rows_.owned() > INT_MAX / block_size_))
      fail("the wells hold ", values, " values; a rank takes 2^25 of them, and with wells fewer than 2^31 unknowns");
  });
  const auto layout = communicator.any(!layout_->fits(wells))
                          ? std::make_shared<const WellLayout>(wells, rows_.communicator(), space_)
                          : layout_;
  if (layout->shared) check_shared(space_, wells, *layout);
  Assignments list;
  std::vector<int> well_stages;
  communicator.together([&] { list = compile(wells, *layout, well_stages); });
  const std::vector<double> weights = weigh_unknowns(space_, wells, *layout, list, block_size_);

  // Nothing is replaced until all memory is there.
  Store<int> indices = indices_;
  Store<double> values = values_;
  indices.reserve(well_stages.size() + list.stages.size() + 2 * list.offsets.size() + list.sources.size());
  values.reserve(list.coefficients.size() + weights.size() + 2 * couplings);
  const std::size_t stride = layout->unknowns.extent();
  if (work_.size() < 3 * stride) work_ = allocate<double>("well_unknowns", 3 * stride);
  space_.fence();

  program_ = {indices.add(well_stages),
              indices.add(list.stages),
              indices.add(list.targets),
              indices.add(list.offsets),
              indices.add(list.sources),
              values.add(list.coefficients),
              work_.data()};
  contacts_ = {layout->links, int(layout->cells.size()), block_size_, work_.data() + 2 * stride, values.add(weights)};
  contacts_.b = values.add({});
  for (const Well& well : wells) values.add(well.b);
  contacts_.c = values.add({});
  for (const Well& well : wells) values.add(well.c);
  indices.send(space_);
  values.send(space_);
  indices_ = indices;
  values_ = values;
  layout_ = layout;
  list_ = std::move(wells);
  mean_cost_ = int((list.sources.size() + couplings) / std::max<std::size_t>(list_.size(), 1));
}

std::optional<std::int64_t> Wells::first_non_finite() const {
  const Communicator& communicator = *rows_.communicator();
  const std::int64_t first = communicator.starts(std::int64_t(list_.size()))[communicator.rank()];
  const auto found = std::find_if(list_.begin(), list_.end(), [](const Well& well) { return !is_finite(well); });
  return communicator.lowest(found == list_.end() ? std::nullopt : std::optional(first + (found - list_.begin())));
}

std::vector<double> Wells::unknowns() const {
  std::vector<double> all(layout_->unknowns.extent()), y;
  Span<double>(all).copy_from(space_, wrap<MemorySpace>(contacts_.y, all.size()));
  space_.fence();
  for (std::size_t w = 0; w < list_.size(); ++w)
    std::copy_n(all.begin() + layout_->first_unknowns[w], list_[w].unknowns(), std::back_inserter(y));
  return y;
}

}  // namespace breccia
