// Derivatives with respect to the links, in 64 bits.
//
// A force F is traceless and anti-Hermitian, and S(exp(t X) U) grows as -2 t tr(X F). TA(W) is the traceless
// anti-Hermitian part of W.
#pragma once

#include "kernels/abi/links.hpp"
#include "kernels/abi/wilson.hpp"

namespace ql::abi {

/// Adds weight[mu] TA(U_mu(x) tr_spin[(1 -+ gamma_mu) far(x + mu) near(x)^dagger]), summed over the blocks.
struct DslashForce {
  StencilTable table;  ///< The same as for a Dslash.
  void* force;
  const void* links;
  const void* far;
  const void* near;
  int blocks;
  bool plus;
  double weight[directions / 2];
};

/// Adds weight[plane] (L - L^dagger), where L = tr_spin[gamma_mu gamma_nu B].
struct LeafFactors {
  SomeMatrices out;
  /// B is x y^dagger summed over the blocks of a site, or if y is null the packed clover term x.
  const void* x;
  const void* y;
  int blocks;
  double weight[planes];
  /// If this has a clover term, it is a matrix X, and B is replaced by the derivative of exp X along B. A
  /// packed B must then commute with X.
  DiagonalTerm exponent;
};

/// Sums ln |det| of a diagonal term.
struct SiteLogDet {
  DiagonalTerm term;
  int live_lanes;
  bool doublet;
  Sums sums;
};

/// A stout step on `count` links of each site: U' = exp(Z) U, with Z = -TA(Omega). Omega is the
/// sum of the plaquettes on the link, times rho.
struct StoutStep {
  const void* plaquettes;  ///< Omega^dagger for each of the links.
  int count;
  int terms;  ///< The number of terms to take of the series in ad Z.
};

/// Turns the force on U' into the force on U at fixed Z, and computes a matrix Gamma for each link. The rest of
/// the force is the force of 2 Re tr(Gamma Omega) at fixed Gamma. This kernel adds that for the link itself,
/// and leaves Gamma U in `dressed` for the links of its staples.
struct PullBack {
  StoutStep step;
  SomeMatrices force, links, dressed;
  /// Whether the action also has -ln det of the step's Jacobian. The step must then smear none of the links in
  /// its staples.
  bool jacobian;
};

/// Sums ln det of the Jacobian of a stout step.
struct LogJacobian {
  StoutStep step;
  Sums sums;
};

struct ForceKernels {
  /// Sets each output to `keep` times its old value, plus `scale` times TA of its sum.
  void (*add_antihermitian)(const PathSum&, Range steps);
  /// The same as LinkKernels::exponentiate, but with fused multiply-adds.
  void (*move_links)(const Rotate&, Range vectors);
  void (*dslash)(const DslashForce&, Range steps);
  /// Packs the half spinors that `dslash` reads.
  void (*pack)(const Pack&, Range records);
  void (*leaf_factors)(const LeafFactors&, Range vectors);
  void (*log_det)(const SiteLogDet&, Range vectors);
  void (*pull_back)(const PullBack&, Range vectors);
  void (*log_jacobian)(const LogJacobian&, Range vectors);
  void (*outer_products)(const OuterProducts&, Range steps);
  void (*unitarise_gradient)(const UnitariseGradient&, Range vectors);
  void (*force_of_gradient)(const ForceOfGradient&, Range vectors);
};

}  // namespace ql::abi
