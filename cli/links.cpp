#include "cli/links.hpp"

#include "gauge/load.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec size_specs[] = {
    {"lattice", OptionType::four_integers, "", "The extents XxYxZxT, where no file gives them.", "", 2,
     max_extent},
};

Links empty_links(const Invocation& invocation, const Coord& dims) {
  Links links;
  links.lattice = std::make_unique<Lattice>(dims, invocation.lattice_settings(), invocation.comm);
  links.gauge =
      std::make_shared<GaugeField>(*links.lattice, reunitarise_of(invocation.options(options::gauge)));
  return links;
}

}  // namespace

constinit const OptionTable size_flags{"size", size_specs};

Links read_links(const Invocation& invocation, const std::string& path) {
  const Options size = invocation.options(size_flags);
  const auto dims = size.has("lattice") ? std::optional(size.four_integers("lattice")) : std::nullopt;
  GaugeFile file(*invocation.comm, path, read_settings(invocation.options(options::file), dims));
  Links links = empty_links(invocation, file.header().dims);
  load_links(*links.gauge, file);
  links.header = file.header();
  links.checksum = file.checksum();
  return links;
}

Links generate_links(const Invocation& invocation, FunctionRef<void(const Links&)> before) {
  const HeatBathSettings settings = heat_bath_settings(invocation.options(options::heat_bath));
  Links links = empty_links(invocation, invocation.options(size_flags).four_integers("lattice"));
  before(links);
  links.gauge->set_unit();
  run_heat_bath(*links.gauge, settings);
  return links;
}

}  // namespace ql::cli
