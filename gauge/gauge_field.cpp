#include "gauge/gauge_field.hpp"

#include <zlib.h>

#include <algorithm>
#include <limits>

#include "gauge/folded_signs.hpp"
#include "io/body.hpp"
#include "lattice/field/random.hpp"

namespace ql {
namespace {

/// What one thread has found, on a cache line of its own.
struct alignas(64) Findings {
  double compression_error = 0;
  std::int64_t checksum = 0;
  std::int64_t first_bad_link = std::numeric_limits<std::int64_t>::max();
};

/// Returns the largest compression error of the links link_at(site, mu). Refuses a link that is not finite.
/// Collective.
double check_links(FieldView like, GaugeField::LinkAt link_at) {
  const Lattice& lattice = like.lattice();
  std::vector<Findings> parts(lattice.team().parts());
  for_each_site(like, [&](const Site& site) {
    Findings& found = parts[site.part];
    for (int mu = 0; mu < axes; ++mu) {
      const ColourMatrix u = link_at(site, mu);
      found.compression_error = std::max(found.compression_error, compression_error(u));
      if (!is_finite(u))
        found.first_bad_link =
            std::min(found.first_bad_link, lattice.geometry().global_index(site.x) * axes + mu);
    }
  });
  lattice.comm().together([&] {
    const std::int64_t bad = std::ranges::min(parts, {}, &Findings::first_bad_link).first_bad_link;
    if (bad != Findings{}.first_bad_link)
      refuse("the link in {} at site {} is not finite, or cannot be reunitarised or smeared",
             axis_names[bad % axes], coord_text(lexical_coord(bad / axes, lattice.geometry().global)));
  });
  return lattice.comm().maximum_of(std::ranges::max(parts, {}, &Findings::compression_error).compression_error);
}

double check_links(FieldView links) {
  const CpuAccess<const double> access(links);
  return check_links(links, [&](const Site& site, int mu) { return matrix_from(access(site), mu); });
}

}  // namespace

FieldSpan GaugeField::stored() const {
  if (!links_) refuse("the gauge field has no links yet: import, read or generate them first");
  return *links_;
}

double compression_tolerance(Precision precision) {
  // Each tolerance is a few times the rounding error of links that were made unitary in that precision.
  return std::array{1e-14, 2e-6, 3e-5}[index_of(precision)];
}

std::int64_t GaugeField::checksum() const {
  const CpuAccess<const double> access(links());
  if (summed_version_ == version_) return checksum_;
  std::vector<Findings> parts(lattice_.team().parts());
  for_each_site(links(), [&](const Site& site) {
    constexpr int numbers = axes * abi::matrix_size;
    std::array<Bytef, 8 * (numbers + 1)> bytes{};
    io::encode(bytes.data(), lattice_.geometry().global_index(site.x), std::endian::little);
    for (int k = 0; k < numbers; ++k) {
      const std::complex<float> entry(access(site)[k]);
      // Adding zero turns -0 into +0.
      io::encode(&bytes[8 * k + 8], entry.real() + 0.F, std::endian::little);
      io::encode(&bytes[8 * k + 12], entry.imag() + 0.F, std::endian::little);
    }
    parts[site.part].checksum += static_cast<std::int64_t>(crc32(0, bytes.data(), bytes.size()));
  });
  checksum_ = 0;
  for (const Findings& part : parts) checksum_ += part.checksum;
  lattice_.comm().sum(std::span(&checksum_, 1));
  // The checksum is cut to 52 bits so that a double holds it exactly.
  checksum_ %= std::int64_t{1} << 52;
  summed_version_ = version_;
  return checksum_;
}

void GaugeField::assign(LinkAt link_at) {
  const double error = check_links(FieldView(lattice_, matrix_shape(axes), nullptr), link_at);
  const Field& field = links_ ? *links_ : links_.emplace(lattice_, matrix_shape(axes));
  const CpuAccess<double> links(field);
  for_each_site(field, [&](const Site& site) {
    links.prefetch_next(site);
    for (int mu = 0; mu < axes; ++mu) set_matrix(links(site), mu, link_at(site, mu));
  });
  note_new_links(error);
}

void GaugeField::import_links(LinkAt link_at, const RemovedPhases& removed) {
  const auto projected = [&](const Site& site, int mu) {
    const ColourMatrix u = link_at(site, mu);
    return is_finite(u) ? reunitarised(u) : u;
  };
  if (reunitarise_ == Reunitarise::on) refuse_folded_signs(lattice_, link_at);
  assign(reunitarise_ == Reunitarise::on ? LinkAt(projected) : link_at);
  removed_ = removed;
}

void GaugeField::adopt(Field links) {
  const double error = check_links(links);
  links_ = std::move(links);
  note_new_links(error);
}

void GaugeField::copy_from(FieldView links) {
  const double error = check_links(links);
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

void GaugeField::set_unit() {
  ColourMatrix one{};
  for (int c = 0; c < abi::colours; ++c) one[c][c] = 1;
  assign([&](const Site&, int) { return one; });
  lineage_ = 0;
}

void GaugeField::set_random(std::uint64_t seed) {
  assign([&](const Site& site, int mu) {
    SiteRandom random(seed, RandomUse::random_links, lattice_.geometry().global_index(site.x), mu);
    ColourMatrix u{};
    for (int row = 0; row < abi::colours - 1; ++row)
      for (auto& entry : u[row]) entry = random.gaussian();
    return reunitarised(u);
  });
}

void GaugeField::evolve(FunctionRef<void(FieldSpan links)> change) {
  const FieldSpan field = stored();
  if (evolutions_ == 0) {
    const CpuAccess<const double> given(field);
    refuse_folded_signs(lattice_, [&](const Site& site, int mu) { return matrix_from(given(site), mu); });
  }
  ++version_;
  ++evolutions_;
  compression_error_ = std::numeric_limits<double>::infinity();
  change(field);
  const CpuAccess<double> links(field);
  compression_error_ = check_links(field, [&](const Site& site, int mu) {
    const ColourMatrix u = reunitarised(matrix_from(links(site), mu));
    set_matrix(links(site), mu, u);
    return u;
  });
}

}  // namespace ql
