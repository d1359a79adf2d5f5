/* Quarkline: lattice QCD Dirac operators and solvers. This header is C89.
 *
 * Every int result is a status: QL_OK, or an error that this thread's ql_last_error explains. A call that
 * fails leaves its handles usable. Handles are opaque, any number can be alive, and they can be destroyed in
 * any order. One thread at a time may use a lattice and the handles made from it. Numbers that are passed in
 * must be finite, and a `count` is at most 4096.
 *
 * Options are "key=value" words, and NULL means none; docs/options.md lists them.
 *
 * Axes are x, y, z, t, the gamma basis is DeGrand-Rossi, and a site is even when x + y + z + t is:
 *
 *   H psi(x) = sum_mu (1 - g_mu) U_mu(x) psi(x + mu) + (1 + g_mu) U_mu(x - mu)^dagger psi(x - mu)
 *   given mass:   M = (4 + mass) + i mu g5 - (csw / 2) C - H / 2
 *   given kappa:  M = 1 + 2 i kappa mu g5 - kappa csw C - kappa H
 *
 * docs/operators.md gives the other actions.
 *
 * A NULL layout is the plain one: complex doubles in C order, links [t][z][y][x][mu][row][col] and spinors
 * [t][z][y][x][spin][colour]. Domain-wall spinors are [t][z][y][x][s][spin][colour], and staggered ones
 * [t][z][y][x][colour]. A doublet has its flavour in the place of s. An array of one parity holds that parity's
 * sites in the same order. Several fields follow one another.
 *
 * With a GPU back end, an array of links or spinors may be in that GPU's memory; see docs/gpu.md.
 *
 * Under MPI each rank holds its own block of the lattice. A call marked "collective" is made by every rank of
 * the lattice, in the same order.
 */
#ifndef QUARKLINE_H
#define QUARKLINE_H

#if defined(__GNUC__)
#define QL_API __attribute__((visibility("default")))
#else
#define QL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Statuses. The numbers never change. */
enum {
  QL_OK = 0,
  QL_INVALID_ARGUMENT = 1, /* a bad handle, option, number or array, or a missing parameter */
  QL_NOT_CONVERGED = 2,    /* the tolerance was missed; x holds the best solution found */
  QL_OUT_OF_MEMORY = 3,
  QL_BAD_FILE = 4,    /* cannot be read or written, of unknown format, truncated or corrupt */
  QL_UNSUPPORTED = 5, /* valid, but not on this CPU or in this build */
  QL_SINGULAR = 6,    /* the diagonal term has no inverse, or a set-up has met a singular matrix */
  QL_INTERNAL_ERROR = 7,
  QL_MISMATCH = 8,   /* the application's operator is not ours, or a set-up is another operator's */
  QL_INTERRUPTED = 9 /* the function of ql_lattice_set_interrupt asked for it */
};

/* Parts of an operator. Adding QL_DAGGER gives the adjoint, which for a hop also exchanges the parities of
 * input and output: QL_HOP_EO + QL_DAGGER is (H_eo)^dagger, to odd sites from even ones. */
enum {
  QL_M = 0, /* on all sites */
  QL_DAGGER = 1,
  QL_HOP_EO = 2,  /* plain H, with no factor, to even sites from odd ones */
  QL_HOP_OE = 4,  /* to odd sites from even ones */
  QL_SITE_EE = 6, /* the diagonal term: M without its hops */
  QL_SITE_OO = 8,
  QL_SITE_INVERSE_EE = 10,
  QL_SITE_INVERSE_OO = 12,
  QL_SCHUR = 14,         /* S = M_oo - M_oe M_ee^-1 M_eo, or as the options "parity" and "schur" say */
  QL_NORMAL = 16,        /* M^dagger M */
  QL_SCHUR_NORMAL = 18,  /* S^dagger S */
  QL_PARITY_NORMAL = 20, /* staggered: M^dagger M on the sites of "parity" */
  /* mobius: between its fields and four-dimensional quarks, on all sites, and with no adjoint */
  QL_WALL_SOURCE = 22,     /* from a source of quarks to the right-hand side of M */
  QL_WALL_QUARKS = 24,     /* from a solution to its quarks */
  QL_MIDPOINT_QUARKS = 26, /* to the like half way between the walls */
  QL_PAULI_VILLARS = 256   /* mobius: added to a part, puts 1 for the mass */
};

