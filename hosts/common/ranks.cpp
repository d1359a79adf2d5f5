#include "hosts/common/ranks.hpp"

#include <cstdlib>

#include "hosts/common/time_shares.hpp"

#ifdef QL_WITH_MPI
#include "quarkline_mpi.h"
#endif

namespace ql::hosts {

Ranks::Ranks(const void* comm, const Four& dims, const Four& grid, [[maybe_unused]] const int* coords,
             const std::string& options)
    : comm_(grid != Four{1, 1, 1, 1} ? comm : nullptr) {
  ql_lattice* made = nullptr;
#ifdef QL_WITH_MPI
  if (comm != nullptr)
    check(ql_lattice_create_mpi(&made, dims.data(), *static_cast<const MPI_Comm*>(comm), grid.data(), coords,
                                options.c_str()));
#endif
  if (made == nullptr && grid != Four{1, 1, 1, 1})
    stop(
        "the application runs on several ranks, which needs its communicator and a build of Quarkline with "
        "MPI");
  if (made == nullptr) check(ql_lattice_create(&made, dims.data(), options.c_str()));
  lattice_.reset(made);
  check(ql_lattice_local(made, extent_.data(), origin_.data()));
  if (is_first()) TimeShare::report_at_exit();
}

const void* Ranks::world() {
#ifdef QL_WITH_MPI
  static const MPI_Comm comm = MPI_COMM_WORLD;
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running != 0) return &comm;
#endif
  return nullptr;
}

double Ranks::sum(double own) const {
#ifdef QL_WITH_MPI
  if (comm_ != nullptr)
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, *static_cast<const MPI_Comm*>(comm_));
#endif
  return own;
}

void end_all_ranks() {
#ifdef QL_WITH_MPI
  if (Ranks::world() != nullptr) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
#endif
  std::_Exit(EXIT_FAILURE);
}

}  // namespace ql::hosts
