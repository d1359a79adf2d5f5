#include "gauge/smearing/stout_map.hpp"

#include <cmath>

#include "lattice/blas/reduction.hpp"

namespace ql {
namespace {

/// The number of terms needed in the series of (exp(Y) - 1) / Y and of its derivative. Y is minus the adjoint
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
    : boundary_(lattice.time_boundary()), smearing_(smearing), workspace_(lattice) {
  require_differentiable(smearing);
  if (order == Order::at_once) {
    layers_.push_back({.directions = smearing.dimensions});
  } else {
    for (int mu = 0; mu < smearing.dimensions; ++mu)
      for (const Sites parity : parities) layers_.push_back({mu, 1, parity});
  }
  if (smearing.steps > 0)
    for (int level = 0; level <= smearing.steps; ++level) levels_.emplace_back(lattice, matrix_shape(axes));
}

MatrixView StoutMap::apply(MatrixView links) {
  if (levels_.empty()) return links;
  copy(levels_.front(), links);
  const MatrixLoan sums(workspace_.borrow(matrix_shape(layers_[0].directions)));
  for (int step = 1; step <= smearing_.steps; ++step) {
    copy(levels_[step], levels_[step - 1]);
    for (const LinkSubset& layer : layers_) {
      sum_paths(sums[layer.sites], levels_[step], plaquettes_of(layer, smearing_.weight));
      exponentiate_onto(levels_[step], sums[layer.sites], 1, layer.first);
    }
  }
  return levels_.back();
}

void StoutMap::walk_back(FunctionRef<void(const LinkSubset&, const abi::StoutStep&, MatrixSpan)> visit) {
  if (levels_.empty()) return;
  const int directions = layers_[0].directions;
  const MatrixLoan sums(workspace_.borrow(matrix_shape(directions)));
  const MatrixLoan work(workspace_.borrow(matrix_shape(axes + directions)));
  copy_matrices(work, 0, levels_.back(), {});
  for (int step = smearing_.steps - 1; step >= 0; --step)
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
      copy_matrices(work, layer->first, levels_[step], *layer);
      sum_paths(sums[layer->sites], work, plaquettes_of(*layer, 1));
      visit(*layer, {sums[layer->sites].data(), directions, smearing_.weight, series_terms(smearing_.weight)},
            work);
    }
}

void StoutMap::pull_back(MatrixSpan force, Jacobian jacobian) {
  walk_back([&](const LinkSubset& layer, const abi::StoutStep& step, MatrixSpan work) {
    const abi::PullBack args{step, matrices_from(force[layer.sites], layer.first),
                             matrices_from(work[layer.sites], axes), jacobian == Jacobian::included};
    for_each_range(force[layer.sites], [&](int, Range vectors) {
      force_kernels(force.lattice().backend()).pull_back(args, vectors);
    });
    PathSum loops;
    const std::vector<PathSum> plaquettes = plaquettes_of(layer, 1);
    for (int i = 0; i < layer.directions; ++i)
      for (Path loop : plaquettes[i]) {
        // The plaquettes here are those of Omega^dagger, so the site's matrix enters as its adjoint too.
        loop.steps.push_back(site_matrix(i) ^ 1);
        loops.push_back(loop);
      }
    add_loop_force(force, work, loops, 1, layer.sites);
  });
}

double StoutMap::log_jacobian() {
  double sum = 0;
  walk_back([&](const LinkSubset& layer, const abi::StoutStep& step, MatrixSpan work) {
    const Reduction reduction(work[layer.sites], 1);
    for_each_range(work[layer.sites], [&](int part, Range vectors) {
      force_kernels(work.lattice().backend()).log_jacobian({step, reduction.sums(part)}, vectors);
    });
    sum += reduction.finish()[0].real();
  });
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
        sum_paths(sums[layer->sites], links, plaquettes_of(*layer, smearing_.weight));
        copy_matrices(links, layer->first, smeared, *layer);
        exponentiate_onto(links, sums[layer->sites], -1, layer->first);
      }
  }
}

}  // namespace ql
