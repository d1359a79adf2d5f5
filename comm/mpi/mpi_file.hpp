#pragma once

#include <mpi.h>

#include "comm/communicator.hpp"

namespace ql::mpi {

/// Opens a file for reading with MPI-IO. Collective.
std::unique_ptr<InputFile> open_file(Communicator& ranks, MPI_Comm comm, const std::string& path);

}  // namespace ql::mpi
