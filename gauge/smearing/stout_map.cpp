#include "gauge/smearing/stout_map.hpp"

#include <cmath>

#include "lattice/blas/reduction.hpp"

namespace ql {
namespace {

/// The number of terms needed in the series of (exp(Y) - 1) / Y. Y is minus the adjoint
/// action of the step's exponent, and each plaquette adds at most 2 rho to |Y|.
int series_terms(double rho) {
  int terms = 1;
  for (double next = 6 * rho; next > 1e-16; next *= 12 * rho / (terms + 1)) ++terms;
  return terms;
}

}  // namespace

void require_differentiable(const Smearing& smearing) {
  if (smearing.steps == 0) return;
  if (smearing.kind != Smearing::Kind::stout)
    fail(Status::unsupported, "APE smearing has no force: use stout_steps");
  if (smearing.weight > most_differentiable_rho)
    refuse("rho is {}, but a force needs it to be at most {}", smearing.weight, most_differentiable_rho);
}

StoutMap::StoutMap(Lattice& lattice, const Smearing& smearing, Order order)
    : boundary_(lattice.time_boundary()), smearing_(smearing), order_(order), workspace_(lattice) {
  require_differentiable(smearing);
  if (order == Order::at_once) {
    layers_.push_back({.directions = smearing.dimensions});
  } else {
    for (int mu = 0; mu < smearing.dimensions; ++mu)
      for (const Sites parity : parities) layers_.push_back({mu, 1, parity});
  }
  if (smearing.steps == 0) return;
  for (int level = 0; level <= smearing.steps; ++level) levels_.emplace_back(lattice, matrix_shape(axes));
  for (int step = 0; step < smearing.steps; ++step)
    for (const LinkSubset& layer : layers_)
      plaquettes_.emplace_back(lattice, matrix_shape(layer.directions, layer.sites));
}

void StoutMap::sum_plaquettes(MatrixSpan sums, MatrixView links, const LinkSubset& layer) const {
  if (order_ == Order::at_once) return sum_paths(sums, links, plaquettes_of(layer));
  sum_paths_quickly(sums, links, plaquettes_of(layer), {.has_unitary_links = true});
}

MatrixView StoutMap::apply(MatrixView links) {
  if (levels_.empty()) return links;
  copy(levels_.front(), links);
  auto sums = plaquettes_.begin();
  for (int step = 1; step <= smearing_.steps; ++step) {
    copy(levels_[step], levels_[step - 1]);
    for (const LinkSubset& layer : layers_) {
      sum_plaquettes(*sums, levels_[step], layer);
      (order_ == Order::at_once ? exponentiate_onto : move_links)(levels_[step], *sums++, 1, layer.first);
    }
  }
  return levels_.back();
}

abi::StoutStep StoutMap::step_of(MatrixView plaquettes) const {
  return {plaquettes.data(), matrices_per_site(plaquettes), series_terms(smearing_.weight)};
}

void StoutMap::add_force_on_staples(MatrixSpan force, MatrixView work, const LinkSubset& layer) const {
  PathSum loops;
  Shortcuts dressed;
  const std::vector<PathSum> plaquettes = plaquettes_of(layer);
  for (int i = 0; i < layer.directions; ++i) {
    dressed.pairs.push_back({site_matrix(i), forward(layer.first + i)});
    for (Path loop : plaquettes[i]) {
      // The plaquettes here are those of Omega^dagger, so Gamma enters as its adjoint too.
      loop.steps.push_back(site_matrix(i) ^ 1);
      loops.push_back(loop);
    }
  }
  std::vector<PathSum> by_link = loops_by_link(loops);
  // A loop that ends with Gamma begins with Gamma's own link.
  for (PathSum& sum : by_link)
    std::erase_if(sum, [](const Path& loop) {
      return loop.steps.back() >= site_matrix(0) && loop.steps.back() % 2 == 0;
    });
  add_loop_force(force, work, by_link, 2, dressed, layer.sites);
}

void StoutMap::pull_back(MatrixSpan force, Jacobian jacobian) {
  if (levels_.empty()) return;
  // Each site has the links that enter a layer, and then Gamma U for its links in that layer.
  const MatrixLoan work(workspace_.borrow(matrix_shape(axes + layers_[0].directions)));
  copy_matrices(work, 0, levels_.back(), {});
  auto sums = plaquettes_.rbegin();
  for (int step = smearing_.steps - 1; step >= 0; --step)
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
      copy_matrices(work, layer->first, levels_[step], *layer);
      const abi::PullBack args{step_of(*sums++), matrices_from(force[layer->sites], layer->first),
                               matrices_from(work[layer->sites], layer->first),
                               matrices_from(work[layer->sites], axes), jacobian == Jacobian::included};
      for_each_range(force[layer->sites],
                     [&](int, Range vectors) { force.lattice().backend().forces->pull_back(args, vectors); });
      add_force_on_staples(force, work, *layer);
    }
}

double StoutMap::log_jacobian() {
  double sum = 0;
  for (const MatrixField& sums : plaquettes_) {
    const Reduction reduction(sums, 1);
    for_each_range(sums, [&](int part, Range vectors) {
      sums.lattice().backend().forces->log_jacobian({step_of(sums), reduction.sums(part)}, vectors);
    });
    sum += reduction.finish()[0].real();
  }
  return sum;
}

void StoutMap::invert(MatrixSpan links) {
  if (levels_.empty()) return;
  // The iteration U = exp(-Z(U)) U', where U' is the smeared link, shrinks the error by a factor of 6 rho or
  // less in each round.
  const int rounds = static_cast<int>(std::ceil(std::log(1e-16) / std::log(6 * smearing_.weight)));
  const MatrixLoan smeared(workspace_.borrow(links.shape()));
  const MatrixLoan sums(workspace_.borrow(matrix_shape(1)));
  for (int step = 0; step < smearing_.steps; ++step) {
    copy(smeared, links);
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer)
      for (int round = 0; round < rounds; ++round) {
        sum_plaquettes(sums[layer->sites], links, *layer);
        copy_matrices(links, layer->first, smeared, *layer);
        move_links(links, sums[layer->sites], -1, layer->first);
      }
  }
}

}  // namespace ql
