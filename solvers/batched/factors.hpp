#pragma once

#include <breccia/solvers/batched/crew.hpp>
#include <cstdint>

namespace breccia::batched {

/// Where a batch's factors are kept, interleaved as the crew has it.
template <class Scalar>
struct FactorStorage {
  Scalar* values;
  std::uint8_t* pivot_rows;
};

/// The LU factors of a crew's systems, made and used in panels of `Width` columns. Systems that fit
/// one panel stay in registers; the others go through the storage, left-looking.
///
/// Rows never move. Step k picks a pivot among the rows that are still open, and leaves in column k
/// the multipliers of the open rows, the pivot's reciprocal, and U's entries in the earlier pivots' rows.
template <class Crew, int Width, bool OnePanel>
class Factors {
 public:
  using Scalar = typename Crew::Scalar;
  using Real = typename Crew::Real;
  using Index = typename Crew::Index;
  using Mask = typename Crew::Mask;
  using Column = typename Crew::Column;

  KOKKOS_FORCEINLINE_FUNCTION Factors(const Crew& crew, const FactorStorage<Scalar>& storage)
      : crew_(crew), storage_(storage) {
    for (int r = 0; r < crew_.rows(); ++r) pivot_rows_[r] = Index{};
  }

  /// Factors with scaled partial pivoting, and returns the Status. An entry's merit as a pivot is its
  /// size relative to the 1-norm of its row in the matrix. With `keep`, the factors are stored for `load`.
  KOKKOS_FORCEINLINE_FUNCTION Index factor(const Scalar* matrices, bool keep) {
    Column weight;
    const Mask non_finite = weigh_rows(matrices, weight);
    Mask doubtful{};
    for (int r = 0; r < crew_.rows(); ++r) {
      steps_[r] = Index{} + (crew_.row(r) < crew_.size() ? max_size : -1);
      const Real square = weight[r] * weight[r];  // rows are not too far apart if no square is out of range
      doubtful = doubtful || square < 2 * tiny || square > 1 / (2 * tiny);
    }
    for (int first = 0; first <= last_panel(); first += Width) {
      if constexpr (!OnePanel) {
        if (first > 0) read_panel(matrices, first);
        for (int k = 0; k < first; k += depth) catch_up(k);
      }
      BRECCIA_UNROLL
      for (int c = 0; c < Width; ++c) {
        if (first + c >= crew_.size()) continue;  // after a break, hipcc would not unroll
        for (int half = 2 * (first + c); half < 2 * (first + c + 1); ++half) {
          crew_.look_ahead(matrices, half);
          if (keep || !OnePanel) crew_.look_ahead(storage_.values, half);
        }
        const Real merit = eliminate(first, c, weight);
        doubtful = doubtful || !sound(merit, 2);  // the margin covers the rounding of the merit
      }
      if (keep || !OnePanel) store_panel(first);
    }
    if (keep) crew_.store(storage_.pivot_rows, 1, 0, pivot_rows_);
    Mask singular{};
    // Only the copy is indexed at run time, so the original can stay in registers.
    if (crew_.any_system(doubtful && !non_finite)) singular = Factors(*this).lost_a_pivot(weight);
    const Index status = singular ? int(Status::singular_block) : Index{} + int(Status::converged);
    return non_finite ? int(Status::non_finite) : status;
  }

  KOKKOS_FORCEINLINE_FUNCTION void load() {
    loaded_ = true;
    crew_.load(storage_.pivot_rows, 1, 0, pivot_rows_);
    if (OnePanel) load_panel(0);
  }

