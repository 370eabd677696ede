#pragma once

#include <memory>
#include <vector>

namespace breccia {

/// UMFPACK's LU factors of a square scalar matrix in compressed rows, on the host.
class SparseLu {
 public:
  /// Analyses the pattern, whose rows must be sorted.
  SparseLu(std::vector<int> offsets, std::vector<int> columns);

  /// Returns false if the matrix is singular.
  bool factorise(const std::vector<double>& values);
  /// Solves with the last factors, which must be nonsingular.
  void solve(const std::vector<double>& b, std::vector<double>& x);

 private:
  std::vector<int> offsets_;
  std::vector<int> columns_;
  std::vector<double> control_;
  std::shared_ptr<void> symbolic_;
  std::shared_ptr<void> numeric_;
  std::vector<int> index_work_;
  std::vector<double> value_work_;
};

}  // namespace breccia
