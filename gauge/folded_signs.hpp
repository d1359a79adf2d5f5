// The detection of signs and phases that an application has multiplied into its links.
//
// With an odd number of colours a sign shows in the determinant. With an even number it is an element of the
// group, and cannot be told from the gauge field.
#pragma once

#include "gauge/gauge_field.hpp"

namespace ql {

/// Whether the time links already make quarks antiperiodic, either by a sign on the last time slice or by a
/// phase exp(i pi / T) on every slice. The links may be fat links, and may include staggered phases.
/// Collective.
bool holds_antiperiodic_sign(const GaugeField& gauge);

/// Refuses links that hold staggered phases, and adds `way_out` to the message. Collective.
void refuse_staggered_phases(const GaugeField& gauge, std::string_view way_out);

}  // namespace ql
