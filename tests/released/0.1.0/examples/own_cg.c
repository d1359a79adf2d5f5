/* A host that runs its own conjugate gradient across MPI ranks. Its vectors are resident fields, so that
 * nothing is converted between the first import and the last export. */
#include <math.h>
#include <quarkline_mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == QL_OK) return;
  fprintf(stderr, "%s\n", ql_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* out = a x + b y */
static void combine(ql_field* out, double a, const ql_field* x, double b, const ql_field* y) {
  const double complex_a[2] = {a, 0}, complex_b[2] = {b, 0};
  check(ql_field_axpby(out, complex_a, x, complex_b, y));
}

/* Re x^dagger y, over all ranks. */
static double dot(const ql_field* x, const ql_field* y) {
  double result[2];
  check(ql_field_dot(x, y, result));
  return result[0];
}

static ql_field* odd_field(ql_operator* op) {
  ql_field* field;
  check(ql_field_create(&field, op, "sites=odd"));
  return field;
}

/* Solves S^dagger S x = b, from x = 0. Returns the iterations. */
static int conjugate_gradient(ql_operator* op, ql_field* x, const ql_field* b, double tolerance) {
  ql_field *r = odd_field(op), *p = odd_field(op), *a_p = odd_field(op);
  check(ql_field_copy(r, b));
  check(ql_field_copy(p, b));
  double r2 = dot(r, r);
  const double goal = tolerance * tolerance * r2;
  int iterations = 0;
  for (; r2 > goal && iterations < 1000; ++iterations) {
    check(ql_field_apply(op, QL_SCHUR_NORMAL, a_p, p));
    const double alpha = r2 / dot(p, a_p), old_r2 = r2;
    combine(x, 1, x, alpha, p);
    combine(r, 1, r, -alpha, a_p);
    r2 = dot(r, r);
    combine(p, 1, r, r2 / old_r2, p);
  }
  ql_field_destroy(r);
  ql_field_destroy(p);
  ql_field_destroy(a_p);
  return iterations;
}

int main(int argc, char** argv) {
  const int dims[4] = {4, 4, 4, 8};
  ql_lattice* lattice;
  ql_gauge* gauge;
  ql_operator* op;
  int provided, rank, extent[4];

  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  check(ql_lattice_create_mpi(&lattice, dims, MPI_COMM_WORLD, NULL, NULL, NULL));
  check(ql_lattice_local(lattice, extent, NULL));
  check(ql_gauge_create(&gauge, lattice, NULL));
  check(ql_gauge_heatbath(gauge, "beta=6.0 updates=5"));
  check(ql_operator_create(&op, gauge, "action=clover kappa=0.12 csw=1.769"));

  /* This rank's odd sites. If any rank's allocation has failed, the import gives all of them the error. */
  const size_t reals = (size_t)extent[0] * extent[1] * extent[2] * extent[3] / 2 * 4 * 3 * 2;
  double* const spinor = calloc(reals, sizeof *spinor);
  if (spinor != NULL && rank == 0) spinor[0] = 1;
  ql_field *b = odd_field(op), *x = odd_field(op);
  check(ql_field_import(b, NULL, spinor));
  const int iterations = conjugate_gradient(op, x, b, 1e-10);
  check(ql_field_export(x, NULL, spinor));

  /* The true residual of what was exported. */
  check(ql_apply(op, QL_SCHUR_NORMAL, NULL, 1, spinor, spinor));
  check(ql_field_import(x, NULL, spinor));
  combine(x, 1, b, -1, x);
  const double residual = sqrt(dot(x, x));
  if (rank == 0) printf("%d iterations, residual %.1e\n", iterations, residual);

  free(spinor);
  ql_field_destroy(x);
  ql_field_destroy(b);
  ql_operator_destroy(op);
  ql_gauge_destroy(gauge);
  ql_lattice_destroy(lattice);
  MPI_Finalize();
  return residual < 2e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
