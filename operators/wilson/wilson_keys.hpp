// The option keys of Wilson-type actions, and the parameters that they give.
#pragma once

#include "operators/fermion_action.hpp"
#include "operators/wilson/wilson_type.hpp"

namespace ql {
namespace wilson_key {

using enum OptionType;

constexpr ActionKey kappa{{"kappa", real, "",
                           "The hopping parameter, in place of mass. M is then 2 kappa times the operator with "
                           "the mass 1 / (2 kappa) - 4."}};
constexpr ActionKey mu{
    {"mu", real, "0",
     "The twisted mass, without a factor of kappa. It adds i mu g5 to M as normalised with mass."},
    0};
constexpr ActionKey mu_even{
    {"mu_even", real, "0", "A further twisted mass, which is added to mu on the even sites."}, 0};
constexpr ActionKey mu_odd{{"mu_odd", real, "0", "The same for the odd sites."}, 0};
constexpr ActionKey mu_bar{
    {"mu_bar", real, "", "A doublet's twisted mass, without a factor of kappa. It adds i mu_bar g5 tau3."}, 0};
constexpr ActionKey epsilon_bar{
    {"epsilon_bar", real, "",
     "A doublet's mass splitting, without a factor of kappa. It adds -epsilon_bar tau1."},
    0};
constexpr ActionKey xi0{{"xi0", real, "1",
                         "The bare anisotropy. The spatial hopping terms have the weight nu / xi0, and the "
                         "spatial planes of the clover term have csw / xi0.",
                         "", 1e-6},
                        1};
constexpr ActionKey nu{{"nu", real, "1", "The bare speed of light."}, 1};
constexpr ActionKey csw{{"csw", real, "",
                         "The clover coefficient, without factors of kappa or u0. It is optional for the "
                         "actions doublet and brillouin."},
                        0};
constexpr ActionKey csw_temporal{
    {"csw_temporal", real, "", "The clover coefficient of the planes with t. By default csw."}, 0};
constexpr ActionKey clover_form{
    {"clover_form", choice, "linear",
     "With K = -(csw / 2) C, the diagonal term is 4 + mass + K, or (4 + mass) exp(K / (4 + mass)).",
     "linear|exponential"}};
constexpr ActionKey cf{{"cf", real, "1", "With a time_boundary, the mass on slice 1 gains cf - 1."}, 1};
constexpr ActionKey cf_end{
    {"cf_end", real, "", "The same for the slice before the far boundary. By default cf."}, 1};

}  // namespace wilson_key

void refuse_mass_with_kappa(const Options& dirac);

/// Refuses if neither mass nor kappa is given. A missing csw counts as zero.
WilsonParameters wilson_parameters(const Options& dirac, double diagonal_shift);

}  // namespace ql
