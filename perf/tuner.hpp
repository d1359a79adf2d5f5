// The search behind `quarkline tune`.
#pragma once

#include "lattice/tuning/tuning_file.hpp"
#include "perf/suites.hpp"

namespace ql {

struct Tuned {
  TuningSubject subject;
  Tuning tuning;
  /// One row for each precision, with its choices, the Schur operator's rate with them, and the gain over the
  /// defaults.
  std::vector<BenchRow> rows;
};

/// Changes one choice at a time, and keeps a change that is clearly faster when the old and new choices are
/// timed in turn. The tiles, which all precisions share, are chosen in the precision that a solve would use.
/// Choices that `setup` gives are not changed. Collective.
Tuned tune(const BenchSetup& setup);

}  // namespace ql
