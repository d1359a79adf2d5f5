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

/// How many ranks the launcher says there are: 1 without a launcher, and 0 if it does not say.
std::int64_t launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const char* value = std::getenv(name)) return parse_integer(value).value_or(0);
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr ? 0 : 1;
}

}  // namespace

#ifdef QL_WITH_MPI

World::World() : comm_(serial_communicator()) {
  // One rank needs no MPI. MPI_Init would take a third of a second, and aborts where MPI's run-time cannot
  // start, as in an interactive Slurm step.
  if (launched_ranks() == 1) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  comm_ = mpi_communicator(MPI_COMM_WORLD);
}

World::~World() {
  comm_.reset();
  if (launched_ranks() != 1) MPI_Finalize();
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
