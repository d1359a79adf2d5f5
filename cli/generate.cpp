// quarkline generate: a Markov chain of links.
#include "cli/averages.hpp"
#include "cli/links.hpp"
#include "cli/run_flags.hpp"
#include "cli/tables.hpp"
#include "gauge/load.hpp"

namespace ql::cli {
namespace {

RunStart start_of(const Invocation& invocation, Lattice& lattice) {
  const Options run = invocation.options(run_flags);
  RunStart start{GaugeField(lattice), heat_bath_settings(invocation.options(options::heat_bath)).seed};
  if (run.has("gauge")) {
    GaugeFile file(lattice.comm(), run.text("gauge"),
                   read_settings(invocation.options(options::file), lattice.geometry().global));
    load_links(start.links, file);
    // Otherwise runs that each start from the last one's links would all draw the same numbers.
    start.seed ^= static_cast<std::uint64_t>(start.links.checksum());
  } else if (run.is("start", "random")) {
    start.links.set_random(start.seed);
  } else {
    start.links.set_unit();
  }
  return start;
}

Coord dims_of(const Invocation& invocation) {
  if (invocation.gives(size_flags)) return invocation.options(size_flags).four_integers("lattice");
  if (!invocation.gives(run_flags, "gauge"))
    refuse("there are no links: give --lattice XxYxZxT, or --gauge FILE to start from");
  Coord dims{};
  invocation.comm->together([&] { dims = gauge_file_dims(invocation.options(run_flags).text("gauge")); });
  return dims;
}

Json run_generate(const Invocation& invocation) {
  const RunSettings settings = run_settings(invocation);
  Lattice lattice(dims_of(invocation), invocation.lattice_settings(), invocation.comm);
  const History history = run_chain(lattice, settings, [&] { return start_of(invocation, lattice); });
  const std::array<int, axes>& dims = lattice.geometry().global;
  Json result{{"dims", dims}, {"backend", lattice.backend().name}, {"plaquettes", history.column("plaquette")}};
  result.update(averages_of(history, std::max(usually_discarded(history), settings.chain.thermalise)));
  return result;
}

void print_generate(const Json& result) {
  print_pairs({{"lattice", result["dims"]},
               {"last_plaquette", result["plaquettes"].empty() ? Json() : result["plaquettes"].back()}});
  print_averages(result);
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Generate links by heat-bath or by hybrid Monte Carlo",
          .flags = {{&size_flags},
                    {&options::heat_bath},
                    {&run_flags},
                    {&trajectory_flags},
                    {&options::dirac,
                     {"c1", "c3", "phases", "parity", "schur", "compression", "ape_steps", "alpha"}},
                    {&sea_flags},
                    {&transformation_flags},
                    {&measurement_flags},
                    {&options::gauge_output, {"sequence"}, "out_"},
                    {&options::file},
                    {&options::lattice}},
          .files = {},
          .run = run_generate,
          .print = print_generate,
          .takes_config = true};
}

}  // namespace ql::cli
