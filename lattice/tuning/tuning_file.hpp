// The file in which `quarkline tune` keeps its choices. docs/tuning.md has the format.
#pragma once

#include <string>

#include "comm/communicator.hpp"
#include "lattice/geometry/geometry.hpp"
#include "lattice/tuning/tuning.hpp"

namespace ql {

/// What a tuning was measured on, and holds for.
struct TuningSubject {
  std::string cpu, backend;
  Coord local;
  int threads;
};

std::string tuning_text(const TuningSubject& subject, const Tuning& tuning);

struct LoadedTuning {
  Tuning tuning;
  /// If not empty, why the file was ignored.
  std::string warning;
};

/// Takes from the file what `given` leaves open. Rank 0 reads it, and each rank judges it for itself. An empty
/// path names no file. Collective.
LoadedTuning load_tuning(Communicator& comm, const std::string& path, const TuningSubject& subject,
                         const Tuning& given);

}  // namespace ql
