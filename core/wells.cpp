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

/// The stage that computes -B x. Its sources are entries of x.
void append_inflow(const Well& well, int block_size, int first, Assignments& list) {
  for (int s = 0; s < well.segments(); ++s) {
    for (int e = 0; e < well.equations; ++e) {
      for (std::size_t p = well.segment_start(s); p < std::size_t(well.segment_start(s + 1)); ++p)
        for (int c = 0; c < block_size; ++c)
          list.add_term(well.cells[p] * block_size + c, -well.b[(p * well.equations + e) * block_size + c]);
      list.end_row(first + s * well.equations + e);
    }
  }
  list.end_stage();
}

/// All stages of well w, on this rank.
void append_well(const Well& well, int w, const WellLayout& layout, int block_size, Assignments& list) {
  const int first = layout.first_unknowns[w], stride = layout.unknowns.extent();
  append_inflow(well, block_size, first, list);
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
Assignments compile(const std::vector<Well>& wells, const WellLayout& layout, int block_size,
                    std::vector<int>& well_stages) {
  // Only sparse factorisations repay waking the threads.
  const bool threaded = std::count_if(wells.begin(), wells.end(), std::mem_fn(&Well::multisegment)) > 1;
  std::vector<Assignments> parts(threaded ? wells.size() : 0);
  if (threaded)
    for_each_with_threads(int(wells.size()), [&](int w) { append_well(wells[w], w, layout, block_size, parts[w]); });
  Assignments list;
  std::size_t terms = 0;
  for (const Assignments& part : parts) terms += part.sources.size();
  list.sources.reserve(terms);
  list.coefficients.reserve(terms);
  well_stages.assign(1, 0);
  for (int w = 0; w < int(wells.size()); ++w) {
    threaded ? list.append(parts[w]) : append_well(wells[w], w, layout, block_size, list);
    well_stages.push_back(int(list.stages.size()) - 1);
  }
  return list;
}

/// The rows of the blocks of C, contact by contact.
struct Links {
  std::vector<int> offsets{0}, unknowns;
  std::vector<double> values;

  Links(const std::vector<Well>& wells, const WellLayout& layout, int block_size) {
    for (std::size_t n = 0; n < layout.contacts.size(); ++n) {
      for (int k = layout.contact_perforations[n]; k < layout.contact_perforations[n + 1]; ++k) {
        const auto [w, p] = layout.perforations[k];
        const Well& well = wells[w];
        const std::vector<int>& starts = well.segment_offsets;
        const int segment =
            starts.empty() ? 0 : int(std::upper_bound(starts.begin(), starts.end(), p) - starts.begin()) - 1;
        for (int e = 0; e < well.equations; ++e)
          unknowns.push_back(layout.first_unknowns[w] + segment * well.equations + e);
        const std::ptrdiff_t size = well.equations * block_size;
        values.insert(values.end(), well.c.begin() + p * size, well.c.begin() + (p + 1) * size);
      }
      offsets.push_back(int(unknowns.size()));
    }
  }
};

/// The block column sums of -C^T inv(D) B. The wells' stages are run backwards, which applies their
/// transpose, to the sums of the rows of C.
std::vector<double> sum_columns(const ExecutionSpace& space, const WellLayout& layout, const Links& links,
                                const Assignments& list, const std::vector<int>& well_stages, int b) {
  const std::size_t stride = layout.unknowns.extent();
  std::vector<double> v(3 * stride * b), sums(layout.cells.size() * b * b);
  const auto share = [&](std::size_t first, bool to_home) {
    if (!layout.shared) return;
    const Vector<double> moved = to_device(space, "well_sums", v);
    to_home ? layout.unknowns.add_to_owners(space, moved.data() + first * b, b)
            : layout.unknowns.update_ghosts(space, moved.data() + first * b, b);
    v = to_host(space, moved);
  };
  // Calls `pass(source, component, value)` for the terms of the stages [first, last), last first.
  const auto reverse = [&](int first, int last, const auto& pass) {
    for (int row = list.stages[last] - 1; row >= list.stages[first]; --row)
      for (int k = list.offsets[row]; k < list.offsets[row + 1]; ++k)
        for (int r = 0; r < b; ++r)
          pass(std::size_t(list.sources[k]), r, list.coefficients[k] * v[std::size_t(list.targets[row]) * b + r]);
  };
  for (std::size_t k = 0; k < links.values.size(); ++k)
    v[(2 * stride + links.unknowns[k / b]) * b + k % b] += links.values[k];
  share(2 * stride, true);
  for (std::size_t w = 0; w + 1 < well_stages.size(); ++w)
    reverse(well_stages[w] + 1, well_stages[w + 1],
            [&](std::size_t source, int r, double value) { v[source * b + r] += value; });
  share(0, false);
  std::size_t place = 0;
  for (std::size_t w = 0; w + 1 < well_stages.size(); ++w)
    reverse(well_stages[w], well_stages[w] + 1, [&](std::size_t source, int r, double value) {
      const int cell = int(source / b);
      if (layout.cells[place] != cell)
        place = std::lower_bound(layout.cells.begin(), layout.cells.end(), cell) - layout.cells.begin();
      sums[(place * b + r) * b + source % b] += value;
    });
  return sums;
}

/// Copies the parts end to end into `storage`, in one transfer, and points to each.
template <class T>
void upload(const ExecutionSpace& space, Vector<T>& storage,
            std::initializer_list<std::pair<const std::vector<T>*, const T**>> parts) {
  std::vector<T> all;
  all.reserve(storage.size());
  for (const auto& part : parts) all.insert(all.end(), part.first->begin(), part.first->end());
  Span<const T>(all).copy_to(space, storage);
  space.fence();
  const T* next = storage.data();
  for (const auto& [list, pointer] : parts) *pointer = std::exchange(next, next + list->size());
}

template <class T>
Vector<T> with_room(const Vector<T>& vector, std::size_t size) {
  return vector.size() >= size ? vector : allocate<T>("wells", size + size / 4);
}

}  // namespace

