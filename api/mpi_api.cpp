// The functions of the C API that take a communicator.
#include "api/call.hpp"

using namespace ql;
using namespace ql::api;

#ifdef QL_WITH_MPI

#include "comm/mpi/mpi_communicator.hpp"
#include "quarkline_mpi.h"

int ql_lattice_create_mpi(ql_lattice** out, const int dims[4], MPI_Comm comm, const int ranks[4],
                          const int coords[4], const char* options) {
  return creating(__func__, out,
                  [&] { create_lattice(out, dims, options, mpi_communicator(comm), ranks, coords); });
}

int ql_lattice_create_mpi_f(ql_lattice** out, const int dims[4], int comm, const int ranks[4],
                            const int coords[4], const char* options) {
  return creating(__func__, out, [&] {
    create_lattice(out, dims, options, mpi_communicator(from_fortran(comm)), ranks, coords);
  });
}

#else

int ql_lattice_create_mpi_f(ql_lattice** out, const int*, int, const int*, const int*, const char*) {
  return creating(__func__, out, [] { fail(Status::unsupported, "this library was built without MPI"); });
}

#endif
