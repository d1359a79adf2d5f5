/* Solves the clover operator on a host's own arrays, and checks the answer. C89. */
#include <math.h>
#include <quarkline.h>
#include <stdio.h>
#include <stdlib.h>

enum { SITES = 4 * 4 * 4 * 8 };

/* The plain layout: sites with x fastest, and (re, im) last. */
static double links[SITES][4][3][3][2];
static double b[SITES][4][3][2], x[SITES][4][3][2], m_x[SITES][4][3][2];

static void check(int status) {
  if (status == QL_OK) return;
  fprintf(stderr, "%s\n", ql_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  const int dims[4] = {4, 4, 4, 8};
  ql_lattice* lattice;
  ql_gauge* gauge;
  ql_operator* op;
  ql_solver* solver;
  double iterations, residual;
  int site, k;

  /* Unit links and a point source stand in for the host's own. */
  for (site = 0; site < SITES; ++site)
    for (k = 0; k < 4 * 3; ++k) links[site][k / 3][k % 3][k % 3][0] = 1;
  b[0][0][0][0] = 1;

  check(ql_lattice_create(&lattice, dims, NULL));
  check(ql_gauge_create(&gauge, lattice, NULL));
  check(ql_gauge_import(gauge, NULL, links));
  check(ql_operator_create(&op, gauge, "action=clover kappa=0.12 csw=1.769"));
  check(ql_solver_create(&solver, op, "tolerance=1e-10"));
  check(ql_solve(solver, NULL, 1, x, b));

  check(ql_solver_get(solver, "iterations", &iterations));
  check(ql_solver_get(solver, "residual", &residual));
  check(ql_apply(op, QL_M, NULL, 1, m_x, x));
  printf("%.0f iterations, residual %.1e, (M x)[0] = %.10f\n", iterations, residual, m_x[0][0][0][0]);

  ql_solver_destroy(solver);
  ql_operator_destroy(op);
  ql_gauge_destroy(gauge);
  ql_lattice_destroy(lattice);
  return fabs(m_x[0][0][0][0] - 1) <= 1e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
}