Wells::Wells(const ExecutionSpace& space, const Halo& rows, int block_size)
    : space_(space), rows_(rows), block_size_(block_size), layout_(std::make_shared<WellLayout>()) {}

void Wells::assign(std::vector<Well> wells) {
  const Communicator& communicator = *rows_.communicator();
  communicator.together([&] {
    std::int64_t values = 0;
    for (std::size_t w = 0; w < wells.size(); ++w) {
      check_well(wells[w], int(w), block_size_, rows_.owned());
      values += std::int64_t(wells[w].b.size() + wells[w].d.size()) + wells[w].unknowns();
    }
    if (values > INT_MAX / 64 || (!wells.empty() && rows_.owned() > INT_MAX / block_size_))
      fail("the wells hold ", values, " values; a rank takes 2^25 of them, and with wells fewer than 2^31 unknowns");
  });
  const auto layout = communicator.any(!layout_->fits(wells))
                          ? std::make_shared<const WellLayout>(wells, rows_.communicator(), space_)
                          : layout_;

  const int stride = layout->unknowns.extent();
  Assignments list;
  std::vector<int> well_stages;
  communicator.together([&] { list = compile(wells, *layout, block_size_, well_stages); });
  const Links links(wells, *layout, block_size_);
  const std::vector<double> sums = sum_columns(space_, *layout, links, list, well_stages, block_size_);

  // Nothing is replaced until all memory is there.
  const Indices indices =
      with_room(indices_, well_stages.size() + list.stages.size() + 2 * list.offsets.size() + list.sources.size() +
                              2 * layout->cell_contacts.size() + links.offsets.size() + links.unknowns.size());
  const Vector<double> values = with_room(values_, list.coefficients.size() + links.values.size() + sums.size());
  work_ = with_room(work_, 3 * std::size_t(stride));
  upload<int>(space_, indices_ = indices,
              {{&well_stages, &program_.well_stages},
               {&list.stages, &program_.stages},
               {&list.targets, &program_.targets},
               {&list.offsets, &program_.offsets},
               {&list.sources, &program_.sources},
               {&layout->cells, &contacts_.cells},
               {&layout->cell_contacts, &contacts_.cell_contacts},
               {&links.offsets, &contacts_.contact_links},
               {&links.unknowns, &contacts_.link_unknowns}});
  upload<double>(space_, values_ = values,
                 {{&list.coefficients, &program_.coefficients},
                  {&links.values, &contacts_.link_values},
                  {&sums, &contacts_.column_sums}});
  program_.v = work_.data();
  contacts_.count = int(layout->cells.size());
  contacts_.block_size = block_size_;
  contacts_.y = work_.data() + 2 * std::size_t(stride);
  layout_ = layout;
  list_ = std::move(wells);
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
