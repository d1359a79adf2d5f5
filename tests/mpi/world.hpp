// MPI_COMM_WORLD, as the tests across ranks use it.
#pragma once

#include <vector>

#include "quarkline_mpi.h"
#include "tests/support/host.hpp"

namespace ql::test {

/// A legacy host's plain MPI_Init, and a lattice that outlives MPI_Finalize.
struct Session {
  Session() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { MPI_Finalize(); }

  int rank = 0, size = 0;
  std::vector<Host> survivors;
};

inline Session& world() {
  static Session session;
  return session;
}

inline Handle<ql_lattice> lattice_on(MPI_Comm comm, const Coord& dims, const std::string& options,
                                     const int* ranks = nullptr, const int* coords = nullptr) {
  return make(ql_lattice_create_mpi, ql_lattice_destroy, dims.data(), comm, ranks, coords, options.c_str());
}

}  // namespace ql::test
