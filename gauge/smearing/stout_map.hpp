// Stout smearing as a map that forces can be pulled back through.
#pragma once

#include <vector>

#include "gauge/smearing/smearing.hpp"
#include "lattice/field/workspace.hpp"

namespace ql {

/// Above this the series for the derivative loses digits.
constexpr double most_differentiable_rho = 0.5;
/// A masked step has an inverse up to 1/6.
constexpr double most_masked_rho = 0.16;

/// Refuses a smearing that has no force here.
void require_differentiable(const Smearing& smearing);

/// Everything here is collective. With no steps it is the identity.
class StoutMap {
 public:
  enum class Order {
    at_once,
    /// One direction on one parity after another, so that the Jacobian is triangular.
    masked,
  };
  enum class Jacobian { left_out, included };

  StoutMap(Lattice& lattice, const Smearing& smearing, Order order);

  /// The result lasts until the next call, if `links` do.
  FieldView apply(FieldView links);

  // These two are at the latest `apply`. Only a masked map knows its Jacobian.

  /// Turns the force of S on the result into that on the input, of S or of S - ln det of the Jacobian.
  void pull_back(FieldSpan force, Jacobian jacobian = Jacobian::left_out);
  double log_jacobian();

  /// Replaces links by those that a masked map takes to them.
  void invert(FieldSpan links);

 private:
  /// From the last layer to the first, calls `visit` with that layer's input in `work`.
  void walk_back(FunctionRef<void(const LinkSubset& layer, const abi::StoutStep& step, FieldSpan work)> visit);

  Smearing smearing_;
  /// Of each step.
  std::vector<LinkSubset> layers_;
  /// The input of each step, and the result.
  std::vector<Field> levels_;
  Workspace workspace_;
};

}  // namespace ql
