#pragma once

#include <cstdint>

namespace breccia {

/// A level of an AMG hierarchy, over all ranks.
struct AmgLevel {
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  int ranks = 0;  ///< That have rows of it.
};

}  // namespace breccia
