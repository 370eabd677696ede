#include <gtest/gtest.h>

#include <breccia/tests/mpi/world.hpp>
#include <breccia/tests/support/ranks.hpp>

namespace breccia::test {

void on_world(const std::function<void(const Ranks&)>& body) {
  for (const int count : {3, 18}) {  // past 16, coarse levels are gathered in two steps
    SCOPED_TRACE(std::to_string(count) + " ranks");
    on_ranks(count, body);
  }
}

}  // namespace breccia::test
