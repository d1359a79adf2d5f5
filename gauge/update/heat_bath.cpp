#include "gauge/update/heat_bath.hpp"

#include <algorithm>

#include "gauge/paths.hpp"
#include "kernels/sites/heat_bath.hpp"
#include "lattice/field/random.hpp"

namespace ql {
namespace {

/// Some classes share a bit, which only costs a few needless staples.
unsigned bit_of_class(int which) { return 1U << which % 8; }

/// For each vector of one parity, a bit for each class of its links along mu. As a rule a vector has only one
/// class.
Buffer link_classes(const Lattice& lattice, Sites parity, int mu, int count) {
  const abi::SiteMap map = lattice.site_maps(Precision::f64).on_cpu(parity);
  Buffer stored;
  lattice.comm().together([&] {
    std::vector<std::uint8_t> classes(lattice.tiling(Precision::f64).vectors());
    for (std::int64_t vector = 0; vector < std::ssize(classes); ++vector)
      for (int lane = 0; lane < map.live_lanes; ++lane)
        classes[vector] |= bit_of_class(kernels::link_class({map, vector, lane}, mu, count));
    stored = {*lattice.backend().memory, classes};
  });
  return stored;
}

/// Updates every link once, by the heat-bath if it is given the stream for U_x and otherwise by
/// over-relaxation. Links are updated in parallel only if they share no loop of the action.
void sweep(MatrixSpan links, const GaugeAction& action, const std::optional<abi::RandomStream>& random,
           const abi::RandomStream& acceptance) {
  const int classes = action.c2 != 0   ? abi::UpdateLinks::parallelogram_classes
                      : action.c1 != 0 ? abi::UpdateLinks::rectangle_classes
                                       : 1;
  std::optional<MatrixField> staples;
  for (int mu = 0; mu < axes; ++mu) {
    const GaugeAction::Staples paths = action.staples_of(mu, links.lattice().time_boundary());
    std::vector<PathSum> sums{paths.sum};
    for (const Path& single : paths.squared) sums.push_back({single});
    if (const FieldShape shape = matrix_shape(static_cast<int>(sums.size()));
        !staples || staples->shape() != shape)
      staples.emplace(links.lattice(), shape);
    for (const Sites parity : parities) {
      const Buffer of_vectors = classes > 1 ? link_classes(links.lattice(), parity, mu, classes) : Buffer();
      for (int turn = 0; turn < classes; ++turn) {
        sum_paths((*staples)[parity], links, sums, {of_vectors.as<std::uint8_t>(), bit_of_class(turn)});
        abi::UpdateLinks args{.links = links[parity].data(),
                              .staples = (*staples)[parity].data(),
                              .mu = mu,
                              .classes = classes,
                              .only_class = turn,
                              .overrelaxes = !random,
                              .beta = action.beta,
                              .random = random.value_or(abi::RandomStream{}),
                              .squared_staples = static_cast<int>(paths.squared.size()),
                              .squared_weight = paths.squared_weight,
                              .acceptance = acceptance};
        args.random.stream += mu;
        args.acceptance.stream += mu;
        run_at_sites(links[parity], links.lattice().backend().sites->update_links, args);
      }
    }
  }
}

}  // namespace

void require_local_updates(const GaugeAction& action, const Geometry& geometry) {
  const Coord& dims = geometry.global;
  action.require_fit(geometry.time_boundary);
  if (action.c1 != 0 && std::ranges::min(dims) < 4)
    refuse("the heat-bath of an action with rectangles needs extents of at least 4, not {}",
           extents_text(dims));
}

void overrelax(MatrixSpan links, const GaugeAction& action, const abi::RandomStream& acceptance) {
  sweep(links, action, std::nullopt, acceptance);
}

void heat_bath_update(GaugeField& gauge, const HeatBathSettings& settings, std::uint64_t earlier) {
  const auto acceptance = [&](std::uint64_t sweep_number) {
    return random_stream(settings.seed, RandomUse::link_acceptance, ((earlier << 16) + sweep_number) * axes);
  };
  gauge.evolve([&](MatrixSpan links) {
    sweep(links, settings.action, random_stream(settings.seed, RandomUse::heat_bath, earlier * axes),
          acceptance(0));
    for (int i = 1; i <= settings.overrelaxation; ++i) overrelax(links, settings.action, acceptance(i));
  });
}

void run_heat_bath(GaugeField& gauge, const HeatBathSettings& settings) {
  require_local_updates(settings.action, gauge.lattice().geometry());
  if (!gauge.has_links()) gauge.set_unit();
  // An import resets the count of updates. Without the lineage in the seed, a loop of imports and updates would
  // reuse the same random numbers.
  HeatBathSettings own = settings;
  own.seed ^= gauge.lineage();
  for (int update = 1; update <= settings.updates; ++update) {
    heat_bath_update(gauge, own, gauge.evolutions());
    gauge.lattice().allow_interrupt();
    gauge.lattice().log()(LogLevel::progress, "heat-bath update {} of {}", update, settings.updates);
  }
}

}  // namespace ql
