// The one function of the C API that needs MPI.
#include "api/call.hpp"
#include "comm/mpi/mpi_communicator.hpp"
#include "quarkline_mpi.h"

int ql_lattice_create_mpi(ql_lattice** out, const int dims[4], MPI_Comm comm, const int ranks[4],
                          const int coords[4], const char* options) {
  ql::api::clear(out);
  return ql::api::call(__func__, [&] {
    ql::api::create_lattice(out, dims, options, ql::mpi_communicator(comm), ranks, coords);
  });
}
