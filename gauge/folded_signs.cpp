#include "gauge/folded_signs.hpp"

#include "gauge/observables/observables.hpp"

namespace ql {
namespace {

/// Whether every determinant is known to be 1 without a pass over the links.
bool is_plainly_special(const GaugeField& gauge) {
  return abi::fewest_rows < abi::colours && gauge.compressible(Precision::i16);
}

}  // namespace

bool holds_antiperiodic_sign(const GaugeField& gauge) {
  if (abi::colours % 2 == 0 || is_plainly_special(gauge) || !gauge.lattice().time_boundary().is_periodic())
    return false;
  const Lattice& lattice = gauge.lattice();
  const Geometry& geometry = lattice.geometry();
  const int extent = geometry.global[time_axis];
  const std::vector<double> parts =
      reduce_at_sites(gauge.links(), 8, Reduction::Kind::rounded, lattice.backend().sites->slice_determinants,
                      {gauge.links().data()});
  const auto sum = [&](std::size_t which) { return Complex(parts[2 * which], parts[2 * which + 1]); };

  // Staggered phases make the determinants alternate in sign, and then the second pair of sums is the larger.
  const int which = std::abs(sum(0)) > std::abs(sum(2)) ? 0 : 2;
  const double sites = static_cast<double>(volume(geometry.global)) / extent;
  const Complex first = sum(which) / sites;
  const Complex last = sum(which + 1) / sites;
  const bool on_last_slice = (last * std::conj(first)).real() < -0.9;
  const bool spread =
      std::abs(last - first) < 1e-3 && std::abs(first) > 0.9 && std::abs(std::pow(first, extent) + 1.0) < 1e-3;
  return on_last_slice || spread;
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
