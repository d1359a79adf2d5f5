// Averages of link products, each normalised to 1 on unit links. The sums over sites are exact, because
// openQCD holds a file to the last digits of its plaquette. Collective.
#pragma once

#include "lattice/field.hpp"

namespace ql {

double plaquette(FieldView links);
double link_trace(FieldView links);

}  // namespace ql