/* The two ways along an axis. */
enum { QL_FORWARD = 0, QL_BACKWARD = 1 };

/* Levels of log messages. */
enum { QL_LOG_WARNING = 1, QL_LOG_INFO = 2, QL_LOG_PROGRESS = 3 };

typedef struct ql_lattice ql_lattice;
typedef struct ql_layout ql_layout;
typedef struct ql_gauge ql_gauge;
typedef struct ql_field ql_field;
typedef struct ql_operator ql_operator;
typedef struct ql_solver ql_solver;

typedef void (*ql_log_function)(int level, const char* message, void* context);
typedef int (*ql_interrupt_function)(void* context);

/* The message of this thread's latest failed call, valid until its next one; "" if none has failed. */
QL_API const char* ql_last_error(void);

/* "major.minor.patch" */
QL_API const char* ql_version(void);

/* The N of SU(N) that the library was built for: 3, unless QUARKLINE_COLOURS chose another. */
QL_API int ql_colours(int* colours);

/* ---- Lattices ---- */

/* A lattice on this process alone. Every extent is even.
 *
 * The option time_boundary gives it open or Schroedinger-functional boundaries. Every function then takes
 * spinors as zero on the boundary slices, and gives zeros there. The links that a boundary fixes keep their
 * values and have no force. Sums and means over sites or plaquettes cover only those that exist. */
QL_API int ql_lattice_create(ql_lattice** out, const int dims[4], const char* options);

/* ql_lattice_create_mpi of quarkline_mpi.h, given a communicator's Fortran handle. In a build without MPI it is
 * QL_UNSUPPORTED. Collective. */
QL_API int ql_lattice_create_mpi_f(ql_lattice** out, const int dims[4], int comm, const int ranks[4],
                                   const int coords[4], const char* options);

/* This rank's block: its extents, and the global coordinates of its first site. Either may be NULL. */
QL_API int ql_lattice_local(ql_lattice* lattice, int extent[4], int origin[4]);

/* The name of the back end in use. The string is never freed. */
QL_API int ql_lattice_backend(ql_lattice* lattice, const char** name);

/* Sends this rank's log messages to `function`, on the calling thread. NULL stops them. */
QL_API int ql_lattice_set_log(ql_lattice* lattice, ql_log_function function, void* context);

/* Makes solves, set-ups and other long calls ask `function` now and then, on the calling thread. If it returns
 * anything but 0 on any rank, the call ends with QL_INTERRUPTED on all, and its results are undefined. The
 * function must not call the library. NULL stops the asking. Collective. */
QL_API int ql_lattice_set_interrupt(ql_lattice* lattice, ql_interrupt_function function, void* context);

/* ---- Layouts: how the application's arrays are ordered ---- */

/* A layout describes both spinors and links; docs/layouts.md explains its options. With the option "separate",
 * an array argument is a list of pointers. Collective. */
QL_API int ql_layout_create(ql_layout** out, ql_lattice* lattice, const char* options);

/* Sets a numerical option, such as "link_site_stride", or one component of it. Collective. */
QL_API int ql_layout_set(ql_layout* layout, const char* key, double value);

/* Orders the sites by the application's own table, which is copied. Entry i is the position of the i-th local
 * site in the lexical order of "axis_order". Positions count from `base`, which is 0 or 1. Collective. */
QL_API int ql_layout_set_sites(ql_layout* layout, const int* table, int base);

