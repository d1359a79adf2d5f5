#include "comm/world.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#ifdef QL_WITH_MPI
#include "comm/mpi/mpi_communicator.hpp"
#endif

#include "base/text.hpp"

namespace ql {
namespace {

/// How many ranks the launcher says there are; 0 without one. MPI_Init alone would work too, but takes a third
/// of a second to find out, and fails where MPI's run-time cannot start.
std::int64_t launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const char* value = std::getenv(name)) return parse_integer(value).value_or(1);
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr ? 1 : 0;
}

}  // namespace

#ifdef QL_WITH_MPI

World::World() : comm_(serial_communicator()) {
  if (launched_ranks() == 0) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  comm_ = mpi_communicator(MPI_COMM_WORLD);
}

World::~World() {
  comm_.reset();
  if (launched_ranks() > 0) MPI_Finalize();
}

std::string mpi_description() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string first(split(text.data(), ",\n").front());
  std::ranges::replace(first, '\t', ' ');
  return first;
}

#else

World::World() : comm_(serial_communicator()) {}

World::~World() = default;

std::string mpi_description() { return "none"; }

#endif

void World::check_launch() const {
  if (launched_ranks() > comm_->size())
    fail(Status::unsupported,
         "{} ranks were launched, but they cannot reach one another: this build's MPI is {}", launched_ranks(),
         mpi_description());
}

}  // namespace ql
