#include "io/link_survey.hpp"

#include <cmath>
#include <complex>

#include "io/formats.hpp"

namespace ql::io {
namespace {

/// Codes that work in 32 bits let their links drift to about a tenth of this.
constexpr double unitarity_tolerance = 1e-4;

using StoredRows = std::array<std::array<std::complex<double>, 3>, 3>;

/// The largest modulus of an entry of U U^dagger - 1, among the rows that are stored.
double unitarity_defect(const StoredRows& u, int rows) {
  double largest = 0;
  for (int a = 0; a < rows; ++a)
    for (int b = 0; b <= a; ++b) {
      std::complex<double> product = a == b ? -1 : 0;
      for (int c = 0; c < 3; ++c) product += u[a][c] * std::conj(u[b][c]);
      largest = std::max(largest, std::norm(product));
    }
  return std::sqrt(largest);
}

}  // namespace

std::string LinkSurvey::name_of(const Link& link) const {
  return fmt::format("the link in {} at site {}", axis_names[link.axis], coord_text(body_.site(link.site)));
}

std::string LinkSurvey::likely_cause() const {
  if (header_.dims_stated) return "the file is damaged, or holds no thin links";
  return fmt::format("the file is damaged, or is not a {} lattice in {} bits", extents_text(header_.dims),
                     8 * header_.real_bytes);
}

void LinkSurvey::add_site(std::int64_t site, const std::byte* bytes) {
  const int links = header_.layout.links_per_site();
  for (int slot = 0, k = 0; slot < links; ++slot) {
    Link link{site, header_.layout.direction_order[slot * axes / links], 0};
    StoredRows u{};
    // Larger numbers would overflow in U U^dagger, and the application may have enabled a trap on overflow.
    bool moderate = true;
    for (int entry = 0; entry < 3 * header_.rows; ++entry, k += 2) {
      const auto z = u[entry / 3][entry % 3] = {body_.real_at(bytes, k), body_.real_at(bytes, k + 1)};
      if (!std::isfinite(z.real()) || !std::isfinite(z.imag()))
        reject("{} is not finite: {}", name_of(link), likely_cause());
      moderate = moderate && std::abs(z.real()) < 1e50 && std::abs(z.imag()) < 1e50;
    }
    link.defect = moderate ? unitarity_defect(u, header_.rows) : HUGE_VAL;
    if (link.defect <= unitarity_tolerance) continue;
    ++not_unitary_;
    // In a file with the links on odd sites, every second link leaves the slice before the site's own.
    const int t = body_.site(site)[time_axis] - (links > axes ? slot % 2 : 0);
    if (link.axis == time_axis && (t + 1) % header_.dims[time_axis] == 0 && u == StoredRows{}) ++zero_in_time_;
    if (!first_not_unitary_) first_not_unitary_ = link;
  }
}

void LinkSurvey::judge(Communicator& comm, bool must_be_unitary) const {
  std::array counts{not_unitary_, zero_in_time_};
  comm.sum(counts);
  const std::int64_t slice = volume(header_.dims) / header_.dims[time_axis];
  // Open boundaries leave zeros in place of the links in t on the last slice.
  if (counts[0] == slice && counts[1] == slice) return;
  comm.together([&] {
    if (!must_be_unitary || !first_not_unitary_) return;
    reject("{} of its {} links are not unitary, and {} is off by {:.1e}: {}; unitarity=ignore reads it anyway",
           counts[0], axes * volume(header_.dims), name_of(*first_not_unitary_), first_not_unitary_->defect,
           likely_cause());
  });
}

}  // namespace ql::io