/* Gives the application's own Euclidean gamma matrices of x, y, z and t: 4 times 4 x 4 complex numbers (re,
 * im). `order` is "row-major", as in C, or "column-major", as in Fortran. Collective. */
QL_API int ql_layout_set_gammas(ql_layout* layout, const double* gammas, const char* order);

/* ---- Links ---- */

/* A gauge field with no links yet. Collective. */
QL_API int ql_gauge_create(ql_gauge** out, ql_lattice* lattice, const char* options);

/* Copies links in. They need not be unitary, but must be finite. Operators made from `gauge` use them from
 * their next call on. Links that a boundary in time fixes are overwritten, and links that show another boundary
 * than the lattice's may be refused. After an error the earlier links are kept. Collective. */
QL_API int ql_gauge_import(ql_gauge* gauge, const ql_layout* layout, const void* links);

/* Copies the links out. Collective. */
QL_API int ql_gauge_export(ql_gauge* gauge, const ql_layout* layout, void* links);

/* The extents of a NERSC, MILC, ILDG, SciDAC, openQCD or DDalphaAMG file. */
QL_API int ql_file_dims(const char* path, int dims[4]);

/* Imports the links of such a file, after verifying its checksum, the figures in its header, and that the
 * links are unitary. Files that say that they hold fat or long links need not be. Collective. */
QL_API int ql_gauge_read(ql_gauge* gauge, const char* path, const char* options);

/* Writes the links as ILDG, NERSC, MILC or openQCD. Unless the option "overwrite" says otherwise, it replaces
 * only a file of the kind that it writes, here one that holds a single gauge field. After an error, or if the
 * job is killed, any old file is whole. Collective. */
QL_API int ql_gauge_write(ql_gauge* gauge, const char* path, const char* options);

/* Runs heat-bath updates of a gauge action, each followed by overrelaxation. A gauge field with no
 * links starts from unit ones. The random numbers depend on the seed, the site, the links that were last
 * imported or read, and the number of updates since then. Collective. */
QL_API int ql_gauge_heatbath(ql_gauge* gauge, const char* options);

/* Sets `out` to the links of `in` after stout or APE smearing. They may be the same. An operator can also smear
 * its own links, with the same options. Collective. */
QL_API int ql_gauge_smear(ql_gauge* out, ql_gauge* in, const char* options);

/* Sets `out` to the links of `in` in Coulomb or Landau gauge. They may be the same. `transformation` may be
 * NULL. It gets g, for which the new links are g(x) U_mu(x) g(x + mu)^dagger, as complex doubles in the order
 * [t][z][y][x][row][col]. After QL_NOT_CONVERGED, both hold what has been reached. Collective. */
QL_API int ql_gauge_fix(ql_gauge* out, ql_gauge* in, const char* options, void* transformation);

/* Sets `fat` to a weighted sum of the staples of `in`, and `naik`, which may be NULL, to the products of three
 * links in a row. Either may be `in`. This is for an application that makes its own improved links; the actions
 * asqtad and hisq need no such call. Collective. */
QL_API int ql_gauge_fatten(ql_gauge* fat, ql_gauge* naik, ql_gauge* in, const char* options);

/* Sets `out` to the links of `in` after the Wilson flow. They may be the same. Collective. */
QL_API int ql_gauge_flow(ql_gauge* out, ql_gauge* in, const char* options);

/* The mean energy density and the topological charge, both from the clover leaves. Collective. */
QL_API int ql_gauge_field_strength(ql_gauge* gauge, double* energy, double* charge);

/* The mean of Re tr P / N over all plaquettes. Those within a boundary in time count half. Collective. */
QL_API int ql_gauge_plaquette(ql_gauge* gauge, double* plaquette);

/* ---- Operators ---- */

/* Collective. */
QL_API int ql_operator_create(ql_operator** out, ql_gauge* gauge, const char* options);

