#include "operators/staggered/staggered_links.hpp"

#include <algorithm>
#include <cmath>

#include "gauge/paths.hpp"

namespace ql {
namespace {

/// Fits a link's third row by a multiple of the conjugated cross product of its first two rows.
struct ThirdRow {
  explicit ThirdRow(const ColourMatrix& u) {
    constexpr int n = abi::colours;
    ColourVector cross;
    double square = 0;
    for (int c = 0; c < n; ++c) {
      cross[c] = u[0][(c + 1) % n] * u[1][(c + 2) % n] - u[0][(c + 2) % n] * u[1][(c + 1) % n];
      square += std::norm(cross[c]);
      factor += cross[c] * u.back()[c];
    }
    factor = square > 0 ? factor / square : 0;
    for (int c = 0; c < n; ++c) error2 += std::norm(u.back()[c] - factor * std::conj(cross[c]));
  }

  std::complex<double> factor = 0;
  double error2 = 0;
};

}  // namespace

std::complex<double> StaggeredLinks::factor(const Coord& x, int direction) const {
  const int mu = direction / 2;
  const bool against = direction == backward(mu);
  int earlier = phases_ == StaggeredPhases::milc ? x[time_axis] : 0;
  for (int nu = 0; nu < mu; ++nu) earlier += x[nu];
  if (phases_ == StaggeredPhases::included || (phases_ == StaggeredPhases::milc && mu == time_axis))
    earlier = 0;
  const double sign = (earlier % 2 != 0) != against ? -1 : 1;
  if (reach_ != StaggeredReach::long_link) return sign;

  // The import has removed the application's phases from only the first of a long link's three steps.
  const RemovedPhases& removed = gauge_->removed_phases();
  const Coord& dims = gauge_->lattice().geometry().global;
  const int start = wrapped(x - along(mu, against ? 3 : 0), dims)[mu];
  std::complex<double> left = 1;
  for (int step = 1; step < 3; ++step)
    left *= removed.spread[mu] * ((start + step + 1) % dims[mu] == 0 ? removed.boundary[mu] : 1);
  return sign * (against ? left : std::conj(left));
}

void StaggeredLinks::build(FieldSpan whole) {
  std::vector<PathSum> neighbours(abi::directions);
  for (int direction = 0; direction < abi::directions; ++direction) {
    Path& path = neighbours[direction].emplace_back(
        Path{std::vector(reach_ == StaggeredReach::three_links ? 3 : 1, direction)});
    if (reach_ == StaggeredReach::long_link && direction == backward(direction / 2))
      path.start = along(direction / 2, -2);
  }
  sum_paths({whole.lattice(), matrix_shape(abi::directions), whole.data()}, gauge_->links(), neighbours);

  const CpuAccess<double> links(whole);
  for_each_site(whole, [&](const Site& site) {
    const auto numbers = links(site);
    for (int direction = 0; direction < abi::directions; ++direction) {
      const std::complex<double> times = factor(whole.lattice().geometry().origin + site.x, direction);
      for (int k = direction * abi::matrix_size; times != 1.0 && k < (direction + 1) * abi::matrix_size; ++k)
        numbers.set(k, times * numbers[k]);
    }
  });
}

void StaggeredLinks::survey(FieldView whole) {
  if (abi::fewest_rows == abi::colours || compression_ == Compression::off) return;
  // The squares of the largest norm of a first row, of the largest ThirdRow factor, and of the largest error.
  struct alignas(64) Largest : std::array<double, 3> {};
  std::vector<Largest> parts(whole.lattice().team().parts());
  const CpuAccess<const double> links(whole);
  for_each_site(whole, [&](const Site& site) {
    for (int direction = 0; direction < abi::directions; ++direction) {
      const ColourMatrix u = matrix_from(links(site), direction);
      const ThirdRow third(u);
      std::array found{0.0, std::norm(third.factor), third.error2};
      for (const auto& entry : u[0]) found[0] += std::norm(entry);
      for (std::size_t i = 0; i < found.size(); ++i)
        parts[site.part][i] = std::max(parts[site.part][i], found[i]);
    }
  });
  Largest all{};
  for (const Largest& part : parts)
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::max(all[i], part[i]);
  whole.lattice().comm().maximum(all);
  size_ = std::sqrt(all[0]);
  // In 16 bits the factor shares one scale with the rows, so a large factor would cost the rows their digits.
  const bool alike = std::isnormal(size_) && all[0] * all[1] <= 4;
  compression_error_ = alike ? std::sqrt(all[2]) / size_ : HUGE_VAL;
}

void StaggeredLinks::compress(FieldSpan compressed, FieldView whole) const {
  constexpr int kept = abi::fewest_rows * abi::colours;
  const CpuAccess<const double> from(whole);
  const CpuAccess<double> to(compressed);
  for_each_site(whole, [&](const Site& site) {
    for (int direction = 0; direction < abi::directions; ++direction) {
      const ColourMatrix u = matrix_from(from(site), direction);
      for (int k = 0; k < kept; ++k)
        to(site).set(direction * kept + k, u[k / abi::colours][k % abi::colours] / size_);
      to(site).set(abi::directions * kept + direction, ThirdRow(u).factor * size_);
    }
  });
}

abi::StaggeredTerm StaggeredLinks::term(Precision precision, Sites sites, double weight) {
  Lattice& lattice = gauge_->lattice();
  const FieldView whole =
      whole_.get(lattice, {.components = abi::whole_staggered_links}, gauge_->version(), [&](FieldSpan links) {
        build(links);
        survey(links);
      });
  const bool compressed = compresses(precision);
  if (!compressed && precision == Precision::f64) return {whole[sites].data(), false, weight};

  const FieldShape shape{
      .precision = precision,
      .components = compressed ? abi::compressed_staggered_links : abi::whole_staggered_links};
  const FieldView stored =
      stored_[index_of(precision)].get(lattice, shape, gauge_->version(), [&](FieldSpan links) {
        if (!compressed) return copy(links, whole);
        const Field wide(lattice, shape.in(Precision::f64));
        compress(wide, whole);
        copy(links, wide);
      });
  return {stored[sites].data(), compressed, compressed ? weight * size_ : weight};
}

}  // namespace ql
