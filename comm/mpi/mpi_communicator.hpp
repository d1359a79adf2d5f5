#pragma once

#include <mpi.h>

#include <memory>

#include "comm/communicator.hpp"

namespace ql {

/// Makes a Communicator from a duplicate of the application's `comm`, so that the library's messages cannot be
/// confused with the application's. Collective.
std::shared_ptr<Communicator> mpi_communicator(MPI_Comm comm);

/// The communicator that a Fortran handle names.
MPI_Comm from_fortran(int handle);

}  // namespace ql