/* Sets a numerical option, or one component of it ("twist_x"). Setting "mass" unsets "kappa", and the reverse.
 * Collective. */
QL_API int ql_operator_set(ql_operator* op, const char* key, double value);

/* Takes the links for one role from another gauge field. The roles are "clover", and "long" for the
 * three-link term of a staggered operator, whose own links are then the fat ones. Collective. */
QL_API int ql_operator_set_links(ql_operator* op, const char* role, ql_gauge* gauge);

/* out = part in, in 64 bits, for `count` fields. The part decides whether an array holds all sites or one
 * parity. out may be the same array as in, but must not overlap it otherwise. Collective. */
QL_API int ql_apply(ql_operator* op, int part, const ql_layout* layout, int count, void* out, const void* in);

/* Holds `result`, the application's own `part` of the field `in`, against ours. If they differ by more than
 * rounding, the status is QL_MISMATCH and ql_last_error says which conventions would explain it. QL_M and a
 * random `in` tell the most. `difference` gets |ours - result| / |ours|, and may be NULL. Collective. */
QL_API int ql_operator_check(ql_operator* op, int part, const ql_layout* layout, const void* result,
                             const void* in, double* difference);

/* ---- Solvers ---- */

/* Collective. */
QL_API int ql_solver_create(ql_solver** out, ql_operator* op, const char* options);

/* Sets a numerical option, such as "tolerance". Collective. */
QL_API int ql_solver_set(ql_solver* solver, const char* key, double value);

/* Gives the solver these options in place of all its earlier ones. It keeps its multigrid set-up, so that one
 * set-up can serve several systems and stopping rules. Collective. */
QL_API int ql_solver_configure(ql_solver* solver, const char* options);

/* Solves A x = b for `count` sources, A being the solver's "system". Each x meets the tolerance on
 * |b - A x| / |b|, recomputed in 64 bits for x as it is returned. Sources are solved several at a time where
 * that is faster. x may be the same array as b, but must not overlap it otherwise. Collective. */
QL_API int ql_solve(ql_solver* solver, const ql_layout* layout, int count, void* x, const void* b);

/* Solves (A^dagger A + shifts[i]) x_i = b for one source and `count` shifts, none negative, in any order. A is
 * M for the systems "full" and "normal", and S for "schur" and "schur-normal". With "parity-normal",
 * A^dagger A is M^dagger M on one parity. `tolerances` has one entry per
 * shift; NULL means the solver's own. A shift with the tolerance 0 meets the least of the others, and is
 * iterated for as long as any other shift is. Multigrid may finish the lightest shifts. x must not overlap b.
 * Collective. */
QL_API int ql_solve_shifts(ql_solver* solver, const ql_layout* layout, int count, const double* shifts,
                           const double* tolerances, void* x, const void* b);

/* Makes now what the next solve would make first: the set-up of method=multigrid, or the modes of "deflate".
 * Solves keep it, and bring it up to date when the operator has changed. Collective. */
QL_API int ql_solver_setup(ql_solver* solver);

/* Writes the set-up of method=multigrid, making it if need be, as safely as ql_gauge_write. Collective. */
QL_API int ql_solver_write_setup(ql_solver* solver, const char* path);

/* Reads one, which any ranks, back end and mass may have written. If it is for other links or another matrix,
 * the status is QL_MISMATCH. A file that is refused leaves the old set-up. Collective. */
QL_API int ql_solver_read_setup(ql_solver* solver, const char* path);

/* The `count` lowest eigenvalues of A^dagger A, rising and each as often as it occurs, and orthonormal
 * eigenvectors. A is as in ql_solve_shifts. Each |A^dagger A v - value v| is at most "tolerance" times the
 * largest eigenvalue, before v is rounded to the layout's precision. `vectors` may be NULL.
 *
 * With action=laplacian they are those of M itself on each time slice. `values` is then [count][t], for all t
 * of the whole lattice, and vector i holds mode i of every slice, with norm one on each. Collective. */
