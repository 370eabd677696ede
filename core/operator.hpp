// What a Krylov method needs of a matrix and of a preconditioner.
#pragma once

#include <breccia/core/amg_level.hpp>
#include <breccia/core/array.hpp>
#include <breccia/core/halo.hpp>
#include <cstdint>
#include <optional>

namespace breccia {

/// A square linear map on block vectors. Its inputs have room for the ghosts after the owned
/// entries, and it refreshes them. Calls are collective and ordered on `space()`.
template <class Scalar>
class Operator {
 public:
  virtual ~Operator() = default;
  virtual const ExecutionSpace& space() const = 0;
  virtual const Halo& halo() const = 0;
  virtual int block_size() const = 0;

  /// y = A x. The two must not overlap.
  virtual void apply(const Vector<Scalar>& x, const Vector<Scalar>& y) const = 0;
  /// r = scale (b - A x), evaluated in double and rounded once.
  virtual void residual(const Vector<const Scalar>& b, const Vector<Scalar>& x, double scale,
                        const Vector<Scalar>& r) const = 0;

  /// The scalar unknowns that this rank owns.
  std::int64_t size() const { return std::int64_t(halo().owned()) * block_size(); }
  /// The length of an input: `size()` and the ghosts.
  std::int64_t ghosted_size() const { return std::int64_t(halo().extent()) * block_size(); }
};

/// The caller's own y = A x or z = M r, on arrays in the solver's memory. Its work must be ordered
/// on the solver's execution space, or complete on return.
template <class Scalar>
using LinearMap = std::function<void(const Vector<const Scalar>& input, const Vector<Scalar>& output)>;

/// How much of its last set-up a preconditioner keeps, from least to most.
enum class Reuse {
  nothing,        ///< All is derived from the current values.
  structure,      ///< Choices made for earlier values stay, such as the coarse grids.
  coarse_levels,  ///< So do the coarse matrices.
};

struct Setup {
  Reuse reused = Reuse::nothing;
  /// The global row of a pivot block that has no inverse. `apply` is then meaningless.
  std::optional<std::int64_t> singular_row;
};

/// A linear map that approximates the inverse of the matrix it was constructed from.
/// Calls are collective and ordered on that matrix's execution space.
template <class Scalar>
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Takes in the matrix's current values, and keeps at most `reuse`: less if they have moved far.
  /// The first call must reuse nothing.
  virtual Setup update(Reuse reuse) = 0;
  /// z = M r, on the owned entries. The two may be the same vector.
  virtual void apply(const Vector<const Scalar>& r, const Vector<Scalar>& z) = 0;
  /// Its AMG hierarchy, finest level first, if it has one.
  virtual std::vector<AmgLevel> hierarchy() const { return {}; }
};

}  // namespace breccia
