// The masses that quarkline spectrum takes from the correlators of an ensemble, and how it prints them.
#pragma once

#include "cli/ensemble.hpp"
#include "measure/plateau.hpp"

namespace ql::cli {

/// The ranges of the fits, and --ca.
extern const OptionTable analysis_flags;

class SpectrumAnalysis {
 public:
  /// `masses` names those to be fitted, out of pion, rho, nucleon, delta, pcac and residual. Refuses a flag for
  /// any other.
  SpectrumAnalysis(const Invocation& invocation, std::vector<std::string> masses);

  /// Refuses a range that the flags give, if it leaves the effective masses.
  void require_ranges_within(TimeReach reach) const;
  /// Returns an object with the members `correlators`, `effective_masses` and `masses`. It warns of each mass
  /// or error that the data do not determine.
  Json analyse(const Ensemble& ensemble, TimeReach reach) const;

 private:
  std::optional<TimeRange> given_range(const std::string& mass) const;
  MassCurve curve_of(const std::string& mass, const Ensemble& ensemble, TimeReach reach) const;

  Options flags_;
  Log log_;
  std::vector<std::string> masses_;
};

/// Prints those three members of a result as tables.
void print_analysis(const Json& result);

}  // namespace ql::cli