QL_API int ql_eigensolve(ql_solver* solver, const ql_layout* layout, int count, double* values, void* vectors);

/* Copies in `count` low modes, which later solves deflate; 0 drops them. They are those of A^dagger A, but for
 * "full" and "physical" with an even-odd action those of the asymmetric S^dagger S, on one parity. Poor ones
 * cost time and no accuracy. Collective. */
QL_API int ql_solver_deflate(ql_solver* solver, const ql_layout* layout, int count, const void* vectors);

/* Of the latest solve, set-up or eigensolve: "iterations" (summed over sources; with shifts, all that were
 * made), "residual" (the largest true relative residual), "applications" (of M or S, to one source each),
 * "seconds", "gflops", and "setup_seconds", which the others leave out. */
QL_API int ql_solver_get(ql_solver* solver, const char* key, double* value);

/* "iterations" or "residual" of one source, shift or eigenvector, counted from 0. With stop=sites,
 * "site_residual" is the number that this rule limits. */
QL_API int ql_solver_get_at(ql_solver* solver, const char* key, int index, double* value);

/* ---- An application's own HMC ----
 *
 * The force of a function S of the links is the traceless anti-Hermitian F with
 *
 *   d/dt S(exp(t X) U) = -2 sum_{x, mu} tr(X_mu(x) F_mu(x))
 *
 * for all such X. So dU/dt = P U and dP/dt = -F conserve S - sum tr P^2. It is written as the layout's links
 * are, without their boundary phases, and is on the links before the operator's stout smearing and
 * fattening. Momenta P are passed in the same way. Every action but brillouin has a force. */

/* The value and the force of the gauge action that the options name. Either may be NULL. Collective. */
QL_API int ql_gauge_action(ql_gauge* gauge, const char* options, const ql_layout* layout, double* value,
                           void* force);

/* The same for the sum over sites and over `count` loops of weights[i] (1 - Re tr(loop i) / N). Each loop is a
 * word of up to eight steps x, y, z and t, with capitals for the steps backward: "xyXY xxyXXY" names a
 * plaquette and a rectangle. No rotated loops are added. Collective. */
QL_API int ql_gauge_loops(ql_gauge* gauge, const char* loops, int count, const double* weights,
                          const ql_layout* layout, double* value, void* force);

/* The force of the sum over sites and planes of Re tr(X Q) at fixed X, where Q is the sum of the four
 * plaquettes at the site that turn from the plane's first axis towards its second. This is the last step of a
 * clover force, for an application that collects X itself. `tensor` holds the anti-Hermitian X as complex
 * doubles in the order [t][z][y][x][plane][row][col], whatever the layout, with the planes xy, xz, xt, yz, yt
 * and zt. Collective. */
QL_API int ql_gauge_clover_force(ql_gauge* gauge, const ql_layout* layout, void* force, const void* tensor);

/* Sets each link U to exp(step P) U, where P is the traceless anti-Hermitian part of its momentum. Collective.
 */
QL_API int ql_gauge_update(ql_gauge* gauge, const ql_layout* layout, double step, const void* momenta);

/* Projects each link to SU(N), by making its rows orthonormal one after another. `change` gets the most that
 * any entry has changed, and may be NULL. Collective. */
QL_API int ql_gauge_reunitarise(ql_gauge* gauge, double* change);

/* The force of sum_i weights[i] Re y_i^dagger A x_i at fixed y and x, for `count` pairs. A is QL_M or QL_SCHUR,
 * to which QL_DAGGER and QL_PAULI_VILLARS may be added. For S = phi^dagger (A^dagger A + shift)^-1 phi, x is
 * that solution, y = A x, and the weight is -2. y and x may be the same. For staggered quarks A may also be
 * QL_HOP_EO or QL_HOP_OE. Collective. */
QL_API int ql_force(ql_operator* op, int part, const ql_layout* layout, int count, const double* weights,
                    void* force, const void* y, const void* x);

