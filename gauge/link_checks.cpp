#include "gauge/link_checks.hpp"

#include <cmath>

namespace ql {
namespace {

using Survey = abi::SurveyLinks;

std::vector<double> run_survey(MatrixView links, Survey args) {
  // The kernel writes only if it reunitarises.
  args.links = const_cast<std::byte*>(links.data());
  return reduce_at_sites(links, Survey::findings, Reduction::Kind::largest,
                         links.lattice().backend().sites->survey_links, args);
}

LinkFindings findings_of(MatrixView links, const Survey& args) {
  const std::vector<double> found = run_survey(links, args);
  LinkFindings findings{found[Survey::compression_error], {}, std::sqrt(found[Survey::change_squared])};
  if (const auto from_end = static_cast<std::int64_t>(found[Survey::links_from_first_bad]); from_end > 0)
    findings.first_bad_link = volume(links.lattice().geometry().global) * axes - from_end;
  return findings;
}

}  // namespace

void LinkFindings::require_finite(const Lattice& lattice) const {
  if (!first_bad_link) return;
  const Geometry& geometry = lattice.geometry();
  const Coord site = lexical_coord(*first_bad_link / axes, geometry.global);
  // Only the link's owner refuses, so that the message names its rank.
  lattice.comm().together([&] {
    if (image_of(site - geometry.origin, geometry.local) == Coord{})
      refuse("the link in {} at site {} is not finite, or cannot be reunitarised or smeared",
             axis_names[*first_bad_link % axes], coord_text(site));
  });
}

LinkFindings survey_links(MatrixView links) { return findings_of(links, {}); }

LinkFindings reunitarise(MatrixSpan links) {
  return findings_of(links, {.links = nullptr, .looks_for_phases = false, .reunitarises = true});
}

void refuse_folded_signs(MatrixView links) {
  if (run_survey(links,
                 {.links = nullptr, .looks_for_phases = true, .reunitarises = false})[Survey::holds_phase] > 0)
    refuse(
        "some links are unitary with a determinant other than 1, so they hold boundary or staggered phases, "
        "and cannot be reunitarised or updated: take the phases out, or name them in the layout");
}

std::int64_t link_checksum(MatrixView links) {
  // Sums of 16-bit numbers stay far below 2^53, and so are exact.
  const std::vector<double> halves = reduce_at_sites(
      links, 2, Reduction::Kind::rounded, links.lattice().backend().sites->checksum_links, {links.data()});
  const std::uint64_t sum =
      static_cast<std::uint64_t>(halves[0]) + (static_cast<std::uint64_t>(halves[1]) << 16);
  // The checksum is cut to 52 bits so that a double holds it exactly.
  return static_cast<std::int64_t>(sum % (std::uint64_t{1} << 52));
}

}  // namespace ql
