// The search behind `quarkline tune`.
#pragma once

#include "lattice/tuning/tuning_file.hpp"
#include "perf/suites.hpp"

namespace ql {

struct Tuned {
  TuningSubject subject;
  Tuning tuning;
  /// For each precision: its choices, and the Schur operator's rate with them and with the defaults.
  std::vector<BenchRow> rows;
};

/// Changes one choice at a time, and keeps a change that is clearly faster when the two are timed in turn. The
/// tiles, which all precisions share, are chosen in the one that a solve would use. What the setup gives stays.
/// Collective.
Tuned tune(const BenchSetup& setup);

}  // namespace ql