  /// Solves for x, using up y, which holds b. Returns the Status, given that of the factors.
  KOKKOS_FORCEINLINE_FUNCTION Index solve(Column& y, Column& x, Index status) {
    typename Crew::template Array<Mask> open;
    for (int r = 0; r < crew_.rows(); ++r) open[r] = Index{} == 0;
    for (int first = 0; first <= last_panel(); first += Width) {
      if (!OnePanel) load_panel(first);
      BRECCIA_UNROLL
      for (int c = 0; c < Width; ++c) {
        if (first + c >= crew_.size()) continue;
        const Index p = crew_.get(pivot_rows_, first + c);
        if (loaded_) crew_.look_ahead(storage_.values, first + c);
        const Real known = crew_.pick(y, p);
        for (int r = 0; r < crew_.rows(); ++r) {
          open[r] = open[r] && p != crew_.row(r);
          y[r] = open[r] ? y[r] - panel_[c][r] * known : y[r];
        }
      }
    }
    Real unknown{};
    for (int r = 0; r < crew_.rows(); ++r) x[r] = unknown;
    for (int first = last_panel(); first >= 0; first -= Width) {
      if (first < last_panel()) load_panel(first);
      BRECCIA_UNROLL
      for (int c = Width - 1; c >= 0; --c) {
        if (first + c >= crew_.size()) continue;
        const Index p = crew_.get(pivot_rows_, first + c);
        if (loaded_) crew_.look_ahead(storage_.values, 2 * crew_.size() - 1 - (first + c));
        unknown = crew_.pick(y, p) * crew_.pick(panel_[c], p);
        crew_.set(x, first + c, unknown);
        subtract(crew_, y, panel_[c], unknown);  // spoils only rows that are done with
      }
    }
    // Every unknown enters the last one found, so that one is finite only if all are.
    status = status == int(Status::converged) && !finite<Crew>(unknown) ? int(Status::non_finite) : status;
    for (int r = 0; r < crew_.rows(); ++r) x[r] = status == int(Status::converged) ? x[r] : Scalar(NAN);
    return status;
  }

 private:
  /// A CPU is limited by its stores, and so takes several steps for each.
  static constexpr int depth = on_gpu ? 1 : 4;
  /// A pivot is lost if it is below this share of the terms that were subtracted to make it.
  static constexpr Scalar rounding = 4 * epsilon<Scalar>;
  /// Merits and multipliers below this lose their digits to underflow.
  static constexpr Scalar tiny = smallest_normal<Scalar>;

  /// Whether a pivot of this merit needs no closer look.
  KOKKOS_FORCEINLINE_FUNCTION static Mask sound(Real merit, Scalar margin = 1) {
    return merit > margin * 1024 * epsilon<Scalar> && merit < 1 / (margin * epsilon<Scalar>);
  }
  KOKKOS_FORCEINLINE_FUNCTION int last_panel() const { return OnePanel ? 0 : (crew_.size() - 1) / Width * Width; }

