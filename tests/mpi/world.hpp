#pragma once

#include <breccia/core/communicator.hpp>
#include <functional>
#include <memory>

namespace breccia::test {

using Ranks = std::shared_ptr<const Communicator>;

/// Runs `body` on each rank: of the MPI job in test-mpi, and of several simulated ones in test-ranks.
void on_world(const std::function<void(const Ranks&)>& body);

}  // namespace breccia::test
