// quarkline generate: a Markov chain of links.
#include <filesystem>

#include "cli/averages.hpp"
#include "cli/links.hpp"
#include "cli/run_flags.hpp"
#include "cli/tables.hpp"

namespace ql::cli {
namespace {

/// The lattice of the run, with the links of the gauge file if one is given.
Links links_for_run(const Invocation& invocation) {
  if (const std::string gauge = invocation.path(run_flags, "gauge"); !gauge.empty())
    return read_links(invocation, gauge);
  if (invocation.gives(size_flags))
    return empty_links(invocation, invocation.options(size_flags).four_integers("lattice"),
                       invocation.lattice_settings());
  const std::string checkpoint = invocation.path(run_flags, "checkpoint");
  Coord dims{};
  invocation.comm->together([&] {
    if (std::error_code unreadable; !std::filesystem::exists(checkpoint, unreadable))
      refuse("there are no links: give --lattice XxYxZxT, or --gauge FILE to start from");
    dims = checkpoint_dims(checkpoint);
  });
  return empty_links(invocation, dims, invocation.lattice_settings());
}

/// Takes over the gauge field of `links`.
RunStart start_of(const Invocation& invocation, const Links& links) {
  const Options run = invocation.options(run_flags);
  RunStart start{std::move(*links.gauge),
                 heat_bath_settings(invocation.options(options::heat_bath)).seed,
                 {run.has("gauge") ? "file" : run.text("start")}};
  if (run.has("gauge")) {
    // The seed depends on the links. Otherwise runs that each start from the previous run's links would all
    // draw the same random numbers.
    start.seed ^= static_cast<std::uint64_t>(start.links.checksum());
    start.origin.first = number_in_series(run.text("gauge"), invocation.path(run_flags, "out"))
                             .value_or(links.header.provenance.sequence.value_or(0));
  } else if (run.is("start", "random")) {
    start.links.set_random(start.seed);
  } else {
    start.links.set_unit();
  }
  return start;
}

Json run_generate(const Invocation& invocation) {
  RunSettings settings = run_settings(invocation);
  const Links links = links_for_run(invocation);
  Lattice& lattice = *links.lattice;
  check_writable(settings.files.write.format, lattice.time_boundary());
  std::ranges::copy(lattice.time_boundary().words(), std::back_inserter(settings.identity));
  const ChainState last = run_chain(lattice, settings, [&] { return start_of(invocation, links); });
  const History& history = last.history;
  const std::array<int, axes>& dims = lattice.geometry().global;
  Json result{{"dims", dims}, {"backend", lattice.backend().name}, {"plaquettes", history.column("plaquette")}};
  result.update(boundary_entries(lattice));
  result.update(averages_of(history, std::max(usually_discarded(history),
                                              unusable_updates(history, last.origin.thermalise.value_or(0)))));
  return result;
}

void print_generate(const Json& result) {
  print_lattice(result,
                {{"last_plaquette", result["plaquettes"].empty() ? Json() : result["plaquettes"].back()}});
  print_averages(result);
}

}  // namespace

Command generate_command() {
  return {
      .name = "generate",
      .summary = "Generate links by heat-bath or by hybrid Monte Carlo",
      .flags = {{&size_flags},
                {&options::heat_bath, {"u0"}},
                {&tadpole_flags},
                {&run_flags},
                {&options::trajectory},
                {&options::dirac(), {"u0", "phases", "parity", "schur", "compression", "ape_steps", "alpha"}},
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
