// Averages of link products, each normalised to 1 on unit links. Collective.
#pragma once

#include "lattice/field.hpp"

namespace ql {

double plaquette(FieldView links);
double link_trace(FieldView links);

}  // namespace ql
