#include "lattice/geometry/time_boundary.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "kernels/abi/backend.hpp"

namespace ql {
namespace {

TimeBoundary::Angles angles_of(const Options& options, std::string_view key) {
  const std::vector<double> angles = options.list(key);
  if (angles.size() != 2)
    refuse("{} takes two angles, not {}: the third is minus their sum", key, angles.size());
  return {angles[0], angles[1]};
}

}  // namespace

TimeBoundary TimeBoundary::from(const Options& options) {
  return {static_cast<Kind>(options.place_among("time_boundary", names)), angles_of(options, "phi"),
          angles_of(options, "phi_end")};
}

std::vector<std::string> TimeBoundary::words() const {
  std::vector<std::string> all;
  if (!is_periodic()) all.push_back(fmt::format("time_boundary={}", name()));
  if (phi != Angles{}) all.push_back(fmt::format("phi={}", fmt::join(phi, ",")));
  if (phi_end != Angles{}) all.push_back(fmt::format("phi_end={}", fmt::join(phi_end, ",")));
  return all;
}

std::string TimeBoundary::text() const { return fmt::format("{}", fmt::join(words(), " ")); }

void TimeBoundary::require_valid(int time_extent) const {
  if (phi != Angles{} && !starts_sf()) refuse("phi does nothing without time_boundary=sf");
  if (phi_end != Angles{} && !ends_sf()) refuse("phi_end does nothing without time_boundary=sf or open-sf");
  if (abi::colours != 3 && (phi != Angles{} || phi_end != Angles{}))
    fail(Status::unsupported, "phi and phi_end are the angles of SU(3), and must be zero with {} colours",
         abi::colours);
  if (!is_periodic() && time_extent < 4)
    refuse("time_boundary={} needs at least 4 time slices, not {}", name(), time_extent);
}

}  // namespace ql
