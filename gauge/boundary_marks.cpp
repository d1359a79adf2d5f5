#include "gauge/boundary_marks.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "gauge/fixed_links.hpp"
#include "gauge/observables/observables.hpp"

namespace ql {
namespace {

using Marks = abi::SurveyBoundary;

/// The square of a difference that rounding to 32 bits cannot cause.
constexpr double beyond_rounding = 1e-12;

/// These two take the mean of the plaquettes that lead from each slice to the next.
bool is_cut_after_last_slice(const Reals& means, const Geometry& geometry) {
  // Re tr P / N scatters by at most 1 / N, so the difference of two slices is noise only below this.
  const double noise = 5.0 / abi::colours / std::sqrt(3.0 * static_cast<double>(geometry.slice_volume()));
  const double before = means[means.size() - 2];
  const double last = means[means.size() - 1];
  // Other values belong to fat links or to links with staggered phases, which may scatter far more.
  const bool are_plain = before <= 1 && last > -noise;
  return are_plain && before - last > 0.05 + noise;
}

/// A classical field has no noise, so a step of any size counts.
bool has_step_after_last_slice(const Reals& means) {
  if (means.size() < 4) return false;
  const Reals inner = means[std::slice(0, means.size() - 1, 1)];
  return std::abs(means[means.size() - 1] - inner[0]) > 1e-9 + 100 * (inner.max() - inner.min());
}

/// Restores an angle that was typed with up to twelve decimals, if it is within the rounding error of a link.
double as_typed(double angle, int extent) {
  const double typed = std::round(angle * 1e12) / 1e12;
  return std::abs(typed - angle) < 1e-15 * extent ? typed + 0.0 : angle;
}

}  // namespace

BoundaryMarks::BoundaryMarks(MatrixView links, Search search) : own_(links.lattice().time_boundary()) {
  const Geometry& geometry = links.lattice().geometry();
  // The longest axis has the smallest phases, which are the least likely to have wrapped around.
  const auto* const longest = std::max_element(geometry.global.data(), geometry.global.data() + time_axis);
  const std::vector<double> found = reduce_at_sites(
      links, Marks::findings, Reduction::Kind::largest, links.lattice().backend().sites->survey_boundary,
      {links.data(), boundary_links(geometry, own_.phi), static_cast<int>(longest - geometry.global.data())});
  has_own_start_ = found[Marks::start_error] < beyond_rounding;
  holds_phases_ = found[Marks::spatial_phase] > 0;
  if (found[Marks::start_off_diagonal] == 0)
    for (int i = 0; i < 2; ++i)
      start_angles_[i] = as_typed(*longest * (found[Marks::first_angle + i] - Marks::angle_offset), *longest);
  const bool starts_diagonal = found[Marks::start_off_diagonal] == 0;
  if (found[Marks::closing_entry] == 0) {
    found_.kind = TimeBoundary::Kind::open;
  } else if (starts_diagonal && found[Marks::next_off_diagonal] > beyond_rounding) {
    found_.kind = TimeBoundary::Kind::sf;
  } else if (search == Search::plaquettes) {
    const Reals means = mean_loop_by_slice(links, wrapping(temporal_plaquettes()));
    if (starts_diagonal && has_step_after_last_slice(means)) {
      found_.kind = TimeBoundary::Kind::sf;
      is_classical_ = true;
    } else if (is_cut_after_last_slice(means, geometry)) {
      found_.kind = TimeBoundary::Kind::open_sf;
    }
  }
  if (found_.starts_sf()) found_.phi = start_angles_;
}

void BoundaryMarks::require_fit() const {
  constexpr std::array marks{
      "", "open boundaries in time, since the time links of the last slice are zero",
      "Schroedinger-functional boundaries, since the spatial links of slice 0 are diagonal",
      "a Schroedinger-functional boundary after the last slice, since no plaquettes join that slice to slice "
      "0"};
  // A classical field may also start a run with open-sf.
  if (!found_.is_periodic() && found_.kind != own_.kind && !(is_classical_ && own_.ends_sf()))
    fail(Status::unsupported, "the links have {}, but the lattice has time_boundary={}: give it {}{}",
         marks[static_cast<int>(found_.kind)], own_.name(), found_.text(),
         found_.ends_sf() ? ", and phi_end unless that is 0,0" : "");
  // The links of slice N would lack the phases, which would then not cancel in the loops that run along it.
  if (own_.ends_sf() && holds_phases_)
    refuse(
        "the spatial links hold phases, which a Schroedinger-functional boundary cannot take: name them in the "
        "layout's link_spread, and give them to the operator as twist");
  // Unit links may start a run with any angles. A classical background field may not, although it is all
  // diagonal.
  if (own_.starts_sf() && !has_own_start_ && (found_.starts_sf() || start_angles_ != TimeBoundary::Angles{}))
    fail(Status::mismatch,
         "the links of slice 0 are diagonal, but are not the SU(N) matrices of phi={}: at the origin they have "
         "phi={}",
         fmt::join(own_.phi, ","), fmt::join(start_angles_, ","));
}

}  // namespace ql
