"""What the manual's code takes for granted: a host's variables, and the calls that came before."""

C_PROGRAM = """
#include <quarkline.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <quarkline_mpi.h>
#endif

static int check(int status) {
  if (status != QL_OK) exit(puts(ql_last_error()));
  return status;
}

enum { L = 4, SITES = L * L * L * L };
typedef double matrix[3][3][2];
typedef double spinors[50 * SITES][24];
static const int dims[4] = {L, L, L, L}, ranks[4] = {1, 1, 1, 1}, coords[4] = {0, 0, 0, 0};
static matrix links[4 * SITES], force[4 * SITES];
static spinors b, x;
static ql_lattice* lattice;
static ql_layout* layout;
static ql_gauge* gauge;
static ql_operator* op;
static ql_solver* solver;
@globals@

int main(void) {
#ifdef WITH_MPI
  MPI_Init(NULL, NULL);
#endif
  for (int k = 0; k < 12 * SITES; ++k) links[k / 3][k % 3][k % 3][0] = 1;
  for (int k = 0; k < 12 * SITES * 24; ++k) b[k / 24][k % 24] = k * 7919 % 101 - 50;
  @before@
  {
@example@
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
"""

LATTICE = "ql_lattice_create(&lattice, dims, NULL); ql_layout_create(&layout, lattice, NULL);"
GAUGE = LATTICE + "ql_gauge_create(&gauge, lattice, NULL); ql_gauge_import(gauge, NULL, links);"
OPERATOR = GAUGE + 'ql_operator_create(&op, gauge, "action=clover kappa=0.1 csw=1");'
PROPAGATOR = "void *propagator = x, *sources = b;"

# By words that only that example has: its global declarations, and what runs before it.
AROUND_C = {
    "ql_lattice_create(&lattice, dims, NULL);": ("", ""),
    "basis=ukqcd": ("", PROPAGATOR),
    "system=physical": ("", GAUGE + PROPAGATOR),
    "ql_force": (
        "static spinors y; int i, n = 2; double shifts[2] = {0.1, 1}, residues[2] = {1, 2}, weights[2];",
        OPERATOR + 'ql_solver_create(&solver, op, "system=schur-normal"); void* phi = b;',
    ),
    "ql_solve(solver, layout, 1, x, b);": ("", OPERATOR + "ql_solver_create(&solver, op, NULL);"),
    "sites[0].link": (
        "typedef struct { int index; matrix link[4]; } site; static site sites[SITES];",
        GAUGE,
    ),
    "ql_operator_check": (
        "",
        OPERATOR + "void *host_result = x, *spinor = b; ql_apply(op, QL_M, NULL, 1, x, b);",
    ),
    "ql_mesons": ("", OPERATOR + "void* propagator = b;"),
    "action=laplacian": ("", GAUGE + 'ql_gauge_heatbath(gauge, "beta=6 updates=3"); void* modes = x;'),
    "ql_eigensolve": (
        "static double values[50]; static ql_solver* modes;",
        OPERATOR + 'ql_gauge_heatbath(gauge, "beta=6 updates=3"); void* vectors = x;',
    ),
    "long_links": (
        "static ql_gauge *fat, *naik;",
        LATTICE + "ql_gauge_create(&fat, lattice, NULL); ql_gauge_create(&naik, lattice, NULL);"
        "void *fat_links = links, *long_links = links;",
    ),
    "get_logical_dimensions": (
        """typedef double Real; typedef struct { int index; matrix link[4]; } site; static site sites[SITES];
        static const int* get_logical_dimensions(void) { return ranks; }
        static const int* get_logical_coordinate(void) { return coords; }""",
        """ql_lattice* grid; site* lattice = sites; int nx = L, ny = L, nz = L, nt = L;
        double Kappa = 0.1, Clov_c = 1, U0 = 0.9; void *solution = x, *source = b;""",
    ),
    "NPROC1": (
        """enum { NPROC0 = 1, NPROC1 = 1, NPROC2 = 1, NPROC3 = 1, L0 = L, L1 = L, L2 = L, L3 = L };
        static int cpr[4], ipt[SITES]; static void* udfld(void) { return links; }""",
        """double m0 = 0.5, csw = 1, mu = 0.1; void *psi = x, *eta = b;
        for (int k = 0; k < SITES; ++k) ipt[k] = k / 2 + (k + k / 4 + k / 16 + k / 64) % 2 * SITES / 2;""",
    ),
    "g_nproc_x": (
        "enum { g_nproc_x = 1, g_nproc_y = 1, g_nproc_z = 1, g_nproc_t = 1, LX = L, LY = L, LZ = L, T = L };",
        """const int* g_proc_coords = coords; MPI_Comm g_cart_grid = MPI_COMM_WORLD; matrix* g_gauge_field[1] = {links};
        double g_kappa = 0.1, g_c_sw = 1, g_mu = 0.01; void *solution = x, *source = b;""",
    ),
    "QMP_get_hidden_comm": (
        """struct Ints { const int* data; const int* slice() const { return data; } };
        namespace Layout {
        Ints lattSize() { return {dims}; } Ints logicalSize() { return {ranks}; } Ints nodeCoord() { return {coords}; }
        }
        struct Field { void* data; void* getF() const { return data; } };
        struct State { Field u[4] = {{links}, {links}, {links}, {links}}; const Field* getLinks() { return u; } };
        MPI_Comm world; int QMP_comm_get_default() { return 0; }
        void QMP_get_hidden_comm(int, void** comm) { world = MPI_COMM_WORLD; *comm = &world; }""",
        "State* state = new State; Field psi{x}, chi{b};",
    ),
    "convention=cps": ("", LATTICE + "void *gauge_field = links, *out = x, *in = b; double kappa = 0.1;"),
}

# Links of zeros suit any layout.
FORTRAN_90 = """
program example
  use mpi
  use quarkline
  implicit none
  type grid
    integer :: L(4) = 4, NPE(4) = 1, i_pe(4) = 0
  end type
  type decomposition
    type(grid) :: std
  end type
  type configuration
    complex(8) :: u(100000) = 0
  end type
  type(decomposition) :: decomp
  type(configuration), save :: conf
  type(ql_lattice) :: lattice
  type(ql_layout) :: layout
  type(ql_gauge) :: gauge
  type(ql_operator) :: op
  type(ql_solver) :: solver
  complex(8), save :: x(100000), b(100000) = 1
  real(8) :: kappa = 0.1d0, csw_kappa = 0.15d0
  integer :: status
  call MPI_Init(status)
@example@
  call MPI_Finalize(status)
end program
"""

FORTRAN_77 = """
      PROGRAM EXAMPL
      INTEGER*8 LAT, LAYOUT, GAUGE, OP, SOLVER
      INTEGER DIMS(4), IERR
      COMPLEX*16 U(9216), X(3072), B(3072)
      DATA DIMS /4*4/, U /9216*(0D0, 0D0)/, B /3072*(1D0, 0D0)/
      CALL QL_LATTICE_CREATE(LAT, DIMS, ' ', IERR)
      CALL QL_GAUGE_CREATE(GAUGE, LAT, ' ', IERR)
      CALL QL_OPERATOR_CREATE(OP, GAUGE, 'action=wilson mass=1', IERR)
      CALL QL_SOLVER_CREATE(SOLVER, OP, ' ', IERR)
@example@
      END
"""
