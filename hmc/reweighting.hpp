// The factors that turn the weight which a chain samples into that of the quarks' determinants.
#pragma once

#include "hmc/flavours.hpp"

namespace ql {

/// A number that is measured on the links of a sea after each trajectory. Collective.
struct SeaMeasurement {
  std::string name;
  std::function<double(Sea&, TrajectoryNoise&)> measure;
};

/// An unbiased estimate, from so many noise vectors, of each factor that the flavours need. `weight_light`
/// undoes a regulator, and `weight_strange` the error of a fixed rational function.
std::vector<SeaMeasurement> reweighting_factors(const Flavours& flavours, int vectors);

/// The sign of det S of the single flavour, or 0 if it could not be decided.
SeaMeasurement sign_of_determinant(const Quarks& single, const MonomialSolves& solves);

}  // namespace ql
