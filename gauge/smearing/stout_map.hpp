// Stout smearing as a differentiable map, which can turn a force on the smeared links into one on its input.
#pragma once

#include <vector>

#include "gauge/smearing/smearing.hpp"
#include "lattice/field/workspace.hpp"

namespace ql {

/// Above this rho, the series for the derivative loses digits.
constexpr double most_differentiable_rho = 0.5;
/// A masked step is invertible for rho up to 1/6.
constexpr double most_masked_rho = 0.16;

/// Refuses a smearing whose force is not available: APE, or stout with too large a rho.
void require_differentiable(const Smearing& smearing);

/// With no smearing steps the map is the identity. Everything here is collective.
class StoutMap {
 public:
  enum class Order {
    /// The result has the bits that `smear` gives.
    at_once,
    /// Links are smeared in layers of one direction and one parity, so that the Jacobian is triangular. They
    /// must be in SU(N).
    masked,
  };
  enum class Jacobian { left_out, included };

  StoutMap(Lattice& lattice, const Smearing& smearing, Order order);

  bool is_identity() const { return levels_.empty(); }

  /// Returns the smeared links, which stay valid until the next call. With no steps it returns `links` itself.
  MatrixView apply(MatrixView links);

  // The next two functions work at the links of the latest `apply`. Only a masked map knows its Jacobian.

  /// Turns the force of an action S on the smeared links into its force on the input links. With
  /// Jacobian::included, the result is the force of S - ln det(Jacobian).
  void pull_back(MatrixSpan force, Jacobian jacobian = Jacobian::left_out);
  double log_jacobian();

  /// Applies the inverse of a masked map to the links, in place.
  void invert(MatrixSpan links);

 private:
  std::vector<PathSum> plaquettes_of(const LinkSubset& layer) const {
    return plaquettes_on(boundary_, layer, smearing_.dimensions, smearing_.weight);
  }
  void sum_plaquettes(MatrixSpan sums, MatrixView links, const LinkSubset& layer) const;
  abi::StoutStep step_of(MatrixView plaquettes) const;
  void add_force_on_staples(MatrixSpan force, MatrixView work, const LinkSubset& layer) const;

  TimeBoundary boundary_;
  Smearing smearing_;
  Order order_;
  /// The sets of links that each step smears, one set after another.
  std::vector<LinkSubset> layers_;
  /// The input of each step, and the result.
  std::vector<MatrixField> levels_;
  /// The sums of plaquettes of each layer of each step.
  std::vector<MatrixField> plaquettes_;
  Workspace workspace_;
};

}  // namespace ql
