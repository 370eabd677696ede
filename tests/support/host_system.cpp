#include <umfpack.h>

#include <algorithm>
#include <array>
#include <breccia/tests/support/host_system.hpp>
#include <cmath>
#include <random>

namespace breccia::test {

namespace {

std::vector<long double> exact_product(const HostMatrix& a, const Values& x) {
  const int b = a.block_size;
  std::vector<long double> y(a.size());
  for (int i = 0; i < a.size(); ++i)
    for (int k = a.offsets[i / b]; k < a.offsets[i / b + 1]; ++k)
      for (int c = 0; c < b; ++c) y[i] += static_cast<long double>(a.at(k, i % b, c)) * x[a.columns[k] * b + c];
  return y;
}

template <class T>
double distance(const std::vector<T>& x, const Values& reference) {
  long double difference = 0;
  long double size = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const long double exact = reference[i];
    difference += (x[i] - exact) * (x[i] - exact);
    size += exact * exact;
  }
  return difference == 0 ? 0 : double(std::sqrt(difference / size));
}

/// Zeros, with sorted rows.
HostMatrix seven_point_pattern(const std::array<int, 3>& extent, int block_size) {
  const std::array<int, 3> stride{1, extent[0], extent[0] * extent[1]};
  HostMatrix a;
  a.block_size = block_size;
  for (int i = 0; i < stride[2] * extent[2]; ++i) {
    for (int axis = 2; axis >= 0; --axis)
      if (i / stride[axis] % extent[axis] > 0) a.columns.push_back(i - stride[axis]);
    a.columns.push_back(i);
    for (int axis = 0; axis < 3; ++axis)
      if (i / stride[axis] % extent[axis] + 1 < extent[axis]) a.columns.push_back(i + stride[axis]);
    a.offsets.push_back(int(a.columns.size()));
  }
  a.values.resize(a.columns.size() * block_size * block_size);
  return a;
}

}  // namespace

int HostMatrix::find(int i, int j) const {
  const auto end = columns.begin() + offsets[i + 1];
  const auto found = std::find(columns.begin() + offsets[i], end, j);
  return found == end ? -1 : int(found - columns.begin());
}

HostMatrix compress(int block_size, const BlockRows& rows) {
  HostMatrix a;
  a.block_size = block_size;
  for (const auto& row : rows) {
    for (const auto& [column, block] : row) {
      a.columns.push_back(column);
      a.values.insert(a.values.end(), block.begin(), block.end());
    }
    a.offsets.push_back(int(a.columns.size()));
  }
  return a;
}

