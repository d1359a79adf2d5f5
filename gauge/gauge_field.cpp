#include "gauge/gauge_field.hpp"

#include <array>
#include <limits>

#include "gauge/fixed_links.hpp"
#include "gauge/link_checks.hpp"
#include "lattice/field/random.hpp"

namespace ql {
namespace {

/// Refuses links that are not finite, and otherwise returns their compression error.
double checked_error(const Lattice& lattice, const LinkFindings& findings) {
  findings.require_finite(lattice);
  return findings.compression_error;
}

}  // namespace

MatrixSpan GaugeField::stored() const {
  if (!links_) refuse("the gauge field has no links yet: import, read or generate them first");
  return *links_;
}

double compression_tolerance(Precision precision) {
  // Each tolerance is a few times the rounding error of links that were made unitary in that precision.
  return std::array{1e-14, 2e-6, 3e-5}[index_of(precision)];
}

std::int64_t GaugeField::checksum() const {
  const MatrixView field = links();
  if (summed_version_ != version_) checksum_ = link_checksum(field);
  summed_version_ = version_;
  return checksum_;
}

void GaugeField::import_links(MatrixField links, const RemovedPhases& removed) {
  impose_boundary(links);
  if (reunitarise_ == Reunitarise::on) refuse_folded_signs(links);
  const double error =
      checked_error(lattice_, reunitarise_ == Reunitarise::on ? reunitarise(links) : survey_links(links));
  links_ = std::move(links);
  note_new_links(error);
  removed_ = removed;
}

void GaugeField::adopt(MatrixField links) {
  const double error = checked_error(lattice_, survey_links(links));
  links_ = std::move(links);
  note_new_links(error);
}

void GaugeField::copy_from(MatrixView links) {
  const double error = checked_error(lattice_, survey_links(links));
  copy(links_ ? *links_ : links_.emplace(lattice_, matrix_shape(axes)), links);
  note_new_links(error);
}

void GaugeField::note_new_links(double compression_error) {
  compression_error_ = compression_error;
  removed_ = {};
  ++version_;
  evolutions_ = 0;
  lineage_.reset();
}

std::uint64_t GaugeField::lineage() {
  if (!lineage_) lineage_ = checksum();
  return *lineage_;
}

void GaugeField::start(abi::StartLinks args) {
  const MatrixField& field = links_ ? *links_ : links_.emplace(lattice_, matrix_shape(axes));
  args.links = field.data();
  run_at_sites(field, lattice_.backend().sites->start_links, args);
  impose_boundary(field);
  note_new_links(checked_error(lattice_, survey_links(field)));
}

void GaugeField::set_unit() {
  start({});
  lineage_ = 0;
}

void GaugeField::set_random(std::uint64_t seed) {
  start({.links = nullptr, .is_random = true, .random = random_stream(seed, RandomUse::random_links)});
}

void GaugeField::evolve(FunctionRef<void(MatrixSpan links)> change) {
  const MatrixSpan field = stored();
  if (evolutions_ == 0) refuse_folded_signs(field);
  ++version_;
  ++evolutions_;
  compression_error_ = std::numeric_limits<double>::infinity();
  change(field);
  compression_error_ = checked_error(lattice_, reunitarise(field));
}

}  // namespace ql
