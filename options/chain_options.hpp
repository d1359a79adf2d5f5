// The options of a Markov chain of links, and the settings that they give.
#pragma once

#include "hmc/checkpoint.hpp"
#include "options/tables.hpp"

namespace ql {
namespace options {
extern const OptionTable trajectory, sea_quarks, transformation, measurement;
}

/// What the user has given, for each table that concerns a chain.
struct ChainOptions {
  /// "heatbath", "hmc" or "fthmc".
  std::string algorithm;
  bool starts_from_file;
  Options updates, trajectory, dirac, sea_quarks, transformation, measurement;
};

/// Refuses options that contradict one another, or that would have no effect.
ChainSettings chain_settings(const ChainOptions& given);
/// Returns the options that define the distribution and the measurements. The others only tune the algorithm,
/// and may change when a run is resumed.
RunIdentity identity_of(const ChainOptions& given);

/// Refuses if any of these keys is given. The message says that the key does nothing without `needs`.
void refuse_unused(const Options& options, std::initializer_list<std::string_view> keys,
                   std::string_view needs);

}  // namespace ql
