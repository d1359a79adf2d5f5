#include "gauge/folded_signs.hpp"

#include <atomic>

#include "gauge/observables/observables.hpp"

namespace ql {
namespace {

/// The phases of the determinants of one slice's time links, summed with and without the staggered phase
/// (-1)^(x + y + z).
struct SliceDeterminants {
  Complex plain, alternating;
};

/// Whether every determinant is known to be 1 without a pass over the links.
bool is_plainly_special(const GaugeField& gauge) {
  return abi::fewest_rows < abi::colours && gauge.compressible(Precision::i16);
}

/// Whether u is a matrix of SU(N) times a phase that takes it out of the group.
bool holds_phase(const ColourMatrix& u) {
  if (!is_finite(u)) return false;
  const Complex det = determinant(u);
  if (std::abs(det - 1.0) < 1e-3 || std::abs(std::abs(det) - 1) > 1e-5) return false;
  const ColourMatrix projected = reunitarised(u);
  for (int k = 0; k < abi::matrix_size - abi::colours; ++k)
    if (std::abs(u[k / abi::colours][k % abi::colours] - projected[k / abi::colours][k % abi::colours]) > 1e-5)
      return false;
  return true;
}

}  // namespace

bool holds_antiperiodic_sign(const GaugeField& gauge) {
  if (abi::colours % 2 == 0 || is_plainly_special(gauge)) return false;
  const Lattice& lattice = gauge.lattice();
  const Geometry& geometry = lattice.geometry();
  const int extent = geometry.global[time_axis];
  using FirstAndLast = std::array<SliceDeterminants, 2>;
  std::vector<FirstAndLast> parts(lattice.team().parts());
  const CpuAccess<const double> links(gauge.links());
  for_each_site(gauge.links(), [&](const Site& site) {
    const Coord x = geometry.origin + site.x;
    if (x[time_axis] != 0 && x[time_axis] != extent - 1) return;
    const Complex det = determinant(matrix_from(links(site), time_axis));
    if (!std::isnormal(std::abs(det))) return;
    SliceDeterminants& sums = parts[site.part][x[time_axis] == 0 ? 0 : 1];
    sums.plain += det / std::abs(det);
    sums.alternating += det / std::abs(det) * ((x[0] + x[1] + x[2]) % 2 == 0 ? 1.0 : -1.0);
  });
  std::array<Complex, 4> sums{};
  for (const auto& [first, last] : parts) {
    sums[0] += first.plain;
    sums[1] += last.plain;
    sums[2] += first.alternating;
    sums[3] += last.alternating;
  }
  lattice.comm().sum(std::span(reinterpret_cast<double*>(sums.data()), 2 * sums.size()));

  const int which = std::abs(sums[0]) > std::abs(sums[2]) ? 0 : 2;
  const double sites = static_cast<double>(volume(geometry.global)) / extent;
  const Complex first = sums[which] / sites;
  const Complex last = sums[which + 1] / sites;
  const bool on_last_slice = (last * std::conj(first)).real() < -0.9;
  const bool spread =
      std::abs(last - first) < 1e-3 && std::abs(first) > 0.9 && std::abs(std::pow(first, extent) + 1.0) < 1e-3;
  return on_last_slice || spread;
}

void refuse_folded_signs(Lattice& lattice, GaugeField::LinkAt link_at) {
  std::atomic<bool> found = false;
  for_each_site(FieldView(lattice, matrix_shape(axes), nullptr), [&](const Site& site) {
    for (int mu = 0; mu < axes; ++mu)
      if (holds_phase(link_at(site, mu))) found = true;
  });
  if (lattice.comm().on_any_rank(found))
    refuse(
        "some links are unitary with a determinant other than 1, so they hold boundary or staggered phases, "
        "and "
        "cannot be reunitarised or updated: take the phases out, or name them in the layout");
}

void refuse_staggered_phases(const GaugeField& gauge, std::string_view way_out) {
  if (is_plainly_special(gauge)) return;
  // Staggered phases flip the sign of every plaquette. The mean plaquette of random links stays above this
  // limit even on the smallest lattice.
  constexpr double least = -0.15;
  if (const double mean = plaquette(gauge.links()); mean < least)
    refuse("the links seem to hold staggered phases, since their plaquette is {:.3f}: {}", mean, way_out);
}

}  // namespace ql
