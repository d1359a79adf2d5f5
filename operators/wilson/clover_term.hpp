// The site term of Wilson fermions and its inverse, as kernels take them.
//
// C is stored without its overall factor, so a change of mass, mu or csw costs only a new inverse.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "gauge/gauge_field.hpp"
#include "kernels/abi/wilson.hpp"
#include "operators/derived_field.hpp"
#include "operators/dirac_operator.hpp"

namespace ql {

/// Of the planes of C without t, and of those with it.
struct PlaneWeights {
  double spatial, temporal;

  bool operator==(const PlaneWeights&) const = default;
};

/// diagonal + i twist gamma5 + factor C
class CloverTerm {
 public:
  explicit CloverTerm(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  void set_coefficients(double diagonal, double twist, double factor, PlaneWeights weights);
  const GaugeField& gauge() const { return *gauge_; }
  bool has_blocks() const { return factor_ != 0; }

  /// Collective.
  abi::SiteTerm term(Precision precision, Sites sites, Dagger dagger);
  /// On one parity. Fails if the term is singular at any of its sites. Collective.
  abi::SiteTerm inverse(Precision precision, Sites parity, Dagger dagger);

  /// The sum of ln |det| over the sites of one parity. Collective.
  double log_det(Sites parity);
  /// These add the forces of weight times that, and of weight Re y^dagger term x. Collective.
  void add_log_det_force(QuarkForce& force, double weight, Sites parity);
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) const {
    if (has_blocks()) add_leaf_factors(force, weight, y.data(), x);
  }

 private:
  void add_leaf_factors(QuarkForce& force, double weight, const void* y, FieldView x) const;
  FieldView blocks(Precision precision);
  FieldView inverse_blocks(Precision precision, Sites parity);

  std::shared_ptr<const GaugeField> gauge_;
  double diagonal_ = 0, twist_ = 0, factor_ = 0;
  /// The larger is 1.
  PlaneWeights weights_{1, 1};
  std::uint64_t coefficient_changes_ = 0, weight_changes_ = 0;
  std::array<DerivedField, abi::precisions> blocks_;
  std::array<std::array<DerivedField, 2>, abi::precisions> inverses_;
};

constexpr abi::SiteTerm operator*(double scale, const abi::SiteTerm& term) {
  return {term.clover, scale * term.factor, scale * term.diagonal, scale * term.twist, term.twisted_clover};
}

}  // namespace ql
