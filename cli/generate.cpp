// quarkline generate: a Markov chain of links.
#include <filesystem>

#include "cli/averages.hpp"
#include "cli/links.hpp"
#include "cli/run_flags.hpp"
#include "cli/tables.hpp"
#include "gauge/load.hpp"

namespace ql::cli {
namespace {

RunStart start_of(const Invocation& invocation, Lattice& lattice) {
  const Options run = invocation.options(run_flags);
  RunStart start{GaugeField(lattice),
                 heat_bath_settings(invocation.options(options::heat_bath)).seed,
                 {run.has("gauge") ? "file" : run.text("start")}};
  if (run.has("gauge")) {
    GaugeFile file(lattice.comm(), run.text("gauge"),
                   read_settings(invocation.options(options::file), lattice.geometry().global));
    load_links(start.links, file);
    // The seed depends on the links. Otherwise runs that each start from the previous run's links would all
    // draw the same random numbers.
    start.seed ^= static_cast<std::uint64_t>(start.links.checksum());
    start.origin.first = number_in_series(run.text("gauge"), invocation.path(run_flags, "out"))
                             .value_or(file.header().provenance.sequence.value_or(0));
  } else if (run.is("start", "random")) {
    start.links.set_random(start.seed);
  } else {
    start.links.set_unit();
  }
  return start;
}

Coord dims_of(const Invocation& invocation) {
  if (invocation.gives(size_flags)) return invocation.options(size_flags).four_integers("lattice");
  const std::string gauge = invocation.path(run_flags, "gauge");
  const std::string checkpoint = invocation.path(run_flags, "checkpoint");
  Coord dims{};
  invocation.comm->together([&] {
    if (std::error_code unreadable; gauge.empty() && !std::filesystem::exists(checkpoint, unreadable))
      refuse("there are no links: give --lattice XxYxZxT, or --gauge FILE to start from");
    dims = gauge.empty() ? checkpoint_dims(checkpoint) : gauge_file_dims(gauge);
  });
  return dims;
}

Json run_generate(const Invocation& invocation) {
  const RunSettings settings = run_settings(invocation);
  Lattice lattice(dims_of(invocation), invocation.lattice_settings(), invocation.comm);
  const ChainState last = run_chain(lattice, settings, [&] { return start_of(invocation, lattice); });
  const History& history = last.history;
  const std::array<int, axes>& dims = lattice.geometry().global;
  Json result{{"dims", dims}, {"backend", lattice.backend().name}, {"plaquettes", history.column("plaquette")}};
  result.update(averages_of(history, std::max(usually_discarded(history),
                                              unusable_updates(history, last.origin.thermalise.value_or(0)))));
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
                    {&options::trajectory},
                    {&options::dirac(),
                     {"c1", "c3", "phases", "parity", "schur", "compression", "ape_steps", "alpha"}},
                    {&options::sea_quarks},
                    {&options::transformation},
                    {&options::measurement},
                    {&options::gauge_output, {"sequence", "overwrite"}, "out_"},
                    {&overwrite_flags},
                    {&options::file},
                    {&options::lattice}},
          .files = {},
          .run = run_generate,
          .print = print_generate,
          .takes_config = true};
}

}  // namespace ql::cli
