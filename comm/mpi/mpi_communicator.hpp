#pragma once

#include <mpi.h>

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// On a duplicate of the host's communicator, so that no message of ours can meet one of its own. Collective.
std::shared_ptr<Communicator> mpi_communicator(MPI_Comm comm);

/// The communicator that a Fortran handle names.
MPI_Comm from_fortran(int handle);

}  // namespace ql
