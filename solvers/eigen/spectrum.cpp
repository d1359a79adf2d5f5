#include "solvers/eigen/spectrum.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <utility>

namespace ql {
namespace {

/// After this many steps, the chance that the largest Ritz value is 7% too low is below 1e-3, even in 1e10
/// dimensions.
constexpr int first_steps = 40;
constexpr int most_estimate_steps = 1280;

}  // namespace

SpectrumEstimate::SpectrumEstimate(LinearMap matrix, FieldSpan noise, Workspace& workspace)
    : matrix_(matrix),
      other_(workspace.borrow(noise.shape())),
      w_(workspace.borrow(noise.shape())),
      latest_(noise),
      older_(other_),
      norms_{std::sqrt(norm2(noise)[0])} {
  bound_ = 1.07 * after(first_steps).nodes.maxCoeff();
}

SpectrumEstimate::Quadrature SpectrumEstimate::after(int steps) {
  // A norm that vanishes shows that the Krylov space is exhausted.
  while (std::ssize(diagonal_) < steps && (diagonal_.empty() || norms_.back() > 1e-5 * diagonal_[0])) {
    const double norm = norms_.back();
    const double along_older = diagonal_.empty() ? 0 : norm;
    const double alpha =
        matrix_(w_, latest_, {FusedBlas().set(latest_, {{1 / norm, latest_}}), FusedBlas().dot(latest_, w_)})
            .real(0)[0];
    const Sums next = FusedBlas()
                          .set(older_, {{1.0, w_}, {-alpha, latest_}, {-along_older, older_}})
                          .dot(older_, older_)
                          .run();
    diagonal_.push_back(alpha);
    norms_.push_back(std::sqrt(next.real(0)[0]));
    if (!std::isfinite(norms_.back()) || !(diagonal_[0] > 0))
      fail(Status::singular, "the matrix is zero, or gives numbers that are not finite");
    std::swap(latest_, older_);
  }
  const Eigen::Index size = std::ssize(diagonal_);
  // Eigen's test for convergence takes the entries to be of order one.
  const double scale = diagonal_[0];
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> modes;
  modes.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal_.data(), size) / scale,
                               Eigen::VectorXd::Map(&norms_[1], size - 1) / scale);
  return {scale * modes.eigenvalues(), modes.eigenvectors().row(0).cwiseAbs2()};
}

double SpectrumEstimate::quantile(double share) {
  // The spectral weight below a node lies between the sums of the weights up to that node, without and with its
  // own.
  for (int steps = first_steps;; steps *= 2) {
    const Quadrature rule = after(steps);
    Eigen::Index node = 0;
    for (double below = 0; node + 1 < rule.nodes.size() && below < share; ++node) below += rule.weights[node];
    const bool resolved = node > 1 && rule.nodes[node] < 1.5 * rule.nodes[node - 2];
    if (resolved || steps >= most_estimate_steps || std::ssize(diagonal_) < steps) return rule.nodes[node];
  }
}

double SpectrumEstimate::rough_quantile(double share) {
  for (int steps = first_steps;; steps += steps / 2) {
    const Quadrature rule = after(steps);
    // About half of a node's weight lies below it.
    Eigen::Index node = 0;
    double before = 0;
    double below = rule.weights[0] / 2;
    for (; node + 1 < rule.nodes.size() && below < share; ++node)
      before = std::exchange(below, below + (rule.weights[node] + rule.weights[node + 1]) / 2);
    if (node > 1 && below >= share)
      return std::lerp(rule.nodes[node - 1], rule.nodes[node], (share - before) / (below - before));
    if (steps >= most_estimate_steps || std::ssize(diagonal_) < steps) return rule.nodes[node];
  }
}

double SpectrumEstimate::lowest() {
  // Until the lowest eigenvalue is resolved, doubling the steps divides its estimate by four.
  double before = after(first_steps).nodes[0];
  for (int steps = 2 * first_steps;; steps *= 2) {
    const double now = after(steps).nodes[0];
    if (now > 0.8 * before || steps >= most_estimate_steps) return now;
    before = now;
  }
}

}  // namespace ql
