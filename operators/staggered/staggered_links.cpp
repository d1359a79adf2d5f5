#include "operators/staggered/staggered_links.hpp"

#include <cmath>

#include "gauge/paths.hpp"

namespace ql {

void StaggeredLinks::build(FieldSpan whole) {
  std::vector<PathSum> neighbours(abi::directions);
  for (int direction = 0; direction < abi::directions; ++direction) {
    Path& path = neighbours[direction].emplace_back(
        Path{std::vector(reach_ == StaggeredReach::three_links ? 3 : 1, direction)});
    if (are_long() && direction == backward(direction / 2)) path.start = along(direction / 2, -2);
  }
  source_([&](MatrixView links) { sum_paths(MatrixSpan(whole), links, neighbours); });

  abi::PhaseStaggeredLinks args{};
  args.links = whole.data();
  args.signs = signs_of(phases_);
  args.are_long = are_long();
  for (int mu = 0; mu < axes; ++mu) {
    set_parts(args.spread[mu], gauge_->removed_phases().spread[mu]);
    set_parts(args.boundary[mu], gauge_->removed_phases().boundary[mu]);
  }
  run_at_sites(whole, whole.lattice().backend().sites->phase_staggered_links, args);
}

void StaggeredLinks::survey(FieldView whole) {
  if (abi::fewest_rows == abi::colours || compression_ == Compression::off) return;
  using Survey = abi::CompressStaggeredLinks;
  const std::vector<double> largest =
      reduce_at_sites(whole, Survey::findings, Reduction::Kind::largest,
                      whole.lattice().backend().sites->compress_staggered_links, {nullptr, whole.data(), 0});
  size_ = std::sqrt(largest[Survey::first_row_squared]);
  // In 16 bits the factor shares one scale with the rows, so a large factor would cost the rows their digits.
  const bool alike =
      std::isnormal(size_) && largest[Survey::first_row_squared] * largest[Survey::factor_squared] <= 4;
  compression_error_ = alike ? std::sqrt(largest[Survey::error_squared]) / size_ : HUGE_VAL;
}

abi::StaggeredTerm StaggeredLinks::term(Precision precision, Sites sites, double weight) {
  Lattice& lattice = gauge_->lattice();
  const FieldView whole =
      whole_.get(lattice, {.components = abi::whole_staggered_links}, gauge_->version(), [&](FieldSpan links) {
        build(links);
        survey(links);
      });
  const bool compressed = compresses(precision);
  const FieldShape shape{.components =
                             compressed ? abi::compressed_staggered_links : abi::whole_staggered_links};
  const auto compress = [&](FieldSpan links) {
    run_at_sites(whole, lattice.backend().sites->compress_staggered_links, {links.data(), whole.data(), size_});
  };
  const auto wide = [&] {
    return compressed ? stored_[index_of(Precision::f64)].get(lattice, shape, gauge_->version(), compress)
                      : whole;
  };
  const auto narrow = [&](FieldSpan links) {
    if (compressed == compresses(Precision::f64)) return copy(links, wide());
    const Field passing(lattice, shape);
    compress(passing);
    copy(links, passing);
  };
  const FieldView stored =
      precision == Precision::f64
          ? wide()
          : stored_[index_of(precision)].get(lattice, shape.in(precision), gauge_->version(), narrow);
  return {stored[sites].data(), compressed, compressed ? weight * size_ : weight};
}

}  // namespace ql
