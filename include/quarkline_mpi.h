/* Lattices across MPI ranks. Present only in a build with MPI; everything else is in quarkline.h.
 *
 * The host initialises and finalises MPI. Only the thread that calls the library uses MPI, so
 * MPI_THREAD_FUNNELED is enough for calls from the main thread.
 *
 * Ranks compare their calls, and an error on one rank gives every rank the same status. Only a NULL first
 * handle cannot, since it names no communicator. A rank that fails to allocate even a few bytes releases the
 * others with QL_OUT_OF_MEMORY, and the lattice and its handles can then only be destroyed.
 */
#ifndef QUARKLINE_MPI_H
#define QUARKLINE_MPI_H

#include <mpi.h>

#include "quarkline.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A lattice of global extents `dims` on the ranks of `comm`, which is duplicated and may be freed afterwards.
 * `ranks` is the rank grid: it must divide dims and leave an even x extent. `coords` is this rank's place in
 * it. If coords is NULL, ranks follow one another with x fastest; if ranks is NULL too, the grid is the option
 * "ranks" or is chosen. ql_lattice_local gives the resulting block. Collective. */
QL_API int ql_lattice_create_mpi(ql_lattice** out, const int dims[4], MPI_Comm comm, const int ranks[4],
                                 const int coords[4], const char* options);

#ifdef __cplusplus
}
#endif

#endif
