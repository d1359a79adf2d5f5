#include "io/link_survey.hpp"

#include <cmath>
#include <complex>
#include <span>

#include "io/formats.hpp"

namespace ql::io {
namespace {

/// Codes that work in 32 bits let their links drift to about a tenth of this.
constexpr double unitarity_tolerance = 1e-4;

/// The largest modulus of an entry of U U^dagger - 1, among the rows that are stored.
template <int rows>
double unitarity_defect(const std::complex<double>* u) {
  double largest = 0;
#pragma GCC unroll 3
  for (int a = 0; a < rows; ++a)
#pragma GCC unroll 3
    for (int b = 0; b <= a; ++b) {
      std::complex<double> product = a == b ? -1 : 0;
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) product += u[3 * a + c] * std::conj(u[3 * b + c]);
      largest = std::max(largest, std::norm(product));
    }
  return std::sqrt(largest);
}

/// The largest modulus among some reals. It is NaN if any is. Comparing their bits raises no exception.
double largest_of(std::span<const double> reals) {
  std::uint64_t largest = 0;
  for (const double real : reals) largest = std::max(largest, std::bit_cast<std::uint64_t>(std::abs(real)));
  return std::bit_cast<double>(largest);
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
  const std::size_t entries = std::size_t{3} * header_.rows;
  numbers_.resize(links * entries);
  body_.decode_site(reinterpret_cast<double*>(numbers_.data()), bytes);
  for (int slot = 0; slot < links; ++slot) {
    Link link{site, header_.layout.direction_order[links > axes ? slot / 2 : slot], HUGE_VAL};
    const std::complex<double>* const u = &numbers_[slot * entries];
    const double largest = largest_of({reinterpret_cast<const double*>(u), 2 * entries});
    if (!std::isfinite(largest)) reject("{} is not finite: {}", name_of(link), likely_cause());
    // Larger numbers would overflow in U U^dagger, and the application may have enabled a trap on overflow.
    if (largest < 1e50) link.defect = header_.rows == 2 ? unitarity_defect<2>(u) : unitarity_defect<3>(u);
    if (link.defect <= unitarity_tolerance) continue;
    ++not_unitary_;
    // In a file with the links on odd sites, every second link leaves the slice before the site's own.
    const int t = body_.site(site)[time_axis] - (links > axes ? slot % 2 : 0);
    if (link.axis == time_axis && (t + 1) % header_.dims[time_axis] == 0 && largest == 0) ++zero_in_time_;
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
