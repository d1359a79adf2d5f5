// The file in which `quarkline tune` keeps its choices. docs/tuning.md has the format.
#pragma once

#include <string>

#include "comm/communicator.hpp"
#include "lattice/tuning/tuning.hpp"

namespace ql {

/// The set-up on which a tuning was measured. The tuning applies only to the same set-up.
struct TuningSubject {
  std::string cpu, backend;
  Coord local;
  int threads;
};

std::string tuning_text(const TuningSubject& subject, const Tuning& tuning);

struct LoadedTuning {
  Tuning tuning;
  /// Says why the file was ignored, and is otherwise empty.
  std::string warning;
};

/// Fills the choices that `given` leaves unset from the file. Rank 0 reads the file, and each rank checks it
/// against its own `subject`. With an empty path, no file is read. Collective.
LoadedTuning load_tuning(Communicator& comm, const std::string& path, const TuningSubject& subject,
                         const Tuning& given);

}  // namespace ql
