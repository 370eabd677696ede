#pragma once

#include <string_view>

namespace breccia {

/// How a solve ended.
enum class Status {
  converged,        ///< The recomputed true residual meets the tolerance.
  iteration_limit,  ///< The iterations ran out first.
  breakdown,        ///< The method can make no more progress.
  singular_block,   ///< The preconditioner met a pivot block that has no inverse.
  non_finite,       ///< The matrix or the right-hand side holds a NaN or an infinity.
  stopped,          ///< The caller's callback asked to stop.
};

constexpr std::string_view name(Status status) {
  switch (status) {
    case Status::converged: return "converged";
    case Status::iteration_limit: return "iteration_limit";
    case Status::breakdown: return "breakdown";
    case Status::singular_block: return "singular_block";
    case Status::non_finite: return "non_finite";
    case Status::stopped: return "stopped";
  }
  return "";
}

}  // namespace breccia
