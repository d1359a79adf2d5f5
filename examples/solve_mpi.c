/* The same solve across the ranks of a communicator, each holding its own block. */
#include <quarkline_mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == QL_OK) return;
  fprintf(stderr, "%s\n", ql_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const int dims[4] = {4, 4, 4, 8};
  ql_lattice* lattice;
  ql_gauge* gauge;
  ql_operator* op;
  ql_solver* solver;
  int extent[4], origin[4];
  double residual;

  MPI_Init(&argc, &argv);
  check(ql_lattice_create_mpi(&lattice, dims, MPI_COMM_WORLD, NULL, NULL, NULL));
  check(ql_lattice_local(lattice, extent, origin));
  const int holds_origin = origin[0] + origin[1] + origin[2] + origin[3] == 0;
  const size_t reals = (size_t)extent[0] * extent[1] * extent[2] * extent[3] * 4 * 3 * 2;
  double* const spinor = calloc(reals, sizeof *spinor);
  if (spinor != NULL && holds_origin) spinor[0] = 1;

  check(ql_gauge_create(&gauge, lattice, NULL));
  check(ql_gauge_heatbath(gauge, "beta=6.0 updates=5"));
  check(ql_operator_create(&op, gauge, "action=clover kappa=0.12 csw=1.769"));
  check(ql_solver_create(&solver, op, NULL));
  /* In place. If any rank's allocation has failed, all get the same error. */
  check(ql_solve(solver, NULL, 1, spinor, spinor));
  check(ql_solver_get(solver, "residual", &residual));
  if (holds_origin) printf("residual %.1e\n", residual);

  free(spinor);
  ql_solver_destroy(solver);
  ql_operator_destroy(op);
  ql_gauge_destroy(gauge);
  ql_lattice_destroy(lattice);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
