#include "gauge/load.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "gauge/application_links.hpp"
#include "gauge/observables/observables.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

MatrixField links_in(Lattice& lattice, GaugeFile& file) {
  const auto block = file.read_block(lattice.geometry());
  return ApplicationLinks(lattice, file.header().layout, block.data()).as_given(lattice);
}

}  // namespace

FileLinks::FileLinks(Lattice& lattice, GaugeFile& file)
    : file_(file),
      links_(links_in(lattice, file)),
      marks_(links_,
             file.header().time_boundary ? BoundaryMarks::Search::links : BoundaryMarks::Search::plaquettes) {}

TimeBoundary FileLinks::boundary() const {
  if (const auto& named = file_.header().time_boundary) return *named;
  // Other codes than openQCD may have their own Schroedinger functional, whose files must stay readable as they
  // stand.
  const bool is_overruled = marks_.boundary().ends_sf() && file_.ignores_checksum() &&
                            !file_.header().counts_far_slice() &&
                            links_.lattice().time_boundary().is_periodic();
  return is_overruled ? TimeBoundary{} : marks_.boundary();
}

void FileLinks::check_stated(std::string_view name, double stated, double found) const {
  if (std::abs(stated - found) <= file_.header().accuracy) return;
  std::string problem = fmt::format("the header gives the {} {}, but the links {:.10g}", name, stated, found);
  if (const TimeBoundary& own = links_.lattice().time_boundary(); file_.header().counts_far_slice())
    problem +=
        own.ends_sf()
            ? fmt::format(", so the far boundary has other angles than phi_end={}, or the file is damaged",
                          fmt::join(own.phi_end, ","))
            : ", so it is damaged, or needs time_boundary=sf or open-sf with its angles";
  if (file_.header().format_inferred)
    io::reject(
        "{}. If only the header is damaged, read_as=openqcd or ddalphaamg, with checksum=ignore, reads it",
        problem);
  if (!file_.ignores_checksum()) io::reject("{}; checksum=ignore reads it anyway", problem);
  links_.lattice().log()(LogLevel::warning, "{}: {}", file_.path(), problem);
}

void FileLinks::check_plaquette(double stated) const {
  const double as_stored = periodic_plaquette(links_);
  // A periodic file may be the start of a run with any boundary.
  const bool has_far_slice = file_.header().counts_far_slice() && links_.lattice().time_boundary().ends_sf() &&
                             std::abs(stated - as_stored) > file_.header().accuracy;
  check_stated("plaquette", stated, has_far_slice ? openqcd_plaquette(links_) : as_stored);
}

void FileLinks::move_to(GaugeField& gauge) && {
  const GaugeHeader& header = file_.header();
  if (file_.checksum() == ChecksumState::ignored)
    gauge.lattice().log()(LogLevel::warning, "{}: the checksum is wrong", file_.path());
  io::naming(file_.path(), [&] {
    if (header.time_boundary) {
      if (const TimeBoundary& own = gauge.lattice().time_boundary(); own != *header.time_boundary)
        fail(Status::unsupported,
             "the header names another boundary than that of the lattice, which has {}: give it {}",
             own.is_periodic() ? "time_boundary=periodic" : own.text(), header.time_boundary->text());
    } else if (boundary() == marks_.boundary()) {
      marks_.require_fit();
    } else {
      gauge.lattice().log()(
          LogLevel::warning,
          "{}: the links seem to have time_boundary={}, but checksum=ignore takes them as periodic",
          file_.path(), marks_.boundary().name());
    }
    if (header.plaquette) check_plaquette(*header.plaquette);
    if (header.link_trace) check_stated("link trace", *header.link_trace, link_trace(links_));
  });
  gauge.import_links(std::move(links_), {.signs_stated = header.layout.signs_stated});
}

}  // namespace ql