/* The sum of ln |det| of QL_SITE_EE or QL_SITE_OO over its sites, and the force of that. Two clover flavours
 * have -2 times it in their action. `force` may be NULL. Not for mobius, where it is constant. Collective. */
QL_API int ql_site_log_det(ql_operator* op, int part, const ql_layout* layout, double* value, void* force);

/* These three make one force out of many terms, which costs little more than the force of one. The first two
 * add the terms of ql_force, or weight times ln |det|, to a sum that the operator keeps. Its masses and its
 * naik_epsilon may be changed between the calls, but not its links. The third writes the force, and empties the
 * sum. If the clover term has links of its own, `clover_force` gets the force on those, and `force` the rest.
 * It may be NULL if the two gauge fields hold the same links, and `force` then gets both, as in ql_force.
 * If one of these calls fails, the sum may be lost. ql_force_finish then fails, as it does for any
 * empty sum, and all the terms must be added again. Collective. */
QL_API int ql_force_add(ql_operator* op, int part, const ql_layout* layout, int count, const double* weights,
                        const void* y, const void* x);
QL_API int ql_force_add_log_det(ql_operator* op, int part, double weight);
QL_API int ql_force_finish(ql_operator* op, const ql_layout* layout, void* force, void* clover_force);

/* ---- Resident fields: spinors kept in the library's own order, so that calls convert nothing ---- */

/* Zero spinors of the kind that `op` acts on, for any operator of that kind on the same lattice. The options
 * give their "sites", "precision" and "count". Collective. */
QL_API int ql_field_create(ql_field** out, ql_operator* op, const char* options);

/* Copies the field's "count" spinors in or out. Collective. */
QL_API int ql_field_import(ql_field* field, const ql_layout* layout, const void* data);
QL_API int ql_field_export(const ql_field* field, const ql_layout* layout, void* data);

/* Writes a field on all sites as SciDAC or NumPy, in our basis, and as safely as ql_gauge_write. With
 * `sources`, which may be NULL, the SciDAC file is a USQCD propagator of source and sink pairs. Collective. */
QL_API int ql_field_write(const ql_field* field, const ql_field* sources, const char* path,
                          const char* options);

/* The extents of such a file, and the number of its fields without their sources. */
QL_API int ql_field_file_count(const char* path, int dims[4], int* count);

/* Reads what ql_field_write wrote. `sources` may be NULL. After an error both keep their numbers. Collective.
 */
QL_API int ql_field_read(ql_field* field, ql_field* sources, const char* path, const char* options);

/* out = in. They may differ in precision. If one holds all sites and the other one parity, that parity alone is
 * copied. Collective. */
QL_API int ql_field_copy(ql_field* out, const ql_field* in);

/* out = a x + b y, for fields of one shape, any of which may be the same. a and b hold one complex number
 * (re, im) per spinor. A field whose coefficient is zero is not read. Collective. */
QL_API int ql_field_axpby(ql_field* out, const double* a, const ql_field* x, const double* b,
                          const ql_field* y);

/* x^dagger y, with the terms of all sites summed in 64 bits: one complex number (re, im) per spinor.
 * Collective. */
QL_API int ql_field_dot(const ql_field* x, const ql_field* y, double* result);

/* ql_apply on resident fields, in their precision. out and in must be different fields. Collective. */
QL_API int ql_field_apply(ql_operator* op, int part, ql_field* out, const ql_field* in);

/* ql_solve on resident 64-bit fields. x and b must be different fields. Collective. */
QL_API int ql_field_solve(ql_solver* solver, ql_field* x, const ql_field* b);

/* ---- Measurements; docs/measurements.md has the formulas ----
 *
 * The arrays and fields cover all sites. Where a function takes an operator, its arrays hold that operator's
 * quarks, which for mobius are four-dimensional. In the first four functions, out may be in. */

