#include "operators/wilson/clover_field.hpp"

#include <cmath>

#include "gauge/paths.hpp"
#include "kernels/abi/clover.hpp"
#include "lattice/blas/fused_blas.hpp"
#include "operators/wilson/temporal_gauge.hpp"

namespace ql {
namespace {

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

}  // namespace

FieldShape clover_shape(Sites sites) { return {.sites = sites, .components = abi::clover_size}; }

double packed_norm(CloverView clover) {
  const FieldShape as_spinors{.sites = clover.shape().sites, .ls = abi::clover_size / abi::spinor_size};
  return std::sqrt(norm2(FieldView(clover.lattice(), as_spinors, clover.data()))[0]);
}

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

CloverView NarrowClovers::of_whole(CloverView wide, std::uint64_t version, Precision precision,
                                   TemporalGauge* temporal) {
  if (precision == Precision::f64) return wide;
  const Half halves[] = {{wide[Sites::even], Sites::even}, {wide[Sites::odd], Sites::odd}};
  return get(halves, version, precision, temporal);
}

CloverView CloverField::get(Precision precision, PlaneWeights weights, EndTerms ends, TemporalGauge* temporal) {
  if (weights != weights_ || ends != ends_) ++weight_changes_;
  weights_ = weights;
  ends_ = ends;
  const std::uint64_t version = gauge_->version() + weight_changes_;
  const auto build = [&](FieldSpan clover) { assemble(CloverSpan(clover), gauge_->links(), weights, ends); };
  const CloverView wide(blocks_.get(gauge_->lattice(), clover_shape(Sites::all), version, build));
  return narrow_.of_whole(wide, version, precision, temporal);
}

CloverView CloverField::exponential(double scale, Precision precision, PlaneWeights weights, EndTerms ends,
                                    TemporalGauge* temporal) {
  // These are enough for light, strange and charm quarks.
  constexpr std::size_t most_kept = 3;
  const auto known = std::ranges::find(exponentials_, scale, &Exponential::scale);
  if (known != exponentials_.end()) {
    exponentials_.splice(exponentials_.begin(), exponentials_, known);
  } else {
    if (exponentials_.size() == most_kept) exponentials_.pop_back();
    gauge_->lattice().comm().together([&] { exponentials_.push_front({scale}); });
  }
  Lattice& lattice = gauge_->lattice();
  const CloverView linear = get(Precision::f64, weights, ends, nullptr);
  const auto build = [&](FieldSpan blocks) {
    const abi::CloverExponential args{blocks.data(), {linear.data(), scale, 0, 0, nullptr, 0}};
    for_each_range(blocks, [&](int, Range vectors) { lattice.backend().clover->exponentiate(args, vectors); });
    if (!(packed_norm(CloverView(blocks)) < abi::failed_exponential / 2))
      refuse("the exponent of the clover term, csw C / (8 + 2 mass), has a norm above {} on some site",
             abi::largest_exponent);
  };
  const std::uint64_t version = gauge_->version() + weight_changes_;
  Exponential& own = exponentials_.front();
  return own.narrow.of_whole(CloverView(own.blocks.get(lattice, linear.shape(), version, build)), version,
                             precision, temporal);
}

}  // namespace ql
