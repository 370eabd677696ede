// OPM Flow's CPR behind an interface that shows neither Dune nor Kokkos to the other.
#pragma once

#include <memory>
#include <vector>

namespace breccia::perf {

/// BiCGStab with CPR: one cycle of Dune's aggregation AMG on the pressure, and then block ILU0.
class OpmCpr {
 public:
  /// The block whose inverse combines a cell's equations into one for the pressure.
  enum class Weights {
    quasi_impes,  ///< The diagonal block.
    column_sums,  ///< The sum of the block column, which comes close to Flow's true-IMPES.
  };
  /// The settings whose best values differ from field to field.
  struct Variant {
    Weights weights;
    double correction_factor;  ///< Scales each coarse correction. Flow 2022.10 takes 1.6.
  };
  struct Setup {
    int block_size;
    int pressure_index;
    double tolerance;
    int max_iterations;
    Variant variant;
  };

  /// The pattern is block CSR, and each row's columns ascend.
  static std::unique_ptr<OpmCpr> make(const std::vector<int>& offsets, const std::vector<int>& columns,
                                      const Setup& setup);
  virtual ~OpmCpr() = default;

  /// Copies row-major blocks and a right-hand side into Dune's containers.
  virtual void load(const std::vector<double>& values, const std::vector<double>& rhs) = 0;
  /// As in Flow by default, the first call builds the aggregates and the later ones keep them.
  virtual void update() = 0;
  /// Returns the iterations taken.
  virtual int solve() = 0;
  virtual std::vector<double> solution() const = 0;
};

}  // namespace breccia::perf
