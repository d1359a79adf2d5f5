// The application's ranks. This is the only part of the adapters that calls MPI.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "hosts/common/library.hpp"

namespace ql::hosts {

using Four = std::array<int, 4>;

/// The lattice on the application's ranks. Its axes are x, y, z and t.
class Ranks {
 public:
  /// `comm` points to the application's MPI_Comm. If it is null there is one rank, and MPI is not called.
  /// `coords` may be null, as in ql_lattice_create_mpi.
  Ranks(const void* comm, const Four& dims, const Four& grid, const int* coords,
        const std::string& options = "");
  /// Points to MPI_COMM_WORLD, or is null if MPI is not running.
  static const void* world();

  ql_lattice* lattice() const { return lattice_.get(); }
  const Four& extent() const { return extent_; }
  const Four& origin() const { return origin_; }
  std::int64_t sites() const { return std::int64_t{extent_[0]} * extent_[1] * extent_[2] * extent_[3]; }
  bool is_first() const { return origin_ == Four{}; }

  /// Both are collective.
  double sum(double own) const;
  bool any(bool own) const { return sum(own ? 1 : 0) > 0; }

 private:
  const void* comm_;
  Handle<ql_lattice> lattice_{nullptr, ql_lattice_destroy};
  Four extent_{}, origin_{};
};

[[noreturn]] void end_all_ranks();

}  // namespace ql::hosts
