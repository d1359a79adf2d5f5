#pragma once

#include <mpi.h>

#include "comm/communicator.hpp"

namespace ql::mpi {

/// Opens a file with MPI-IO. Collective.
std::unique_ptr<ParallelFile> open_file(Communicator& ranks, MPI_Comm comm, const std::string& path,
                                        FileAccess access);

}  // namespace ql::mpi
