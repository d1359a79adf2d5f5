// Random fields, quark sources, factors by time slice, and residuals by site.
#pragma once

#include "kernels/sites/site.hpp"

namespace ql::kernels {
namespace {

template <class Real>
inline QL_INLINE void fill_random(const abi::FillRandom& args, const Site& site) {
  const bool vanishes = args.are_quarks && !site.is_inner();
  for (int source = 0; source < args.filled; ++source) {
    SiteRandom random(args.random, site.global_index(), source);
    const auto numbers = site.in<Real>(args.field, std::int64_t{args.sources} * args.numbers,
                                       std::int64_t{source} * args.numbers);
    const auto draw = [&]() QL_LAMBDA {
      using Kind = abi::FillRandom::Kind;
      if (args.kind == Kind::square) return Number{2 * random.uniform() - 1, 2 * random.uniform() - 1};
      return args.kind == Kind::gaussian ? random.gaussian() : polar(1, two_pi * random.uniform());
    };
    for (int k = 0; k < args.numbers; ++k) numbers.set(k, vanishes ? Number{} : draw());
  }
}

inline QL_INLINE Number draw_noise(abi::FillNoise::Kind kind, SiteRandom& random) {
  using Kind = abi::FillNoise::Kind;
  const auto sign = [&]() QL_LAMBDA { return random.uniform() > 0.5 ? 1.0 : -1.0; };
  if (kind == Kind::z2) return {sign(), 0};
  if (kind == Kind::z4) return Number{sign(), sign()} / sqrt(2.0);
  return kind == Kind::gaussian ? random.gaussian() : polar(1, two_pi * random.uniform());
}

inline QL_INLINE void fill_source(const abi::FillSource& args, const Site& site) {
  using Kind = abi::FillSource::Kind;
  for (int axis = args.kind == Kind::point ? 0 : time_axis; axis < abi::axes; ++axis)
    if (site.global(axis) != args.position[axis]) return;
  Number value{1, 0};
  if (args.kind == Kind::noise) {
    SiteRandom random(args.random, site.global_index());
    value = draw_noise(abi::FillNoise::Kind::z4, random);
  }
  const double* factors = args.profile;
  for (int axis = 0; axis < time_axis && factors != nullptr; factors += std::ptrdiff_t{2} * site.extent(axis++))
    value = value * number_at(factors + std::ptrdiff_t{2} * site.global(axis));
  const auto numbers = site.in(args.field, std::int64_t{args.sources} * args.components);
  for (int i = 0; i < args.columns; ++i) {
    const int place = i * args.components + args.first_column + i;
    if (args.transformation == nullptr) {
      numbers.set(place, value);
      continue;
    }
    const auto g = site.in(args.transformation, abi::matrix_size);
    const int colour = (args.first_column + i) % abi::colours;
    for (int c = 0; c < abi::colours; ++c)
      numbers.set(place - colour + c, conj(g[colour * abi::colours + c]) * value);
  }
}

template <class Real>
inline QL_INLINE void fill_noise(const abi::FillNoise& args, const Site& site) {
  const int t = site.global(time_axis);
  const int parity = (site.global(0) + site.global(1) + site.global(2) + t) % args.parity_classes;
  const int site_class = t >= args.first_slice && t < args.end_slice
                             ? (t - args.first_slice) % args.time_classes * args.parity_classes + parity
                             : -1;
  const int shares_per_site = args.spin_classes * args.colour_classes;
  const int count = args.ls * args.components;
  for (int source = 0; source < args.sources; ++source) {
    const auto numbers =
        site.in<Real>(args.field, std::int64_t{args.sources} * count, std::int64_t{source} * count);
    const int share = args.first_share + source;
    const bool has_site = share / shares_per_site == site_class;
    SiteRandom random(args.random, site.global_index());
    for (int k = 0; k < count; ++k) {
      // Every share draws all of a site's numbers, so that the shares add up to the same field in any dilution.
      const Number value = has_site ? draw_noise(args.kind, random) : Number{};
      const int own = k / abi::colours % args.spin_classes * args.colour_classes + k % args.colour_classes;
      numbers.set(k, own == share % shares_per_site ? value : Number{});
    }
  }
}

inline QL_INLINE void scale_slices(const abi::ScaleSlices& args, const Site& site) {
  const std::int64_t blocks = std::int64_t{args.sources} * args.ls;
  for (std::int64_t block = 0; block < blocks; ++block) {
    const auto numbers = site.in(args.field, blocks * args.components, block * args.components);
    const std::int64_t slice = block / args.ls * site.extent(time_axis) + site.global(time_axis);
    const double factor = args.factors[slice * args.ls + block % args.ls];
    for (int k = 0; k < args.components; ++k) numbers.set(k, numbers[k] * factor);
  }
}

inline QL_INLINE void site_residuals(const abi::SiteResiduals& args, const Site& site) {
  const std::int64_t numbers = std::int64_t{args.sources} * args.numbers;
  for (int source = 0; source < args.sources; ++source) {
    const auto norm_of = [&](const void* field) QL_LAMBDA {
      double sum = 0;
      for (int k = 0; k < args.numbers; ++k) sum += squared(site.in(field, numbers)[source * args.numbers + k]);
      return sum;
    };
    double ratio = norm_of(args.r);
    if (args.x != nullptr && ratio > 0) {
      const double solution = norm_of(args.x);
      ratio = solution > 1e-100 * ratio ? ratio / solution : 1;
    }
    if (args.joining == abi::Joining::largest) {
      site.keep_largest(2 * source, ratio);
    } else {
      site.add(source, {ratio, 0});
    }
    if (args.cleared_below != nullptr && ratio < args.cleared_below[source])
      for (int k = 0; k < args.numbers; ++k) site.in(args.r, numbers).set(source * args.numbers + k, {});
  }
}

}  // namespace
}  // namespace ql::kernels
