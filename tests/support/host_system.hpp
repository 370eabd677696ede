// Plain host matrices, which the tests build and check with none of the library's code.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace breccia::test {

using Values = std::vector<double>;

/// Block CSR with row-major blocks.
struct HostMatrix {
  int block_size = 1;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  Values values;

  int rows() const { return int(offsets.size()) - 1; }
  int size() const { return rows() * block_size; }
  double& at(int entry, int r, int c) { return values[(std::size_t(entry) * block_size + r) * block_size + c]; }
  double at(int entry, int r, int c) const { return values[(std::size_t(entry) * block_size + r) * block_size + c]; }
  /// The entry of block (i, j), or -1.
  int find(int i, int j) const;

  /// Calls `visit(scalar row, scalar column, value)` for every stored value.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (int i = 0; i < rows(); ++i)
      for (int k = offsets[i]; k < offsets[i + 1]; ++k)
        for (int e = 0; e < block_size * block_size; ++e)
          visit(i * block_size + e / block_size, columns[k] * block_size + e % block_size,
                at(k, e / block_size, e % block_size));
  }
};

/// A matrix under assembly: the blocks of each row, by column.
using BlockRows = std::vector<std::map<int, Values>>;
HostMatrix compress(int block_size, const BlockRows& rows);
/// A scalar matrix that stores every given entry.
HostMatrix from_dense(const std::vector<Values>& rows);

Values random_values(std::size_t count, unsigned seed);

/// Block diagonally dominant, with an unsymmetric pattern, unsorted columns, one long row and one
/// long column. The diagonal blocks need pivoting.
HostMatrix random_matrix(int rows, int block_size, unsigned seed);

struct Reservoir {
  int nx = 12, ny = 10, nz = 6;
  int block_size = 2;
  int pressure_index = 0;
  unsigned seed = 1;
  double compressibility = 1e-3;
  double pressure_unit = 1e-6;  ///< Scales the pressure column, as SI units do.
};

/// The Jacobian of upwinded flow of `block_size` components through heterogeneous, layered rock.
HostMatrix reservoir_matrix(const Reservoir& reservoir);

/// Symmetric and positive definite: diffusion with random coefficients on a cube of that side.
HostMatrix definite_matrix(int side, int block_size);

HostMatrix transposed(HostMatrix a);
/// A x, summed in long double.
Values multiply(const HostMatrix& a, const Values& x);
/// ||b - A x|| / ||b||, in long double.
double relative_residual(const HostMatrix& a, const Values& b, const Values& x);
/// ||x - reference|| / ||reference||
double relative_error(const Values& x, const Values& reference);
/// Solves A x = b with UMFPACK.
Values direct_solve(HostMatrix a, const Values& b);

}  // namespace breccia::test
