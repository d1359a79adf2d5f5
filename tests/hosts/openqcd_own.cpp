#include "tests/hosts/openqcd_own.hpp"

#include <algorithm>
#include <cstdlib>

using namespace stand_in;

namespace ql::hosts::openqcd {

extern "C" {
int cpr[4];
}

namespace {

constexpr std::array theta{0.4, 0.0, -0.3};

/// The even sites come first, in an order of their own.
std::vector<int> sites_of(int rank) {
  std::vector<int> sites = own().run->sites_of(rank, 0);
  std::ranges::reverse(sites);
  std::ranges::copy(own().run->sites_of(rank, 1), std::back_inserter(sites));
  return sites;
}

}  // namespace

Own& own() {
  static Own kept;
  return kept;
}

void Own::start(const Run& of, int seed) {
  run = &of;
  std::ranges::copy(of.coords, cpr);
  whole_links = random_links(seed);
  for (int site = 0; site < volume; ++site) {
    auto& of_site = whole_links[site];
    if (point_of(site)[0] == dims[0] - 1) of_site[0] = (of.is("open") ? 0 : -1) * of_site[0];
    for (int axis = 1; axis < 4; ++axis)
      of_site[axis] = std::polar(1.0, theta[axis - 1] / dims[axis]) * of_site[axis];
  }
  links.clear();
  for (const int site : of.sites_of(of.rank, 1))
    for (int axis = 0; axis < 4; ++axis)
      links.insert(links.end(), {whole_links[site][axis], whole_links[neighbour(site, axis, -1)][axis]});
}

Dirac Own::dirac(double mu) const {
  return {whole_links,
          4 + clover.mass,
          0.5,
          (run->is("mismatch") ? 0.5 : 1) * clover.csw,
          {mu, twist.is_on_even_sites != 0 ? 0 : mu},
          0,
          run->is("open")};
}

std::vector<Spinor> Own::array_of(const Numbers& field) const {
  std::vector<Spinor> array(volume / run->ranks);
  Run::scatter(array.data(), field, sites_of(run->rank));
  return array;
}

Numbers Own::whole_of(const Spinor* array) const { return Run::gathered(array, sites_of(run->rank), 12); }

void ipt_global(int* x, int* rank, int* index) {
  const int site = site_of({x[0], x[1], x[2], x[3]});
  *rank = own().run->rank_of(site);
  const std::vector<int> sites = sites_of(*rank);
  *index = static_cast<int>(std::ranges::find(sites, site) - sites.begin());
}

Link* udfld() { return own().links.data(); }
int query_flags(int query) { return query == links_hold_phases ? 1 : 0; }
Boundary bc_parms() { return {own().run->is("open") ? 0 : 3, {1, 1}, {1, 1}, {}, theta}; }
CloverParameters sw_parms() { return own().clover; }
TwistParameters tm_parms() { return own().twist; }

int sw_term(Points inverted) {
  own().inverted = inverted;
  return 0;
}

void Dw_dble(double mu, Spinor* in, Spinor* out) {
  if (own().inverted != no_points) std::abort();
  std::ranges::copy(own().array_of(own().dirac(mu).full(own().whole_of(in))), out);
}

void Dwhat_dble(double mu, Spinor* in, Spinor* out) {
  if (own().inverted != odd_points) std::abort();
  Dirac dirac = own().dirac(mu);
  dirac.mu[1] = 0;
  std::ranges::copy(own().array_of(dirac.schur(own().whole_of(in), 0)), out);
}

Spinor** reserve_wsd(int /*count*/) {
  static std::array<std::array<Spinor, volume>, 2> fields;
  static std::array pointers{fields[0].data(), fields[1].data()};
  return pointers.data();
}
int release_wsd() { return 2; }

// The adapter must take every one of these calls.
double sap_gcr(int, int, int, double, double, Spinor*, Spinor*, int*, int*) { std::abort(); }
double dfl_sap_gcr(int, int, int, double, double, Spinor*, Spinor*, int*, int*) { std::abort(); }
double dfl_sap_gcr2(int, int, int, double, double, Spinor*, Spinor*, int*, int*) { std::abort(); }
double tmcg(int, int, double, double, Spinor*, Spinor*, int*, int*) { std::abort(); }
double tmcgeo(int, int, double, double, Spinor*, Spinor*, int*, int*) { std::abort(); }
void tmcgm(int, int, double*, int, double*, Spinor*, Spinor**, int*, int*) { std::abort(); }
void dfl_modes2(int*, int*) { std::abort(); }
void dfl_update2(int, int*, int*) { std::abort(); }

}  // namespace ql::hosts::openqcd
