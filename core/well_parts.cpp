#include <breccia/core/error.hpp>
#include <breccia/core/well_parts.hpp>
#include <climits>
#include <cmath>
#include <map>

namespace breccia {

namespace {

/// Visits the arrays in the order in which they are packed, which saved systems rely on.
template <class AnyWell, class Visit>
void for_each_array(AnyWell& well, const Visit& visit) {
  visit(well.cells);
  visit(well.b);
  visit(well.c);
  visit(well.d);
  visit(well.segment_offsets);
  visit(well.d_offsets);
  visit(well.d_rows);
}

/// A well with the D of `parts[0]`, and those perforations of all parts that lie in [first, last).
Well collect(const std::vector<const Well*>& parts, int first, int last) {
  Well whole = *parts[0];
  whole.cells.clear();
  whole.b.clear();
  whole.c.clear();
  for (int s = 0; s < whole.segments(); ++s) {
    for (const Well* part : parts)
      for (int p = part->segment_start(s); p < part->segment_start(s + 1); ++p) {
        if (part->cells[p] < first || part->cells[p] >= last) continue;
        const auto size = std::ptrdiff_t(part->b.size() / part->cells.size());
        whole.cells.push_back(part->cells[p] - first);
        whole.b.insert(whole.b.end(), part->b.begin() + p * size, part->b.begin() + (p + 1) * size);
        whole.c.insert(whole.c.end(), part->c.begin() + p * size, part->c.begin() + (p + 1) * size);
      }
    if (whole.multisegment()) whole.segment_offsets[s + 1] = int(whole.cells.size());
  }
  return whole;
}

}  // namespace

std::vector<double> pack_wells(const std::vector<Well>& wells) {
  std::vector<double> packed;
  for (const Well& well : wells) {
    packed.insert(packed.end(), {double(well.equations), well.inverted ? 1.0 : 0.0, double(well.id)});
    for_each_array(well, [&](const auto& array) {
      packed.push_back(double(array.size()));
      packed.insert(packed.end(), array.begin(), array.end());
    });
  }
  return packed;
}

std::vector<Well> unpack_wells(const std::vector<double>& packed) {
  std::size_t next = 0;
  const auto integer = [&](double least, double most) {
    if (next == packed.size() || !(packed[next] >= least && packed[next] <= most))
      fail("the wells are damaged at number ", next, " of ", packed.size());
    return std::int64_t(packed[next++]);
  };
  std::vector<Well> wells;
  while (next < packed.size()) {
    Well& well = wells.emplace_back();
    well.equations = int(integer(0, INT_MAX));
    well.inverted = integer(0, 1) == 1;
    well.id = integer(-1, double(Well::most_id));
    for_each_array(well, [&](auto& array) {
      array.resize(integer(0, double(packed.size() - next) - 1));
      for (auto& value : array) {
        using Value = std::decay_t<decltype(value)>;
        value = std::is_integral_v<Value> ? Value(integer(0, INT_MAX)) : Value(packed[next++]);
      }
    });
  }
  return wells;
}

Well part_of(const Well& well, int first, int last) { return collect({&well}, first, last); }

std::vector<Well> join_parts(const std::vector<Well>& parts) {
  std::vector<std::vector<const Well*>> groups;
  std::map<std::int64_t, std::size_t> group_of_id;
  for (const Well& part : parts) {
    const std::size_t group =
        part.id < 0 ? groups.size() : group_of_id.try_emplace(part.id, groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(&part);
  }
  std::vector<Well> wells;
  for (const auto& group : groups) wells.emplace_back(collect(group, 0, INT_MAX)).id = -1;
  return wells;
}

}  // namespace breccia
