// How much of a slow network does the overlap engine hide?
//
//   mpirun -n 2 quarkline-overlap [XxYxZxT ["lattice options"]]
//
// This program stands between the engine and MPI, through the profiling interface, and holds back every halo
// for half the time of the interior. It is a program of its own so that `quarkline` leaves that interface to
// profilers.
#include <fmt/format.h>
#include <mpi.h>

#include <optional>

#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "lattice/stencil/stencil.hpp"
#include "options/settings.hpp"
#include "perf/timing.hpp"
#include "perf/workload.hpp"

namespace {

using namespace ql;

double delay = 0;

/// Tracks the delay of one set of messages. The delay starts when MPI has really completed them, so an engine
/// that did not keep them moving during the interior would pay all of it.
struct Transit {
  const MPI_Request* requests = nullptr;
  std::optional<Stopwatch> since_arrival;
};
/// One entry tracks an exchange's receives, and the other its sends.
std::array<Transit, 2> transits;
std::size_t started = 0;

void run(const std::shared_ptr<Communicator>& comm, std::string_view dims, std::string_view words) {
  constexpr OptionSpec size_spec[] = {{"lattice", OptionType::four_integers, "", "", "", 2, max_extent}};
  Options size({"benchmark", size_spec});
  size.set("lattice", dims);
  Options options = lattice_defaults();
  options.parse(words);
  options.set("transport", "messages");
  if (comm->size() < 2) refuse("this benchmark needs at least two ranks");

  Lattice lattice(size.four_integers("lattice"), lattice_settings(options, comm->rank()), comm);
  Workload hop(lattice, {});
  constexpr double budget = 0.1;
  constexpr int pairs = 15;
  const double plain = hop.measure(budget).seconds;
  const double interior =
      plain * lattice.stencil(Precision::f64, Sites::even, nearest_neighbours()).interior_share();

  std::vector<double> slowdowns;
  for (int pair = 0; pair < pairs; ++pair) {
    delay = 0;
    const double prompt = hop.measure(budget).seconds;
    delay = comm->maximum_of(interior / 2);
    slowdowns.push_back(hop.measure(budget).seconds / prompt - 1);
  }
  const double slowdown = median(slowdowns);
  if (comm->rank() == 0)
    fmt::print(
        "hop       {:.0f} us\ninterior  {:.0f} us\ndelay     {:.0f} us\nslowdown  {:.1f}%\nhidden    {:.0f}%\n",
        1e6 * plain, 1e6 * interior, 1e6 * delay, 100 * slowdown,
        100 * std::min(1 - slowdown * plain / delay, 1.0));
}

}  // namespace

int MPI_Startall(int count, MPI_Request array_of_requests[]) {
  transits[started++ % transits.size()] = {array_of_requests, std::nullopt};
  return PMPI_Startall(count, array_of_requests);
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int* flag, MPI_Status array_of_statuses[]) {
  const int code = PMPI_Testall(count, array_of_requests, flag, array_of_statuses);
  for (Transit& transit : transits) {
    if (transit.requests != array_of_requests || *flag == 0) continue;
    if (!transit.since_arrival) transit.since_arrival.emplace();
    *flag = transit.since_arrival->seconds() >= delay ? 1 : 0;
  }
  return code;
}

int main(int argc, char** argv) {
  const World world;
  try {
    run(world.comm(), argc > 1 ? argv[1] : "16x16x16x32", argc > 2 ? argv[2] : "");
    return 0;
  } catch (const std::exception& error) {
    if (world.comm()->rank() == 0) std::fprintf(stderr, "quarkline-overlap: %s\n", error.what());
    return 1;
  }
}