  KOKKOS_FORCEINLINE_FUNCTION void read_panel(const Scalar* matrices, int first) {
    BRECCIA_UNROLL
    for (int c = 0; c < Width; ++c) crew_.read_column(matrices, first + c, panel_[c]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void load_panel(int first) {
    BRECCIA_UNROLL
    for (int c = 0; c < Width; ++c) crew_.load(storage_.values, crew_.size(), first + c, panel_[c]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store_panel(int first) const {
    BRECCIA_UNROLL
    for (int c = 0; c < Width; ++c) crew_.store(storage_.values, crew_.size(), first + c, panel_[c]);
  }

  /// Finds the reciprocals of the rows' 1-norms, and whether a norm is not finite. It goes
  /// backwards, and so leaves the first panel read.
  KOKKOS_FORCEINLINE_FUNCTION Mask weigh_rows(const Scalar* matrices, Column& weight) {
    for (int r = 0; r < crew_.rows(); ++r) weight[r] = Real{};
    for (int first = last_panel(); first >= 0; first -= Width) {
      read_panel(matrices, first);
      BRECCIA_UNROLL
      for (int c = 0; c < Width; ++c)
        for (int r = 0; r < crew_.rows(); ++r) weight[r] += Crew::abs(panel_[c][r]);
    }
    Mask non_finite{};
    for (int r = 0; r < crew_.rows(); ++r) {
      non_finite = non_finite || !finite<Crew>(weight[r]);
      weight[r] = 1 / (weight[r] > 0 ? weight[r] : 1);
    }
    return crew_.any_member(non_finite);
  }

  /// Takes the step of the panel's column c, and returns the pivot's merit.
  KOKKOS_FORCEINLINE_FUNCTION Real eliminate(int first, int c, const Column& weight) {
    const int k = first + c;
    Column& column = panel_[c];
    const Pivot<Real, Index> pivot =
        crew_.best([&](int r) { return column[r] * weight[r]; }, [&](int r) { return steps_[r] == max_size; });
    crew_.set(pivot_rows_, k, pivot.row);
    const Real value = crew_.pick(column, pivot.row), reciprocal = 1 / value;
    Column multipliers;
    for (int r = 0; r < crew_.rows(); ++r) {
      const Mask chosen = pivot.row == crew_.row(r);
      steps_[r] = chosen ? k : steps_[r];
      // Rounded as a division would be, so that rows which are multiples of one another cancel exactly.
      const Real quotient = column[r] * reciprocal;
      const Real rounded = quotient + (column[r] - quotient * value) * reciprocal;
      multipliers[r] = steps_[r] == max_size ? rounded : 0;
      column[r] = steps_[r] == max_size ? rounded : (chosen ? reciprocal : column[r]);
    }
    BRECCIA_UNROLL
    for (int later = 0; later < Width; ++later) {
      if (later <= c) continue;
      if (later % 4 == 0 && first + later >= crew_.size()) break;  // passes over most of the padding
      subtract(crew_, panel_[later], multipliers, crew_.pick(panel_[later], pivot.row));
    }
    return pivot.merit;
  }

  /// Applies `depth` stored steps, from k on, in one pass over the panel.
  KOKKOS_FORCEINLINE_FUNCTION void catch_up(int k) {
    Real u[depth][Width];
    BRECCIA_UNROLL
    for (int s = 0; s < depth; ++s) {
      const Index p = crew_.get(pivot_rows_, k + s);
      BRECCIA_UNROLL
      for (int c = 0; c < Width; ++c) u[s][c] = crew_.pick(panel_[c], p);
      BRECCIA_UNROLL
      for (int t = 0; t < s; ++t) {
        const Real l = crew_.pick(storage_.values, p, k + t);
        BRECCIA_UNROLL
        for (int c = 0; c < Width; ++c) u[s][c] -= l * u[t][c];
      }
    }
    for (int r = 0; r < crew_.rows(); ++r) {
      Real l[depth];
      BRECCIA_UNROLL
      for (int s = 0; s < depth; ++s) {
        const Real stored = crew_.load(storage_.values, r, k + s);
        l[s] = steps_[r] > k + s ? stored : 0;
      }
      BRECCIA_UNROLL
      for (int c = 0; c < Width; ++c) {
        BRECCIA_UNROLL
        for (int s = 0; s < depth; ++s) panel_[c][r] -= l[s] * u[s][c];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Real entry(Index row, int j) const {
    return OnePanel ? crew_.pick(panel_[j], row) : crew_.pick(storage_.values, row, j);
  }

  /// Whether some pivot is zero, not finite, or no more than the rounding error of sum |l_kj u_jk|.
  /// The scales of the rows and columns cancel in that comparison, unless they are so far apart that
  /// a merit or a multiplier may have underflowed.
  KOKKOS_FORCEINLINE_FUNCTION Mask lost_a_pivot(const Column& weight) const {
    Mask lost{};
    Real least = Real{} + Scalar(INFINITY), most{};
    for (int k = 0; k < crew_.size(); ++k) {
      const Index p = crew_.get(pivot_rows_, k);
      const Real reciprocal = Crew::abs(entry(p, k));
      const Real own = crew_.pick(weight, p), merit = own / reciprocal;
      least = own < least ? own : least;
      most = own > most ? own : most;
      lost = lost || merit < tiny || least / most < tiny;
      const Mask doubtful = !lost && !sound(merit);
      if (!crew_.any_system(doubtful)) continue;
      Real terms{};
      for (int j = 0; j < k; ++j) {
        const Real l = entry(p, j);
        terms += Crew::abs(l * entry(crew_.get(pivot_rows_, j), k));
      }
      lost = lost || (doubtful && !(reciprocal > 0 && terms * reciprocal < 1 / rounding));
    }
    return lost;
  }

  Crew crew_;
  FactorStorage<Scalar> storage_;
  bool loaded_ = false;
  Column panel_[Width];
  typename Crew::template Array<Index> pivot_rows_;  ///< Entry k is the row of step k's pivot.
  typename Crew::template Array<Index> steps_;       ///< While factoring, its inverse; `max_size` for an open row.
};

}  // namespace breccia::batched
