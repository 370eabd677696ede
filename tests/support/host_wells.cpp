#include <algorithm>
#include <breccia/tests/support/host_wells.hpp>
#include <cmath>
#include <random>

namespace breccia::test {

namespace {

using Dense = std::vector<Values>;

Dense inverse(const Dense& a) {
  const HostMatrix sparse = from_dense(a);
  Dense result(a.size(), Values(a.size()));
  for (std::size_t j = 0; j < a.size(); ++j) {
    Values unit(a.size());
    unit[j] = 1;
    const Values column = direct_solve(sparse, unit);
    for (std::size_t i = 0; i < a.size(); ++i) result[i][j] = column[i];
  }
  return result;
}

/// What `d` holds.
Dense stored_d(const Well& well) {
  const int n = well.segment_offsets.empty() ? well.equations : int(well.d_offsets.size()) - 1;
  Dense d(n, Values(n));
  for (int j = 0; j < n; ++j)
    if (well.segment_offsets.empty()) {
      for (int i = 0; i < n; ++i) d[i][j] = well.d[i * n + j];
    } else {
      for (int k = well.d_offsets[j]; k < well.d_offsets[j + 1]; ++k) d[well.d_rows[k]][j] = well.d[k];
    }
  return d;
}

/// Calls `visit(the well's unknown, cell, component, entry of B, entry of C)`.
template <class Visit>
void for_each_term(const Well& well, int b, const Visit& visit) {
  const int n = well.equations;
  for (int p = 0, segment = 0; p < int(well.cells.size()); ++p) {
    while (!well.segment_offsets.empty() && well.segment_offsets[segment + 1] <= p) ++segment;
    for (int e = 0; e < n * b; ++e)
      visit(segment * n + e / b, well.cells[p], e % b, well.b[p * n * b + e], well.c[p * n * b + e]);
  }
}

}  // namespace

Well random_well(const HostMatrix& a, const WellShape& shape, unsigned seed) {
  std::mt19937 random(seed);
  const int b = a.block_size, n = shape.equations, segments = std::max(shape.segments, 1), size = n * segments;
  Well well{n, {}, random_values(std::size_t(shape.perforations) * n * b, seed + 1), {}, {}, shape.inverted};
  well.c = random_values(well.b.size(), seed + 2);
  for (int p = 0; p < shape.perforations; ++p) {
    const int cell = well.cells.emplace_back(p % 4 == 3 ? well.cells[0] : int(random() % a.rows()));
    for (int e = 0; e < n * b; ++e)
      well.b[p * n * b + e] *= std::abs(a.at(a.find(cell, cell), (e % b + 1) % b, e % b)) / shape.perforations;
  }

  Dense d(size, Values(size));
  const Values noise = random_values(std::size_t(size) * size, seed + 3);
  for (int s = 0; s < segments; ++s)
    for (int e = 0, outlet = s == 0 ? 0 : s - 1 - int(random() % 4 == 0 ? random() % s : 0); e < n * n; ++e) {
      const int i = s * n + e / n, j = outlet * n + e % n;
      d[i][j] = noise[i * size + j];
      d[j][i] = noise[j * size + i];
    }
  for (int i = 0; i < size; ++i) {
    d[i][i] = 0;
    d[i][i / n * n + (i + 1) % n] = 4.0 * n;
  }
  if (shape.segments == 0) {
    for (const Values& row : shape.inverted ? inverse(d) : d) well.d.insert(well.d.end(), row.begin(), row.end());
    return well;
  }
  for (int s = 0; s <= segments; ++s) well.segment_offsets.push_back(s * shape.perforations / segments);
  well.d_offsets.push_back(0);
  for (int j = 0; j < size; ++j) {
    for (int i = size - 1; i >= 0; --i)
      if (d[i][j] != 0) {
        well.d_rows.push_back(i);
        well.d.push_back(d[i][j]);
      }
    well.d_offsets.push_back(int(well.d.size()));
  }
  return well;
}

std::vector<Well> mixed_wells(const HostMatrix& a, unsigned seed) {
  std::vector<Well> wells;
  for (const WellShape& shape : std::vector<WellShape>{{1, 1}, {4, 9}, {3, 6, 0, true}, {2, 0}, {2, 5, 3}, {4, 12, 20}})
    wells.push_back(random_well(a, shape, seed += 10));
  return wells;
}

Well rate_well(HostMatrix& a, const Reservoir& reservoir, int x, int y, double index) {
  const int b = a.block_size, p = reservoir.pressure_index;
  Well well{
      1, {}, Values(std::size_t(reservoir.nz) * b), Values(std::size_t(reservoir.nz) * b), {index * reservoir.nz}};
  for (int z = 0; z < reservoir.nz; ++z) {
    const int cell = well.cells.emplace_back((z * reservoir.ny + y) * reservoir.nx + x);
    well.b[z * b + p] = -index * reservoir.pressure_unit;
    well.c[z * b + b - 1] = -index;
    a.at(a.find(cell, cell), b - 1, p) += index * reservoir.pressure_unit;
  }
  return well;
}

HostMatrix assembled(const HostMatrix& a, const std::vector<Well>& wells) {
  const int b = a.block_size;
  BlockRows rows(a.rows());
  const auto add = [&](int i, int r, int j, int c, double value) {
    rows[i].try_emplace(j, b * b).first->second[r * b + c] += value;
  };
  HostMatrix(a).for_each([&](int i, int j, double value) { add(i / b, i % b, j / b, j % b, value); });
  for (const Well& well : wells) {
    const Dense inverse_d = well.inverted ? stored_d(well) : inverse(stored_d(well));
    for_each_term(well, b, [&](int u, int i, int r, double /*b*/, double c_value) {
      for_each_term(well, b, [&](int v, int j, int c, double b_value, double /*c*/) {
        add(i, r, j, c, -c_value * inverse_d[u][v] * b_value);
      });
    });
  }
  return compress(b, rows);
}

Values bordered_residual(const HostMatrix& a, const std::vector<Well>& wells, const Values& b, const Values& w,
                         const Values& x, const Values& y) {
  Values r = multiply(a, x);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] = b[i] - r[i];
  r.insert(r.end(), w.begin(), w.end());
  std::size_t first = 0;
  for (const Well& well : wells) {
    const Dense d = well.inverted ? inverse(stored_d(well)) : stored_d(well);
    for_each_term(well, a.block_size, [&](int u, int cell, int c, double b_value, double c_value) {
      r[cell * a.block_size + c] -= c_value * y[first + u];
      r[b.size() + first + u] -= b_value * x[cell * a.block_size + c];
    });
    for (std::size_t i = 0; i < d.size(); ++i)
      for (std::size_t j = 0; j < d.size(); ++j) r[b.size() + first + i] -= d[i][j] * y[first + j];
    first += d.size();
  }
  return r;
}

}  // namespace breccia::test
