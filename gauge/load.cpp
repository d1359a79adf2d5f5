#include "gauge/load.hpp"

#include <cmath>

#include "gauge/application_links.hpp"
#include "gauge/observables/observables.hpp"

namespace ql {
namespace {

void check_stated(const GaugeFile& file, const Log& log, std::string_view name, double stated, double found) {
  if (std::abs(stated - found) <= file.header().accuracy) return;
  const std::string problem =
      fmt::format("{}: the header gives the {} {}, but the links {:.10g}", file.path(), name, stated, found);
  if (file.header().format_inferred)
    fail(
        Status::bad_file,
        "{}, so it is damaged, or has Schroedinger-functional boundaries, which are not supported. If only the "
        "header is damaged, read_as=openqcd or ddalphaamg, with checksum=ignore, reads it",
        problem);
  if (!file.ignores_checksum()) fail(Status::bad_file, "{}; checksum=ignore reads it anyway", problem);
  log(LogLevel::warning, "{}", problem);
}

}  // namespace

void load_links(GaugeField& gauge, GaugeFile& file) {
  Lattice& lattice = gauge.lattice();
  const GaugeHeader& header = file.header();
  if (file.checksum() == ChecksumState::ignored)
    lattice.log()(LogLevel::warning, "{}: the checksum is wrong", file.path());
  const auto block = file.read_block(lattice.geometry());
  const ApplicationLinks theirs(lattice, header.layout, block.data());
  if (header.plaquette || header.link_trace) {
    GaugeField trial(lattice);
    theirs.import_to(trial);
    const MatrixView links = trial.links();
    if (header.plaquette) check_stated(file, lattice.log(), "plaquette", *header.plaquette, plaquette(links));
    if (header.link_trace)
      check_stated(file, lattice.log(), "link trace", *header.link_trace, link_trace(links));
  }
  theirs.import_to(gauge);
}

}  // namespace ql
