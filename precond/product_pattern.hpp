#pragma once

#include <breccia/core/pattern.hpp>

namespace breccia {

/// The pattern of the product A B, with sorted rows.
Pattern product_pattern(const ExecutionSpace& space, const Pattern& a, const Pattern& b);

}  // namespace breccia
