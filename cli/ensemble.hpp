// The gauge files of an ensemble, which a command measures one after another.
#pragma once

#include "cli/links.hpp"
#include "measure/derived.hpp"

namespace ql::cli {

/// The flag --order.
extern const OptionTable ensemble_flags;

struct Ensemble {
  /// The members `dims`, and those of the boundary in time.
  Json lattice;
  /// For each file in the order given, an object with its name as `file`, and with its measurements.
  Json configurations;
  /// The places in that list of the configurations to average, in the order of the Markov chain. Links that are
  /// in several files appear once.
  std::vector<std::size_t> chain;

  /// The number or the list with this key, for each configuration of the chain.
  Samples samples(const std::string& key) const;
  /// The names of the chain's files.
  Json averaged_files() const;
};

/// Returns the measurements of the file at this place among the command's arguments, as an object.
using MeasureFile = FunctionRef<Json(std::size_t place, const Links& links)>;

/// Measures each of the command's files, and reports its progress. A file that is missing or has another size
/// is refused before the first is measured. Collective.
Ensemble measure_ensemble(const Invocation& invocation, MeasureFile measure);

/// Warns of the named quantities whose error is only a lower bound, if there are any.
void warn_of_lower_bounds(const Log& log, const Ensemble& ensemble,
                          const std::vector<NamedEstimate>& estimates);

}  // namespace ql::cli
