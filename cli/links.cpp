#include "cli/links.hpp"

#include "cli/tables.hpp"
#include "gauge/load.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec size_specs[] = {
    {"lattice", OptionType::four_integers, "", "The extents XxYxZxT, where no file gives them.", "", 2,
     max_extent},
};

/// Completes the boundary that the flags give by what a file's links show.
TimeBoundary completed_boundary(TimeBoundary given, const Options& flags, const TimeBoundary& shown,
                                const GaugeFile& file) {
  if (!flags.given("time_boundary")) given.kind = shown.kind;
  if (!flags.given("phi") && given.starts_sf()) given.phi = shown.phi;
  if (flags.given("phi_end") || !given.ends_sf()) return given;
  given.phi_end = shown.phi_end;
  if (shown.ends_sf() && !file.header().time_boundary && !file.header().counts_far_slice())
    refuse(
        "{}: the links have time_boundary={}, but the {} format does not confirm the angles of the far "
        "boundary: give phi_end, or checksum=ignore to take the links as periodic",
        file.path(), shown.name(), file.header().format);
  return given;
}

}  // namespace

constinit const OptionTable size_flags{"size", size_specs};

Links empty_links(const Invocation& invocation, const Coord& dims, const LatticeSettings& settings) {
  Links links;
  links.lattice = std::make_unique<Lattice>(dims, settings, invocation.comm);
  links.gauge =
      std::make_shared<GaugeField>(*links.lattice, reunitarise_of(invocation.options(options::gauge)));
  return links;
}

ReadSettings file_settings(const Invocation& invocation) {
  const Options size = invocation.options(size_flags);
  const auto dims = size.has("lattice") ? std::optional(size.four_integers("lattice")) : std::nullopt;
  return read_settings(invocation.options(options::file), dims);
}

Links read_links(const Invocation& invocation, const std::string& path) {
  LatticeSettings settings = invocation.lattice_settings();
  const TimeBoundary given = settings.time_boundary;
  const Options flags = invocation.options(options::lattice);
  GaugeFile file(*invocation.comm, path, file_settings(invocation));
  if (!flags.given("time_boundary")) settings.time_boundary = {};
  Links links = empty_links(invocation, file.header().dims, settings);
  {
    FileLinks read(*links.lattice, file);
    settings.time_boundary = completed_boundary(given, flags, read.boundary(), file);
    if (settings.time_boundary == links.lattice->time_boundary()) std::move(read).move_to(*links.gauge);
  }
  if (!links.gauge->has_links()) {
    // A lattice keeps its boundary, so the file is read again into another one.
    links = empty_links(invocation, file.header().dims, settings);
    load_links(*links.gauge, file);
  }
  links.header = file.header();
  links.checksum = file.checksum();
  return links;
}

Json boundary_entries(const Lattice& lattice) {
  const TimeBoundary& boundary = lattice.time_boundary();
  Json entries = Json::object();
  if (!boundary.is_periodic()) entries["time_boundary"] = boundary.name();
  if (boundary.starts_sf()) entries["phi"] = boundary.phi;
  if (boundary.ends_sf()) entries["phi_end"] = boundary.phi_end;
  return entries;
}

Json lattice_entries(const Lattice& lattice) {
  const std::array<int, axes>& dims = lattice.geometry().global;
  Json entries{{"dims", dims}};
  entries.update(boundary_entries(lattice));
  return entries;
}

void print_lattice(const Json& result, const Json& more) {
  Json pairs{{"lattice", result["dims"]}};
  for (const char* key : {"time_boundary", "phi", "phi_end"})
    if (result.contains(key)) pairs[key] = result[key];
  pairs.update(more);
  print_pairs(pairs);
}

Links generate_links(const Invocation& invocation, FunctionRef<void(const Links&)> before) {
  const HeatBathSettings settings = heat_bath_settings(invocation.options(options::heat_bath));
  Links links = empty_links(invocation, invocation.options(size_flags).four_integers("lattice"),
                            invocation.lattice_settings());
  before(links);
  links.gauge->set_unit();
  run_heat_bath(*links.gauge, settings);
  return links;
}

}  // namespace ql::cli
