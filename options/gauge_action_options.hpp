// The options of a gauge action, and those of the flow and of fattening, which act on links alone.
#pragma once

#include "base/options.hpp"
#include "gauge/action/gauge_action.hpp"
#include "gauge/observables/flow.hpp"
#include "gauge/smearing/fattening.hpp"

namespace ql {

inline constexpr OptionSpec gauge_action_specs[] = {
    {"gauge_action", OptionType::choice, "wilson",
     "The gauge action. The weight of its rectangles is 0, -1/12, -0.331 or -1.4067, in the order of the "
     "choices. one-loop-symanzik is MILC's action, which also has parallelograms.",
     "wilson|symanzik|iwasaki|dbw2|one-loop-symanzik"},
    {"beta", OptionType::real, "", "The coupling of the gauge action. For one-loop-symanzik it is 10 / g^2.",
     "", 0, 1e6},
    {"cg", OptionType::real, "1",
     "With a time_boundary, the improvement coefficient of the gauge action at t = 0.", "", 0, 1e3},
    {"cg_end", OptionType::real, "", "The same at the far boundary. By default cg.", "", 0, 1e3},
    {"rectangle", OptionType::real, "",
     "The weight c1 of the rectangles, in place of gauge_action. The plaquettes then have 1 - 8 c1.", "", -100,
     100},
    {"u0", OptionType::real, "", "The tadpole factor of one-loop-symanzik.", "", 0.1, 10},
    {"hisq_flavours", OptionType::integer, "0",
     "The number of HISQ flavours in the coefficients of one-loop-symanzik. In quarkline generate the default "
     "is that of the sea.",
     "", 0, 16},
};

inline constexpr OptionSpec flow_specs[] = {
    {"flow_time", OptionType::real, "", "The time of the Wilson flow.", "", 0, 1e4},
    {"flow_step", OptionType::real, "0.02", "The longest step of the flow.", "", 1e-4, 0.15},
};

namespace options {
extern const OptionTable gauge_action, flow, fattening;
}

/// These take any table that has their keys.
GaugeAction gauge_action_of(const Options& given);
FlowSettings flow_settings(const Options& given);
Fattening fattening_of(const Options& given);

}  // namespace ql
