// Results that openQCD 2.4.2 and tmLQCD 6.1.0 computed for the actions of production ensembles, on the fields
// of reference_values.hpp.
#pragma once

#include "tests/support/reference_values.hpp"

namespace ql::test {

struct ProductionCase {
  const char* lattice;
  /// The sites of the input and of the result, which counts as zero on the others.
  Sites sites;
  ReferenceCase result;

  Array input() const { return part_of(result.input(), reference_dims, sites); }
  double error(const Array& image) const {
    return result.error(sites == Sites::all ? image : spread_over(image, reference_dims, sites));
  }
};

constexpr std::array<ProductionCase, 3> production_applications{{
    {"",
     Sites::all,
     {"action=clover mass=0.1 csw=1.769 mu_even=0.05",
      QL_M,
      394163.18180700165,
      {-636.2480549099204, -5.737516575911929},
      {-3.1345839342161543, 3.9086965430104295},
      {1.14652149695731, -2.9621030678000064}}},
    {"",
     Sites::even,
     {"action=clover mass=0.1 csw=1.769 mu_even=0.05 parity=even",
      QL_SCHUR,
      171328.2764898629,
      {-242.77917737220463, -112.45713214916448},
      {-2.2295883878459914, -0.7006062450414113},
      {1.7732634278941968, -3.764185664129976}}},
    {"",
     Sites::odd,
     {"action=clover mass=0.1 csw=1.769 mu=0.05 mu_odd=0.2",
      QL_SCHUR,
      172356.2075845578,
      {-373.52653232399666, 235.26945420936158},
      {0.0, 0.0},
      {0.0, 0.0}}},
}};

}  // namespace ql::test
