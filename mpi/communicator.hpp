#pragma once

#include <mpi.h>

#include <breccia/core/communicator.hpp>
#include <memory>
#include <optional>

namespace breccia {

/// Collective. A Communicator on a duplicate of `comm`, so its messages meet none of the caller's.
/// MPI's errors are thrown as Error. `gpu_aware` says whether MPI takes buffers in the GPU's memory;
/// unset, Open MPI is asked, and any other is taken not to.
std::shared_ptr<const Communicator> mpi_communicator(MPI_Comm comm, std::optional<bool> gpu_aware = std::nullopt);

}  // namespace breccia
