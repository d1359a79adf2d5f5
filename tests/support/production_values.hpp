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

  /// The input on all sites.
  Array input() const { return in_our_order(result.input()); }
  double error(const Array& image) const {
    return result.error(in_our_order(sites == Sites::all ? image : spread_over(image, reference_dims, sites)));
  }

  /// tmLQCD's square is gamma5 S S^dagger gamma5, which is S^dagger S with the flavours exchanged.
  Array in_our_order(Array field) const {
    if (result.part == QL_SCHUR_NORMAL)
      for (auto site = field.begin(); site != field.end(); site += 24)
        std::swap_ranges(site, site + 12, site + 12);
    return field;
  }
};

constexpr std::array<ProductionCase, 15> production_applications{{
    {"",
     Sites::all,
     {"action=clover mass=0.1 csw=1.769 clover_form=exponential",
      QL_M,
      403871.77931187296,
      {-641.7520246331719, -0.10192197570672157},
      {-3.1639481864118477, 3.9094713088011352},
      {1.20331800684038, -3.0334611361999766}}},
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
    {"time_boundary=open",
     Sites::all,
     {"action=clover mass=0.1 csw=1.769 cf=1.3 mu_even=0.05 clover_form=exponential",
      QL_M,
      343310.5086867554,
      {-752.4544536204929, -167.8044697431917},
      {0.0, 0.0},
      {0.0, 0.0}}},
    {"time_boundary=open",
     Sites::even,
     {"action=clover mass=0.1 csw=1.769 cf=1.3 mu_even=0.05 clover_form=exponential parity=even",
      QL_SCHUR,
      149970.94510710015,
      {-378.4141488245704, -71.17173827067266},
      {0.0, 0.0},
      {0.0, 0.0}}},
    {"time_boundary=sf phi=0.7,-0.2 phi_end=-1.1,0.4",
     Sites::all,
     {"action=clover mass=0.1 csw=1.769 cf=1.3 clover_form=exponential "
      "twist=0.15915494309189535,-0.0954929658551372,0.2864788975654116,0",
      QL_M,
      376266.19982749067,
      {-774.4803752996658, -77.8453884059054},
      {0.0, 0.0},
      {1.8511793987867762, -2.120823842443879}}},
    {"time_boundary=open-sf phi_end=-1.1,0.4",
     Sites::all,
     {"action=clover mass=0.1 csw=1.769 cf=1.3 cf_end=0.8 mu_even=0.05 clover_form=exponential",
      QL_M,
      369705.08460023906,
      {-779.212915553461, -80.45709804842141},
      {0.0, 0.0},
      {1.5354018120718178, -2.2746801891424884}}},
    {"time_boundary=open-sf phi_end=-1.1,0.4",
     Sites::even,
     {"action=clover mass=0.1 csw=1.769 cf=1.3 cf_end=0.8 mu_even=0.05 clover_form=exponential parity=even",
      QL_SCHUR,
      161298.68459358544,
      {-415.63565678974584, 47.051955653504535},
      {0.0, 0.0},
      {1.2496248011541669, -3.5878529798268337}}},
    {"",
     Sites::all,
     {"action=doublet mass=0.1 csw=0 mu_bar=0.15 epsilon_bar=0.11",
      QL_M,
      771517.4352944947,
      {567.8679609862502, 318.1479604387065},
      {-2.5749765700726304, -0.30592824594224605},
      {1.678025169923344, 0.10131128047217898},
      24}},
    {"",
     Sites::odd,
     {"action=doublet mass=0.1 csw=0 mu_bar=0.15 epsilon_bar=0.11",
      QL_SCHUR,
      330440.28430423624,
      {-396.4301571418816, 76.1630116144381},
      {0.0, 0.0},
      {0.0, 0.0},
      24}},
    {"",
     Sites::odd,
     {"action=doublet mass=0.1 csw=0 mu_bar=0.15 epsilon_bar=0.11",
      QL_SCHUR_NORMAL,
      6476952.5817475915,
      {-1579.1552125169421, 704.581311972463},
      {0.0, 0.0},
      {0.0, 0.0},
      24}},
    {"",
     Sites::all,
     {"action=doublet mass=0.1 csw=1.769 mu_bar=0.15 epsilon_bar=0.11",
      QL_M,
      789446.0355840373,
      {548.9767058968434, 257.954076795191},
      {-2.4150871367460365, -0.3537838502822847},
      {1.2297487779152256, -0.6033948630056045},
      24}},
    {"",
     Sites::odd,
     {"action=doublet mass=0.1 csw=1.769 mu_bar=0.15 epsilon_bar=0.11",
      QL_SCHUR,
      341089.42690269253,
      {-481.2917927314077, 40.70831574709189},
      {0.0, 0.0},
      {0.0, 0.0},
      24}},
    {"",
     Sites::odd,
     {"action=doublet mass=0.1 csw=1.769 mu_bar=0.15 epsilon_bar=0.11",
      QL_SCHUR_NORMAL,
      7580778.739581266,
      {-2056.668801793489, 378.1109868572672},
      {0.0, 0.0},
      {0.0, 0.0},
      24}},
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
