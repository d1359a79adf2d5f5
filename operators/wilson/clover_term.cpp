#include "operators/wilson/clover_term.hpp"

#include <cmath>

#include "gauge/paths.hpp"
#include "kernels/abi/clover.hpp"
#include "operators/quark_force.hpp"
#include "operators/wilson/temporal_gauge.hpp"

namespace ql {
namespace {

constexpr FieldShape clover_shape(Sites sites) { return {.sites = sites, .components = abi::clover_size}; }

constexpr double twist_sign(Dagger dagger) { return dagger == Dagger::no ? 1 : -1; }

void assemble(CloverSpan clover, MatrixView links, PlaneWeights weights, EndTerms ends) {
  std::vector<PathSum> sums;
  for (int mu = 0; mu < axes; ++mu)
    for (int nu = mu + 1; nu < axes; ++nu)
      for (Path& leaf : sums.emplace_back(clover_leaves(mu, nu)))
        leaf.weight *= nu == time_axis ? weights.temporal : weights.spatial;
  sum_paths(clover, links, sums, links.lattice().backend().clover->assemble);
  if (!links.lattice().time_boundary().is_periodic())
    run_at_sites(clover, links.lattice().backend().sites->bound_clover, {clover.data(), ends.first, ends.last});
}

double packed_norm(CloverView clover) {
  const FieldShape as_spinors{.sites = clover.shape().sites, .ls = abi::clover_size / abi::spinor_size};
  return std::sqrt(norm2(FieldView(clover.lattice(), as_spinors, clover.data()))[0]);
}

}  // namespace

// A gauge field's version and the counts of changes only grow, so their sum changes whenever one of them does.

CloverView NarrowClovers::get(std::span<const Half> halves, std::uint64_t version, Precision precision,
                              TemporalGauge* temporal) {
  const auto build = [&](FieldSpan narrow) {
    for (const auto& [wide, sites] : halves) {
      const FieldSpan half = narrow[wide.shape().sites];
      if (temporal == nullptr) {
        copy(half, wide);
      } else {
        temporal->rotate_clover(half, wide, sites);
      }
    }
  };
  const FieldView first = halves.front().wide;
  const FieldShape shape = clover_shape(halves.size() > 1 ? Sites::all : first.shape().sites).in(precision);
  return CloverView(copies_[index_of(precision)][temporal != nullptr ? 1 : 0].get(
      first.lattice(), shape, version + (temporal != nullptr ? temporal->version() : 0), build));
}

CloverView CloverField::get(Precision precision, PlaneWeights weights, EndTerms ends, TemporalGauge* temporal) {
  if (weights != weights_ || ends != ends_) ++weight_changes_;
  weights_ = weights;
  ends_ = ends;
  const std::uint64_t version = gauge_->version() + weight_changes_;
  const auto build = [&](FieldSpan clover) { assemble(CloverSpan(clover), gauge_->links(), weights, ends); };
  const CloverView wide(blocks_.get(gauge_->lattice(), clover_shape(Sites::all), version, build));
  if (precision == Precision::f64) return wide;
  const NarrowClovers::Half halves[] = {{wide[Sites::even], Sites::even}, {wide[Sites::odd], Sites::odd}};
  return narrow_.get(halves, version, precision, temporal);
}

void CloverTerm::set_coefficients(double diagonal, TwistedMasses twisted_mass, double factor,
                                  PlaneWeights weights, EndTerms ends) {
  const double largest = std::ranges::max({weights.temporal, weights.spatial, ends.first, ends.last}, {},
                                          [](double weight) { return std::abs(weight); });
  factor *= largest;
  weights = largest != 0 ? PlaneWeights{weights.spatial / largest, weights.temporal / largest} : weights_;
  ends = largest != 0 ? EndTerms{ends.first / largest, ends.last / largest} : ends_;
  for (const Sites parity : parities)
    if (diagonal != diagonal_ || twisted_mass.on(parity) != twisted_mass_.on(parity) || factor != factor_ ||
        weights != weights_ || ends != ends_)
      ++coefficient_changes_[static_cast<int>(parity)];
  diagonal_ = diagonal;
  twisted_mass_ = twisted_mass;
  factor_ = factor;
  weights_ = weights;
  ends_ = ends;
}

CloverView CloverTerm::inverse_blocks(Precision precision, Sites parity, TemporalGauge* temporal) {
  Lattice& lattice = gauge().lattice();
  const double twisted_mass = twisted_mass_.on(parity);
  const auto invert = [&](FieldSpan inverse) {
    const abi::CloverInvert args{inverse[parity].data(),
                                 twisted_mass != 0 ? inverse[opposite(parity)].data() : nullptr,
                                 term(Precision::f64, parity, Dagger::no), inverse.tiling().live_lanes()};
    for_each_range(inverse[parity],
                   [&](int, Range vectors) { lattice.backend().clover->invert(args, vectors); });
    // Beyond this condition number, fewer than three digits of the inverse are right.
    if (!(packed_norm(CloverView(inverse)) *
              (std::abs(diagonal_) + std::abs(twisted_mass) + std::abs(factor_)) <
          1e13))
      fail(Status::singular, "the clover term is singular on an {} site at this mass and csw",
           sites_name(parity));
  };
  // With a twisted mass the inverse consists of two Hermitian matrices. The second is stored in the field's
  // other parity.
  const std::uint64_t version = gauge().version() + coefficient_changes_[static_cast<int>(parity)];
  const CloverView wide(inverses_[static_cast<int>(parity)].get(
      lattice, clover_shape(twisted_mass != 0 ? Sites::all : parity), version, invert));
  if (precision == Precision::f64) return wide;
  std::vector<NarrowClovers::Half> halves{{wide[parity], parity}};
  if (twisted_mass != 0) halves.push_back({wide[opposite(parity)], parity});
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
  return whole;
}

abi::DiagonalTerm CloverTerm::hermitian_term(Precision precision, Sites sites, TemporalGauge* temporal) {
  return {has_blocks() ? blocks(precision, temporal)[sites].data() : nullptr, factor_, diagonal_, 0, nullptr};
}

abi::DiagonalTerm CloverTerm::inverse(Precision precision, Sites parity, Dagger dagger,
                                      TemporalGauge* temporal) {
  const double twisted_mass = twisted_mass_.on(parity);
  if (has_blocks() && parity == Sites::all)
    return {inverse_on_all_sites(precision, temporal).data(), 1, 0, 0, nullptr};
  if (has_blocks()) {
    const CloverView parts = inverse_blocks(precision, parity, temporal);
    if (twisted_mass == 0) return {parts.data(), 1, 0, 0, nullptr};
    return {parts[parity].data(), 1, 0, twist_sign(dagger), parts[opposite(parity)].data()};
  }
  if (diagonal_ == 0 && twisted_mass == 0)
    fail(Status::singular, "the diagonal term is zero at this mass, and has no inverse");
  const Complex inverse = 1.0 / Complex(diagonal_, twist_sign(dagger) * twisted_mass);
  return {nullptr, 0, inverse.real(), inverse.imag(), nullptr};
}

double CloverTerm::log_det(Sites parity) {
  Lattice& lattice = gauge().lattice();
  // This fails where the determinant is zero.
  inverse(Precision::f64, parity, Dagger::no);
  const auto without_clover = [&](std::int64_t sites) {
    return sites == 0 ? 0
                      : static_cast<double>(sites * abi::spinor_size) / 2 *
                            std::log(std::hypot(diagonal_, twisted_mass_.on(parity)));
  };
  const Geometry& geometry = lattice.geometry();
  if (!has_blocks()) return without_clover(geometry.inner_volume());
  lattice.require_sound(KernelFamily::forces);
  const FieldView like = blocks(Precision::f64)[parity];
  const abi::DiagonalTerm whole = term(Precision::f64, parity, Dagger::no);
  const Reduction reduction(like, 1);
  for_each_range(like, [&](int part, Range vectors) {
    force_kernels(lattice.backend()).log_det({whole, like.live_lanes(), reduction.sums(part)}, vectors);
  });
  // The kernel also counts the sites on the boundaries in time, which have no quarks.
  return reduction.finish()[0].real() - without_clover(volume(geometry.global) - geometry.inner_volume());
}

void CloverTerm::add_log_det_force(QuarkForce& force, double weight, Sites parity) {
  // C changes by a Hermitian matrix, so only the Hermitian part of the inverse counts.
  if (has_leaves()) add_leaf_factors(force, weight, nullptr, inverse_blocks(Precision::f64, parity)[parity]);
}

void CloverTerm::add_leaf_factors(QuarkForce& force, double weight, const void* y, FieldView x) const {
  const double spatial = weight * factor_ * weights_.spatial / 8;
  const double temporal = weight * factor_ * weights_.temporal / 8;
  const abi::LeafFactors args{force.leaf_factors(x.shape().sites),
                              x.data(),
                              y,
                              {spatial, spatial, temporal, spatial, temporal, temporal}};
  for_each_range(x,
                 [&](int, Range vectors) { force_kernels(x.lattice().backend()).leaf_factors(args, vectors); });
}

}  // namespace ql
