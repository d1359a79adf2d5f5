/* The functions that MILC 7.8 calls when it is built with WANTQUDA. Quarkline supplies them, and no QUDA is
 * involved. docs/hosts/milc.md says how to build MILC with them.
 *
 * A precision is 1 for floats and 2 for doubles. Fields hold the even sites and then the odd ones. Every call
 * is collective, and an error ends the program with a message.
 */
#ifndef QUARKLINE_QUDA_MILC_INTERFACE_H
#define QUARKLINE_QUDA_MILC_INTERFACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { QUDA_SILENT, QUDA_SUMMARIZE, QUDA_VERBOSE, QUDA_DEBUG_VERBOSE } QudaVerbosity;
typedef enum { QUDA_EVEN_PARITY, QUDA_ODD_PARITY } QudaParity;

/* The extents of the whole lattice and of the rank grid. The device is ignored. */
typedef struct {
  const int* latsize;
  const int* machsize;
  int device;
} QudaLayout_t;

typedef struct {
  QudaVerbosity verbosity;
  QudaLayout_t layout;
} QudaInitArgs_t;

/* The last two members are not read. */
typedef struct {
  int max_iter;
  QudaParity evenodd;
  int mixed_precision;
  double naik_epsilon, tadpole;
} QudaInvertArgs_t;

/* Only the filter is read, because our projection is accurate without a change of method. */
typedef struct {
  int reunit_allow_svd, reunit_svd_only;
  double reunit_svd_abs_error, reunit_svd_rel_error, force_filter;
} QudaHisqParams_t;

typedef struct {
  int su3_source;
} QudaFatLinkArgs_t;

/* The links and momenta are members of an array of structs of `size` bytes, or else arrays of their own. */
typedef struct {
  void* site;
  void* link;
  size_t link_offset;
  void* mom;
  size_t mom_offset;
  size_t size;
} QudaMILCSiteArg_t;

/* `comm` points to an MPI_Comm, or is NULL without MPI. This call comes before qudaInit. */
void qudaSetMPICommHandle(void* comm);
void qudaInit(QudaInitArgs_t arguments);
void qudaFinalize(void);
void* qudaAllocatePinned(size_t bytes);
void qudaFreePinned(void* data);

/* The hopping term D, to the sites of the given parity. The links hold all phases. */
void qudaDslash(int precision, int inner_precision, QudaInvertArgs_t arguments, const void* fat,
                const void* naik, void* source, void* result, int* iterations);

/* These solve (4 mass^2 - D^2) x = b on one parity, from the guess in x. A tolerance of 0 is not tested. */
void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments, double tolerance,
                double site_tolerance, const void* fat, const void* naik, void* source, void* solution,
                double* residual, double* site_residual, int* iterations);
void qudaInvertMsrc(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments,
                    double tolerance, double site_tolerance, const void* fat, const void* naik, void** sources,
                    void** solutions, double* residual, double* site_residual, int* iterations, int count);

/* Solves (shift - D^2) x = b for each shift. A shift with the tolerance 0 stops with the others. */
void qudaMultishiftInvert(int precision, int inner_precision, int count, double* shifts,
                          QudaInvertArgs_t arguments, const double* tolerances, const double* site_tolerances,
                          const void* fat, const void* naik, void* source, void** solutions, double* residuals,
                          double* site_residuals, int* iterations);

/* The weights are those of one link, of Naik's path, of the staples of three, five and seven links, and of
 * Lepage's. `naik`, and the `fat` of the second function, may be NULL. */
void qudaLoadKSLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void* links, void* fat,
                    void* naik);
void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void* links,
                            void* fat, void* unitary);

/* Writes to `momenta` what a step of the quark force adds to them. Each field holds X on the even sites and D X
 * on the odd ones. coefficients[i] are the weights of its one-link and three-link terms. The last `naik_count`
 * fields have a second pair, for their Naik correction. */
void qudaHisqParamsInit(QudaHisqParams_t parameters);
void qudaHisqForce(int precision, int count, int naik_count, double step, double** coefficients, void** fields,
                   const double second_weights[6], const double first_weights[6], const void* unitary,
                   const void* fat, const void* links, void* momenta);

/* Adds a step of the gauge force to the momenta. The weights are those of the plaquettes, rectangles and
 * parallelograms, and `factor` is the step times beta / 3. */
void qudaGaugeForcePhased(int precision, int count, double* weights, double factor, QudaMILCSiteArg_t* sites,
                          int has_phases);
void qudaUpdateUPhased(int precision, double step, QudaMILCSiteArg_t* sites, int has_phases);
/* Stops if a link is further from SU(3) than the tolerance. */
void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t* sites, int has_phases);

/* The momenta stay in MILC's own array, so the first does nothing. The second gives their kinetic energy, minus
 * 4 for each link. */
void qudaMomLoad(int precision, QudaMILCSiteArg_t* sites);
double qudaMomAction(int precision, QudaMILCSiteArg_t* sites);

#ifdef __cplusplus
}
#endif

#endif
