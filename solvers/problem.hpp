#pragma once

#include <breccia/core/system.hpp>
#include <optional>

namespace breccia {

/// All that the caller has said of a system, but for the options.
template <class Scalar>
struct Problem {
  Problem(const BlockMatrix<Scalar>& a, std::optional<BlockMatrix<Scalar>> stand_in)
      : system(a), second(std::move(stand_in)) {}

  const BlockMatrix<Scalar>& factorised() const { return second ? *second : system.matrix; }
  /// The problem as the caller gave it.
  const Problem& given() const { return original != nullptr ? *original : *this; }

  System<Scalar> system;
  std::optional<BlockMatrix<Scalar>> second;  ///< To factorise in place of A.
  Vector<Scalar> weights;                     ///< For CPR, or empty.
  bool has_weights = false;                   ///< Also on a rank without rows.
  LinearMap<Scalar> preconditioner;
  const Problem* original = nullptr;  ///< If this is its transpose.
};

}  // namespace breccia
