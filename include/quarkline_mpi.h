/* Lattices across MPI ranks. Present only in a build with MPI; everything else is in quarkline.h.
 *
 * The host initialises and finalises MPI. Only the thread that calls the library uses MPI, so
 * MPI_THREAD_FUNNELED is enough for calls from the main thread.
 *
 * An error on one rank gives every rank the same status. There are three exceptions:
 *  - A NULL first handle names no communicator, so only that rank knows of it.
 *  - ql_apply, ql_field_apply, ql_field_axpby and ql_field_copy make no reduction. A rank with a bad array,
 *    layout or field returns its error at once and sends its neighbours NaN; every rank gets the error from its
 *    next other collective call. Nothing can check that `part`, `count` and the precision and count of the
 *    field `in` are the same on every rank: if they are not, the other ranks wait for ever.
 *  - Ranks agree on whether there is room for a field, a halo or a plan. One that cannot get even a few bytes
 *    returns QL_OUT_OF_MEMORY alone, and the others wait for it.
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
