#include "operators/wilson/clover_term.hpp"

#include <cmath>

#include "kernels/abi/clover.hpp"
#include "operators/quark_force.hpp"

namespace ql {
namespace {

constexpr double twist_sign(Dagger dagger) { return dagger == Dagger::no ? 1 : -1; }

}  // namespace

void CloverTerm::set_coefficients(HermitianPart hermitian, TwistedMasses twisted_mass,
                                  std::optional<double> flavour_mixing) {
  auto& [diagonal, factor, weights, ends, form] = hermitian;
  if (factor == 0 || weights == PlaneWeights{}) form = CloverForm::linear;
  if (form == CloverForm::exponential)
    for (double* const end : {&ends.first, &ends.last}) {
      if (!(diagonal * (diagonal + factor * *end) > 0))
        refuse("clover_form=exponential needs 4 + mass and 3 + mass + cf to be of one sign, and not zero");
      *end = diagonal * std::log1p(factor * *end / diagonal) / factor;
    }
  const double largest = std::ranges::max({weights.temporal, weights.spatial, ends.first, ends.last}, {},
                                          [](double weight) { return std::abs(weight); });
  factor *= largest;
  weights = largest != 0 ? PlaneWeights{weights.spatial / largest, weights.temporal / largest} : own_.weights;
  ends = largest != 0 ? EndTerms{ends.first / largest, ends.last / largest} : own_.ends;
  for (const Sites parity : parities)
    if (hermitian != own_ || twisted_mass.on(parity) != twisted_mass_.on(parity) ||
        flavour_mixing != flavour_mixing_)
      ++coefficient_changes_[static_cast<int>(parity)];
  own_ = hermitian;
  twisted_mass_ = twisted_mass;
  flavour_mixing_ = flavour_mixing;
}

double CloverTerm::bare_determinant(Sites parity) const {
  const double size = std::hypot(own_.diagonal, twisted_mass_.on(parity));
  return (size - flavour_mixing_.value_or(0)) * (size + flavour_mixing_.value_or(0));
}

CloverView CloverTerm::inverse_blocks(Precision precision, Sites parity, TemporalGauge* temporal) {
  Lattice& lattice = gauge().lattice();
  const double twisted_mass = twisted_mass_.on(parity);
  const auto invert = [&](FieldSpan inverse) {
    const abi::CloverInvert args{
        inverse[parity].data(), !is_plain(parity) ? inverse[opposite(parity)].data() : nullptr,
        term(Precision::f64, parity, Dagger::no), inverse.tiling().live_lanes(), flavour_mixing_.has_value()};
    for_each_range(inverse[parity],
                   [&](int, Range vectors) { lattice.backend().clover->invert(args, vectors); });
    // Beyond this condition number, fewer than three digits of the inverse are right.
    if (!(packed_norm(CloverView(inverse)) *
              (std::abs(own_.diagonal) + std::abs(twisted_mass) + std::abs(own_.factor)) <
          1e13))
      fail(Status::singular, "the clover term is singular on an {} site at this mass and csw",
           sites_name(parity));
  };
  // A second Hermitian matrix is stored in the field's other parity.
  const std::uint64_t version = gauge().version() + coefficient_changes_[static_cast<int>(parity)];
  const CloverView wide(inverses_[static_cast<int>(parity)].get(
      lattice, clover_shape(!is_plain(parity) ? Sites::all : parity), version, invert));
  if (precision == Precision::f64) return wide;
  std::vector<NarrowClovers::Half> halves{{wide[parity], parity}};
  if (!is_plain(parity)) halves.push_back({wide[opposite(parity)], parity});
  return narrow_inverses_[static_cast<int>(parity)].get(halves, version, precision, temporal);
}

CloverView CloverTerm::inverse_on_all_sites(Precision precision, TemporalGauge* temporal) {
  ensure(precision != Precision::f64 && twisted_mass_.is_zero(),
         "the inverse on all sites is narrow and Hermitian");
  const NarrowClovers::Half halves[] = {{inverse_blocks(Precision::f64, Sites::even), Sites::even},
                                        {inverse_blocks(Precision::f64, Sites::odd), Sites::odd}};
  return whole_inverses_.get(halves, gauge().version() + coefficient_changes_[0] + coefficient_changes_[1],
                             precision, temporal);
}

abi::DiagonalTerm CloverTerm::term(Precision precision, Sites sites, Dagger dagger, TemporalGauge* temporal) {
  abi::DiagonalTerm whole = hermitian_term(precision, sites, temporal);
  whole.twisted_mass = twist_sign(dagger) * twisted_mass_.on(sites);
  whole.flavour_mixing = flavour_mixing_.value_or(0);
  return whole;
}

abi::DiagonalTerm CloverTerm::hermitian_term(Precision precision, Sites sites, TemporalGauge* temporal) {
  return {has_blocks() ? blocks(precision, temporal)[sites].data() : nullptr,
          is_exponential() ? own_.diagonal : own_.factor,
          own_.diagonal,
          0,
          nullptr,
          0};
}

abi::DiagonalTerm CloverTerm::inverse(Precision precision, Sites parity, Dagger dagger,
                                      TemporalGauge* temporal) {
  const double twisted_mass = twisted_mass_.on(parity);
  if (has_blocks() && parity == Sites::all)
    return {inverse_on_all_sites(precision, temporal).data(), 1, 0, 0, nullptr, 0};
  if (has_blocks()) {
    const CloverView parts = inverse_blocks(precision, parity, temporal);
    if (is_plain(parity)) return {parts.data(), 1, 0, 0, nullptr, 0};
    return {parts[parity].data(),
            1,
            0,
            twist_sign(dagger) * (flavour_mixing_ ? -twisted_mass : 1),
            parts[opposite(parity)].data(),
            -flavour_mixing_.value_or(0)};
  }
  if (flavour_mixing_ ? bare_determinant(parity) == 0 : own_.diagonal == 0 && twisted_mass == 0)
    fail(Status::singular, "the diagonal term is zero at this mass, and has no inverse");
  if (flavour_mixing_)
    return 1 / bare_determinant(parity) * abi::DiagonalTerm{nullptr,       0,
                                                            own_.diagonal, -twist_sign(dagger) * twisted_mass,
                                                            nullptr,       -*flavour_mixing_};
  const Complex inverse = 1.0 / Complex(own_.diagonal, twist_sign(dagger) * twisted_mass);
  return {nullptr, 0, inverse.real(), inverse.imag(), nullptr, 0};
}

double CloverTerm::log_det(Sites parity) {
  Lattice& lattice = gauge().lattice();
  // This fails where the determinant is zero.
  inverse(Precision::f64, parity, Dagger::no);
  const auto without_clover = [&](std::int64_t sites) {
    return sites == 0 ? 0
                      : static_cast<double>(sites * abi::spinor_size) / 2 *
                            std::log(flavour_mixing_ ? std::abs(bare_determinant(parity))
                                                     : std::hypot(own_.diagonal, twisted_mass_.on(parity)));
  };
  const Geometry& geometry = lattice.geometry();
  if (!has_blocks()) return without_clover(geometry.inner_volume());
  lattice.require_sound(KernelFamily::forces);
  const FieldView like = blocks(Precision::f64)[parity];
  const abi::DiagonalTerm whole = term(Precision::f64, parity, Dagger::no);
  const Reduction reduction(like, 1);
  for_each_range(like, [&](int part, Range vectors) {
    lattice.backend().forces->log_det(
        {whole, like.live_lanes(), flavour_mixing_.has_value(), reduction.sums(part)}, vectors);
  });
  // The kernel also counts the sites on the boundaries in time, which have no quarks.
  return reduction.finish()[0].real() - without_clover(volume(geometry.global) - geometry.inner_volume());
}

void CloverTerm::add_log_det_force(QuarkForce& force, double weight, Sites parity) {
  // The exponent has a constant trace, so the exponential has a constant determinant.
  if (is_exponential() && is_plain(parity)) return;
  // C changes by a Hermitian matrix, so only the Hermitian part of the inverse counts.
  if (has_leaves())
    add_leaf_factors(force, flavour_mixing_ ? 2 * weight : weight, nullptr,
                     inverse_blocks(Precision::f64, parity)[parity]);
}

void CloverTerm::add_leaf_factors(QuarkForce& force, double weight, const void* y, FieldView x) {
  const double spatial = weight * own_.factor * own_.weights.spatial / 8;
  const double temporal = weight * own_.factor * own_.weights.temporal / 8;
  abi::DiagonalTerm exponent{};
  if (is_exponential()) {
    // This refuses an exponent that is too large.
    blocks(Precision::f64);
    exponent.clover = field_->get(Precision::f64, own_.weights, own_.ends, nullptr)[x.shape().sites].data();
    exponent.factor = own_.factor / own_.diagonal;
  }
  const abi::LeafFactors args{force.leaf_factors(x.shape().sites),
                              x.data(),
                              y,
                              x.shape().blocks(),
                              {spatial, spatial, temporal, spatial, temporal, temporal},
                              exponent};
  for_each_range(x, [&](int, Range vectors) { x.lattice().backend().forces->leaf_factors(args, vectors); });
}

}  // namespace ql
