// Several ranks in one thread, which take turns, so that distributed code is tested without MPI.
#pragma once

#include <breccia/core/communicator.hpp>
#include <functional>
#include <memory>

namespace breccia::test {

/// Runs `body` on each of `count` ranks. A rank that throws, or ranks that make different numbers
/// of collective calls, fail the test.
void on_ranks(int count, const std::function<void(const std::shared_ptr<const Communicator>&)>& body);

}  // namespace breccia::test
