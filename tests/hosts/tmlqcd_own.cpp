#include "tests/hosts/tmlqcd_own.hpp"

#include <algorithm>
#include <numbers>

#ifdef QL_WITH_MPI
#include <mpi.h>
#endif

using namespace stand_in;

namespace ql::hosts::tmlqcd {

// NOLINTBEGIN(readability-identifier-naming): the names are tmLQCD's.
extern "C" {
int T, LX, LY, LZ, VOLUME, VOLUMEPLUSRAND, g_nproc_t, g_nproc_x, g_nproc_y, g_nproc_z, g_proc_coords[4];
Link **g_gauge_field, **swm, **swp;
double X0, X1, X2, X3, g_c_sw, g_mu, g_mu3, g_mubar, g_epsbar, g_shift, phmc_invmaxev, g_beta;
Complex ka0;
#ifdef QL_WITH_MPI
// The adapter's header declares this name without MPI's type.
MPI_Comm communicator asm("g_cart_grid") = MPI_COMM_WORLD;
#endif
}
// NOLINTEND(readability-identifier-naming)

namespace {

const Run* present = nullptr;
Links whole_links, own_links;
Link* first_link = nullptr;
/// The contents of swm and swp on the whole lattice, and the pointers to those of this rank.
std::array<Links, 2> collected;
std::array<std::vector<Link*>, 2> own_collected;

void add_traces(Algebra& sum, const Matrix& w) {
  const Algebra traces{(w[1] + w[3]).imag(), (w[1] - w[3]).real(),
                       (w[0] - w[4]).imag(), (w[2] + w[6]).imag(),
                       (w[2] - w[6]).real(), (w[5] + w[7]).imag(),
                       (w[5] - w[7]).real(), (w[0] + w[4] - 2.0 * w[8]).imag() / std::numbers::sqrt3};
  for (int a = 0; a < 8; ++a) sum[a] += traces[a];
}

/// The factor of the leaves that turn from axis a towards axis b.
Matrix leaf_factor(int site, int a, int b) {
  if (a > b) return -1 * leaf_factor(site, b, a);
  constexpr Complex i{0, 1};
  // These are the weights of the spin components 00, 01, 11 and 10.
  const std::array<std::array<Complex, 4>, 3> pauli{{{0, -i, 0, -i}, {0, 1, 0, -1}, {-i, 0, i, 0}}};
  const int axis = a == 0 ? b : 6 - a - b;
  Matrix factor{};
  for (int spins = 0; spins < 4; ++spins) {
    const Matrix term =
        (a == 1 && b == 3 ? -1.0 : 1.0) * pauli[axis - 1][spins] * collected[a != 0][site][spins];
    for (int k = 0; k < 9; ++k) factor[k] += term[k] - dagger(term)[k];
  }
  return factor;
}

Dirac dirac(double csw, double mu, double mu_odd, double epsilon = 0) {
  Links links = whole_links;
  for (auto& of_site : links)
    for (int axis = 0; axis < 4; ++axis)
      of_site[axis] =
          std::polar(1.0, std::numbers::pi * std::array{X0, X1, X2, X3}[axis] / dims[axis]) * of_site[axis];
  const double kappa = std::abs(ka0);
  return {links, 1, kappa, (present->is("mismatch") ? 1 : 2) * kappa * csw, {mu, mu + mu_odd}, epsilon};
}

void put(Spinor* out, const Numbers& field, int parity = 1) { std::ranges::copy(half_of(field, parity), out); }

Numbers q(double csw, int sign, const Numbers& in) {
  return gamma5(dirac(csw, sign * g_mu, csw != 0 ? sign * g_mu3 : 0).schur(in, 1));
}

void apply_full(double csw, Spinor* out_even, Spinor* out_odd, Spinor* even, Spinor* odd) {
  const Numbers result = dirac(csw, g_mu, 0).full(whole_of(even, 0) + whole_of(odd));
  put(out_even, result, 0);
  put(out_odd, result);
}

using Doublet = std::array<Numbers, 2>;

/// Q tau1, which is Hermitian.
Doublet q_tau1(double csw, const Doublet& in) {
  Numbers both(2 * in[0].size());
  for (std::size_t k = 0; k < both.size(); ++k) both[k] = in[1 - k / 12 % 2][k / 24 * 12 + k % 12];
  both = phmc_invmaxev * gamma5(dirac(csw, g_mubar, 0, -g_epsbar).schur(both, 1));
  Doublet out = in;
  for (std::size_t k = 0; k < both.size(); ++k) out[k / 12 % 2][k / 24 * 12 + k % 12] = both[k];
  return out;
}

void apply_square(double csw, Spinor* out_up, Spinor* out_down, Spinor* up, Spinor* down) {
  const Doublet out = q_tau1(csw, q_tau1(csw, {whole_of(up), whole_of(down)}));
  put(out_up, out[0]);
  put(out_down, out[1]);
}

void apply_factor(double csw, Spinor* out_up, Spinor* out_down, Spinor* up, Spinor* down) {
  const Doublet in{whole_of(up), whole_of(down)};
  const Doublet out = q_tau1(csw, in);
  put(out_up, out[0] + Complex(0, -std::sqrt(g_shift)) * in[0]);
  put(out_down, out[1] + Complex(0, -std::sqrt(g_shift)) * in[1]);
}

}  // namespace

void start(const Run& run, int seed) {
  present = &run;
  std::tie(g_nproc_t, g_nproc_x, g_nproc_y, g_nproc_z) = std::tuple_cat(run.grid);
  std::ranges::copy(run.coords, g_proc_coords);
  T = dims[0] / g_nproc_t;
  LX = dims[1] / g_nproc_x;
  LY = dims[2];
  LZ = dims[3];
  VOLUMEPLUSRAND = VOLUME = volume / run.ranks;
  whole_links = random_links(seed);
  own_links.clear();
  for (int site = 0; site < volume; ++site)
    if (run.rank_of(site) == run.rank) own_links.push_back(whole_links[site]);
  first_link = own_links[0].data();
  g_gauge_field = &first_link;
  for (int i = 0; i < 2; ++i) {
    collected[i] = random_links(seed + 10 * (i + 1));
    own_collected[i].clear();
    for (int site = 0; site < volume; ++site)
      if (run.rank_of(site) == run.rank) own_collected[i].push_back(collected[i][site].data());
  }
  swm = own_collected[0].data();
  swp = own_collected[1].data();
}

std::vector<Spinor> half_of(const Numbers& field, int parity) {
  std::vector<Spinor> half(VOLUME / 2);
  Run::scatter(half.data(), field, present->sites_of(present->rank, parity));
  return half;
}

Numbers whole_of(const Spinor* half, int parity) {
  return Run::gathered(half, present->sites_of(present->rank, parity), 12);
}

int& own_forces() {
  static int calls = 0;
  return calls;
}

void add_gauge_force(int monomial, Fields* fields) {
  for (int site = 0, own = 0; site < volume; ++site) {
    if (present->rank_of(site) != present->rank) continue;
    for (int mu = 0; mu < 4; ++mu)
      for (int side = 0; side < 8; ++side) {
        if (side / 2 == mu) continue;
        const Step on{mu, 1};
        const Step back{mu, -1};
        const Step up{side / 2, 1 - side % 2 * 2};
        const Step down{up[0], -up[1]};
        for (const std::vector<Step>& loop : {std::vector{on, up, back, down},
                                              {on, on, up, back, back, down},
                                              {on, up, back, back, down, on},
                                              {on, up, up, back, down, down}}) {
          const double weight = loop.size() == 4 ? 1 + (monomial == 2 ? mu : 0) : monomial == 1 ? -0.09 : 0;
          add_traces(fields->derivative[own][mu], g_beta * weight * product_along(whole_links, site, loop));
        }
      }
    ++own;
  }
}

void add_clover_force(Fields* fields, double kappa, double csw) {
  for (int site = 0, own = 0; site < volume; ++site) {
    if (present->rank_of(site) != present->rank) continue;
    for (int mu = 0; mu < 4; ++mu)
      for (int side = 0; side < 8; ++side) {
        const Step up{side / 2, 1 - side % 2 * 2};
        const std::vector<Step> loop{{mu, 1}, up, {mu, -1}, {up[0], -up[1]}};
        // The plaquette is a leaf of each of its corners.
        for (int corner = 1, at = site; corner <= 4 && up[0] != mu; ++corner) {
          at = neighbour(at, loop[corner - 1][0], loop[corner - 1][1]);
          add_traces(fields->derivative[own][mu],
                     up[1] * kappa * csw / 4 *
                         product_along(whole_links, site, {loop.begin(), loop.begin() + corner}) *
                         leaf_factor(at, mu, up[0]) *
                         product_along(whole_links, at, {loop.begin() + corner, loop.end()}));
        }
      }
    ++own;
  }
}

void sw_all(Fields* fields, double kappa, double csw) {
  ++own_forces();
  add_clover_force(fields, kappa, present->is("other leaves") ? -csw : csw);
}

void gauge_derivative(int monomial, Fields* fields) {
  ++own_forces();
  add_gauge_force(monomial, fields);
}

void Qtm_plus_psi(Spinor* out, Spinor* in) { put(out, q(0, 1, whole_of(in))); }
void Qtm_minus_psi(Spinor* out, Spinor* in) { put(out, q(0, -1, whole_of(in))); }
void Qtm_pm_psi(Spinor* out, Spinor* in) { put(out, q(0, 1, q(0, -1, whole_of(in)))); }
void Qsw_plus_psi(Spinor* out, Spinor* in) { put(out, q(g_c_sw, 1, whole_of(in))); }
void Qsw_minus_psi(Spinor* out, Spinor* in) { put(out, q(g_c_sw, -1, whole_of(in))); }
void Qsw_pm_psi(Spinor* out, Spinor* in) { put(out, q(g_c_sw, 1, q(g_c_sw, -1, whole_of(in)))); }
void M_full(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_full(0, a, b, c, d); }
void Msw_full(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_full(g_c_sw, a, b, c, d); }
void Qtm_pm_ndpsi(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_square(0, a, b, c, d); }
void Qsw_pm_ndpsi(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_square(g_c_sw, a, b, c, d); }
void Qtm_tau1_ndpsi_sub_Ishift(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_factor(0, a, b, c, d); }
void Qsw_tau1_ndpsi_sub_Ishift(Spinor* a, Spinor* b, Spinor* c, Spinor* d) { apply_factor(g_c_sw, a, b, c, d); }

int solve_degenerate(Spinor*, Spinor*, SolverParameters, int, double, int, int, Operator*, int) {
  return own_solver;
}
int solve_mms_tm(Spinor**, Spinor*, SolverParameters*) { return own_solver; }
int solve_mms_nd(Spinor**, Spinor**, Spinor*, Spinor*, SolverParameters*) { return own_solver; }
int solve_mms_nd_plus(Spinor**, Spinor**, Spinor*, Spinor*, SolverParameters*) { return own_solver; }
int invert_clover_eo(Spinor*, Spinor*, Spinor*, Spinor*, double, int, int, int, int, SolverParameters, Link***,
                     Operator*, Operator*, int, int, int) {
  return own_solver;
}
int invert_eo(Spinor*, Spinor*, Spinor*, Spinor*, double, int, int, int, int, int, int, double*,
              SolverParameters, int, int, int, int) {
  return own_solver;
}

}  // namespace ql::hosts::tmlqcd