HostMatrix from_dense(const std::vector<Values>& rows) {
  BlockRows blocks(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (std::size_t j = 0; j < rows.size(); ++j) blocks[i][int(j)] = {rows[i][j]};
  return compress(1, blocks);
}

Values random_values(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Values values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

HostMatrix random_matrix(int rows, int block_size, unsigned seed) {
  std::mt19937 random(seed);
  HostMatrix a;
  a.block_size = block_size;
  for (int i = 0; i < rows; ++i) {
    std::vector<int> row{i};
    if (i % 5 == 0) row.push_back(rows / 3);
    for (int n = i == rows / 2 ? 80 : int(random() % 9); n > 0; --n)
      row.push_back(int((i + rows * 12 - 12 + random() % (i == rows / 2 ? rows : 25)) % rows));
    std::sort(row.begin(), row.end());
    row.erase(std::unique(row.begin(), row.end()), row.end());
    std::shuffle(row.begin(), row.end(), random);
    a.columns.insert(a.columns.end(), row.begin(), row.end());
    a.offsets.push_back(int(a.columns.size()));
  }
  a.values = random_values(a.columns.size() * block_size * block_size, seed);
  for (int i = 0; i < rows; ++i)
    for (int r = 0, k = a.find(i, i); r < block_size; ++r) {
      a.at(k, r, r) = 0;
      a.at(k, r, (r + 1) % block_size) = (a.offsets[i + 1] - a.offsets[i]) * block_size;
    }
  return a;
}

HostMatrix reservoir_matrix(const Reservoir& reservoir) {
  const int b = reservoir.block_size;
  const int p = reservoir.pressure_index;
  const std::array<int, 3> extent{reservoir.nx, reservoir.ny, reservoir.nz};
  const std::array<int, 3> stride{1, reservoir.nx, reservoir.nx * reservoir.ny};
  const int cells = stride[2] * reservoir.nz;
  const Values noise = random_values(2 * std::size_t(cells), reservoir.seed);

  HostMatrix a = seven_point_pattern(extent, b);
  const auto add = [&](int entry, int r, int c, double value) {
    a.at(entry, r, c) += value * (c == p ? reservoir.pressure_unit : 1);
  };
  Values mobilities(b);
  // Each saturation displaces component 0, and each component has its own density.
  const auto content = [&](int r, int c) { return (1 + r) * (r == 0 ? -1.0 : r == (c < p ? c + 1 : c) ? 1 : 0); };
  for (int i = 0; i < cells; ++i) {
    const int ii = a.find(i, i);
    for (int r = 0; r < b; ++r) {
      for (int c = 0; c < b; ++c) add(ii, r, c, c == p ? reservoir.compressibility * (1 + r) : content(r, c));
      mobilities[r] = 1 + 0.5 * std::sin((r + 1) * noise[cells + i]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (i / stride[axis] % extent[axis] + 1 == extent[axis]) continue;
      const int j = i + stride[axis], ij = a.find(i, j), ji = a.find(j, i), jj = a.find(j, j);
      const double t = (axis == 2 ? 10 : 1) / (std::exp(3 * noise[i]) + std::exp(3 * noise[j]));
      // The flux runs from i to j, so it depends on both pressures but only on i's saturations.
      for (int r = 0; r < b; ++r) {
        const double by_pressure = t * (1 + r) * mobilities[r];
        for (int c = 0; c < b; ++c) {
          add(ii, r, c, c == p ? by_pressure : 0.3 * content(r, c));
          add(ji, r, c, c == p ? -by_pressure : -0.3 * content(r, c));
        }
        add(ij, r, p, -by_pressure);
        add(jj, r, p, by_pressure);
      }
    }
  }
  return a;
}

HostMatrix definite_matrix(int side, int block_size) {
  const int b = block_size, cells = side * side * side;
  const Values noise = random_values(cells, 1);
  BlockRows rows(cells);
  const auto add = [&](int i, int j, double weight) {
    Values& block = rows[i].try_emplace(j, b * b).first->second;
    for (int e = 0; e < b * b; ++e) block[e] += weight * (e / b == e % b ? 1 : 0.15 * noise[std::min(i, j) / side]);
  };
  for (int i = 0; i < cells; ++i) {
    add(i, i, 0.02);
    for (const int stride : {1, side, side * side}) {
      if (i / stride % side + 1 == side) continue;
      const int j = i + stride;
      add(i, j, -std::exp(noise[i]));
      rows[j][i] = rows[i][j];
      add(j, j, 0);
      for (int e = 0; e < b * b; ++e) rows[i][i][e] -= rows[i][j][e], rows[j][j][e] -= rows[i][j][e];
    }
  }
  return compress(b, rows);
}

HostMatrix transposed(HostMatrix a) {
  const int b = a.block_size;
  BlockRows rows(a.rows());
  a.for_each([&](int i, int j, double value) {
    rows[j / b].try_emplace(i / b, b * b).first->second[j % b * b + i % b] = value;
  });
  return compress(b, rows);
}

Values multiply(const HostMatrix& a, const Values& x) {
  const std::vector<long double> y = exact_product(a, x);
  return {y.begin(), y.end()};
}

double relative_residual(const HostMatrix& a, const Values& b, const Values& x) {
  return distance(exact_product(a, x), b);
}

double relative_error(const Values& x, const Values& reference) { return distance(x, reference); }

Values direct_solve(HostMatrix a, const Values& b) {
  std::vector<int> rows, columns;
  Values values;
  a.for_each([&](int i, int j, double value) {
    rows.push_back(i);
    columns.push_back(j);
    values.push_back(value);
  });
  const int n = a.size();
  std::vector<int> offsets(n + 1), indices(values.size());
  Values entries(values.size()), x(n, NAN);
  umfpack_di_triplet_to_col(n, n, int(values.size()), rows.data(), columns.data(), values.data(), offsets.data(),
                            indices.data(), entries.data(), nullptr);
  void* symbolic = nullptr;
  void* numeric = nullptr;
  umfpack_di_symbolic(n, n, offsets.data(), indices.data(), entries.data(), &symbolic, nullptr, nullptr);
  umfpack_di_numeric(offsets.data(), indices.data(), entries.data(), symbolic, &numeric, nullptr, nullptr);
  umfpack_di_solve(UMFPACK_A, offsets.data(), indices.data(), entries.data(), x.data(), b.data(), numeric, nullptr,
                   nullptr);
  umfpack_di_free_symbolic(&symbolic);
  umfpack_di_free_numeric(&numeric);
  return x;
}

}  // namespace breccia::test
