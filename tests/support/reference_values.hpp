// Results that Grid computed on formula_links(reference_dims), from the spinor formula(2).
#pragma once

#include <algorithm>
#include <array>

#include "quarkline.h"
#include "tests/support/arrays.hpp"

namespace ql::test {

constexpr Coord reference_dims{6, 4, 8, 12};

struct ReferenceCase {
  const char* options;
  int part;
  double norm2;
  /// formula(3)^dagger result, and the result's first and last numbers.
  Complex probe, first, last;
  /// Numbers at a site of the input.
  int site_size = 12;

  Array input() const { return formula(2, volume(reference_dims) * site_size); }

  /// The worst of the four errors, each relative to the size that its number typically has.
  double error(const Array& result) const {
    const double typical = std::sqrt(norm2 / static_cast<double>(result.size()));
    return std::max({std::abs(dot(result, result).real() / norm2 - 1),
                     std::abs(dot(formula(3, std::ssize(result)), result) - probe) / std::sqrt(norm2),
                     std::abs(result.front() - first) / typical, std::abs(result.back() - last) / typical});
  }
};

constexpr std::array<ReferenceCase, 13> reference_applications{{
    {"action=wilson mass=0.1 boundary=1,1,1,1",
     QL_M,
     385467.46263773344,
     {-477.5023382054028, -54.24924488082203},
     {-3.4916485728147366, 1.8627995088232412},
     {1.98756358876799, -2.463433890356396}},
    {"action=wilson mass=0.1",
     QL_M,
     385227.07540945115,
     {-570.7231968049521, -47.54636704334854},
     {-3.2991428428565506, 3.9854849271100656},
     {0.9163015057472887, -3.448968493288086}},
    {"action=wilson mass=0.1",
     QL_M + QL_DAGGER,
     385282.809859552,
     {-253.72576275764902, 82.51753763387875},
     {-2.154281962898108, -0.6611961917194566},
     {0.3761494143694164, -3.063862157136648}},
    {"action=wilson mass=0.1 twist=0.25,0,-0.5,0",
     QL_M,
     385235.1501677269,
     {-503.6978361289291, -7.466496248986214},
     {-2.65030206296046, 3.665100346261542},
     {0.7509513583963435, -3.609165556666733}},
    {"action=clover mass=0.1 csw=1.769",
     QL_M,
     394121.20579797303,
     {-637.0965412958446, -6.370849780010057},
     {-3.139253409529957, 3.937629322770027},
     {1.1934670424810703, -2.9466858013295}},
    {"action=mobius mass=0.04 m5=1.8 ls=6 b=1 c=0",
     QL_M,
     1664113.5775747225,
     {436.36394075295084, 375.38773368302776},
     {-2.86184225588103, -1.031659602662382},
     {-4.147807088524135, -0.2549973478929121},
     72},
    {"action=mobius mass=0.04 m5=1.8 ls=6 b=1.5 c=0.5",
     QL_M,
     3130255.2988118604,
     {958.8775926783651, 695.9220236689257},
     {-4.466758849673124, -1.7131934630777903},
     {-6.42211046962687, -0.054403141554605405},
     72},
    {"action=mobius mass=0.04 m5=1.8 ls=6 b=1.5 c=0.5",
     QL_M + QL_DAGGER,
     3131110.333270069,
     {552.2151592009077, 373.9470985510259},
     {-2.1706414606225843, -1.261756673479009},
     {-3.9308572650027047, -2.2839690088291995},
     72},
    {"action=staggered mass=0.1 boundary=1,1,1,1",
     QL_M,
     9205.009667167278,
     {45.905644612206565, -44.11938445962634},
     {-0.7571288842446178, -2.0085834819396178},
     {0.7041599660962692, 0.11990743281720159},
     3},
    {"action=staggered mass=0.1 c1=9/8 c3=-1/24 boundary=1,1,1,1",
     QL_M,
     11733.58379475314,
     {53.599961033332875, -45.667835563098684},
     {-0.8311174237493761, -2.260019720861244},
     {0.7705778967121569, 0.16580797782870046},
     3},
    // The rest are from an independent implementation in NumPy.
    {"action=clover mass=0.1 csw=1.769 mu=0.05",
     QL_M,
     394167.4772104158,
     {-634.6571075524257, -5.531730113424876},
     {-3.1345839342161548, 3.908696543010429},
     {1.1465214969573099, -2.9621030678000055}},
    {"action=brillouin mass=0.1",
     QL_M,
     77321.50243379854,
     {-291.01051171591195, 4.98798634150077},
     {-1.3057563558310623, 0.7063172190070421},
     {0.7376232090415685, -2.0119572535791517}},
    {"action=brillouin mass=0.1 csw=1 stout_steps=1 rho=0.1",
     QL_M,
     79735.09844754488,
     {-340.57781152832956, 23.68905627351397},
     {-1.0407751682245199, 0.7024158862987658},
     {0.7397171529351761, -2.009813960836211}},
}};

/// The result is the smeared links.
constexpr ReferenceCase reference_stout{"stout_steps=1 rho=0.1",
                                        0,
                                        27647.99999999983,
                                        {-7.074327012367836, 33.86043574906726},
                                        {0.8213352671717049, 0.03328985594266645},
                                        {0.9411424440561009, 0.04218221343905071}};

/// M^-1, solved to 1e-14.
constexpr ReferenceCase reference_inverse{"action=clover mass=0.1 csw=1.769",
                                          QL_M,
                                          1769.946027738959,
                                          {-18.690121352080094, 2.6856970173512975},
                                          {-0.12520489520839012, -0.25244093033769494},
                                          {-0.00035080307745639916, -0.3543648029912171}};

/// From a source of quarks to quarks, solved to 1e-14.
constexpr ReferenceCase reference_propagator{"action=mobius mass=0.04 m5=1.8 ls=6 b=1.5 c=0.5",
                                             QL_M,
                                             1933.8208013225612,
                                             {-4.260109940267707, 17.314146787367417},
                                             {-0.209707346803434, -0.17791904450429225},
                                             {-0.15993539596302228, 0.14048504484843843}};

}  // namespace ql::test