/* out(x) = U_mu(x) in(x + mu) if `way` is QL_FORWARD, and U_mu(x - mu)^dagger in(x - mu) if it is QL_BACKWARD.
 * The axis mu counts from 0 for x. The links and the boundary are the operator's, after its stout or APE
 * smearing. Collective. */
QL_API int ql_shift(ql_operator* op, int axis, int way, const ql_layout* layout, int count, void* out,
                    const void* in);
QL_API int ql_field_shift(ql_operator* op, int axis, int way, ql_field* out, const ql_field* in);

/* Gaussian smearing, on all time slices or on one. It takes the operator's boundary and its gauge field, whose
 * links are smeared only as these options say. Collective. */
QL_API int ql_smear(ql_operator* op, const char* options, const ql_layout* layout, int count, void* out,
                    const void* in);
QL_API int ql_field_smear(ql_operator* op, const char* options, ql_field* out, const ql_field* in);

/* The number of sources into which the options dilute a noise field. */
QL_API int ql_noise_count(ql_operator* op, const char* options, int* count);

/* Writes those sources, from number `first` on. They are noise in the layout's own basis, and depend on neither
 * ranks nor threads. A resident field may also have one parity. Collective. */
QL_API int ql_noise(ql_operator* op, const char* options, int first, const ql_layout* layout, int count,
                    void* out);
QL_API int ql_field_noise(ql_field* field, const char* options, int first);

/* The rest are sums over the sites of each time slice, with the weight exp(-i p x). `momenta` holds three
 * integers n for each p = 2 pi n / L. Every rank gets the whole `result`, as complex numbers (re, im) in C
 * order, where t runs over the whole lattice. G_n is the product of g_x, g_y, g_z and g_t, in this order, for
 * the bits 0 to 3 that are set in n. So n runs to 15, and G_15 is the g5 of these formulas, whatever the option
 * gamma5 says. All are collective. */

/* x_i^dagger G_n y_i for `count` pairs, as [i][momentum][n][t]. Fields without spin have only n = 0. */
QL_API int ql_contract(ql_operator* op, const ql_layout* layout, int count, const void* x, const void* y,
                       int momentum_count, const int* momenta, double* result);
QL_API int ql_field_contract(const ql_field* x, const ql_field* y, int momentum_count, const int* momenta,
                             double* result);

/* tr(g5 a^dagger g5 G_m b G_n), as [momentum][m][n][t]. A propagator is a spinor field for each spin and colour
 * of the source, with the colour faster. Both of its spins are in the layout's basis. A resident field
 * remembers the basis through which it, or the field that it was computed from, was imported. */
QL_API int ql_mesons(ql_lattice* lattice, const ql_layout* layout, const void* a, const void* b,
                     int momentum_count, const int* momenta, double* result);
QL_API int ql_field_mesons(const ql_field* a, const ql_field* b, int momentum_count, const int* momenta,
                           double* result);

/* tr(G_n C), as [2][momentum][n][t]. C is first the spin matrix of the proton's correlator, and then that of
 * the delta of three up quarks. */
QL_API int ql_baryons(ql_lattice* lattice, const ql_layout* layout, const void* up, const void* down,
                      int momentum_count, const int* momenta, double* result);
QL_API int ql_field_baryons(const ql_field* up, const ql_field* down, int momentum_count, const int* momenta,
                            double* result);

/* ---- Destruction. NULL is ignored. Collective, and harmless after MPI_Finalize. ---- */

QL_API void ql_lattice_destroy(ql_lattice* lattice);
QL_API void ql_layout_destroy(ql_layout* layout);
QL_API void ql_gauge_destroy(ql_gauge* gauge);
QL_API void ql_field_destroy(ql_field* field);
QL_API void ql_operator_destroy(ql_operator* op);
QL_API void ql_solver_destroy(ql_solver* solver);

#ifdef __cplusplus
}
#endif

#endif
