// The diagonal term M_ee of Wilson fermions and its inverse, in the form that kernels take.
//
// The clover term C is stored without its overall factor, so a change of mass, mu or csw costs only a new
// inverse.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "gauge/gauge_field.hpp"
#include "kernels/abi/wilson.hpp"
#include "operators/derived_field.hpp"
#include "operators/dirac_operator.hpp"

namespace ql {

class TemporalGauge;

/// A clover field holds two packed Hermitian blocks at each site.
struct CloverBlocks {
  static constexpr bool holds(const FieldShape& shape) {
    return shape.components == abi::clover_size && shape.blocks() == 1;
  }
};
using CloverView = ViewOf<CloverBlocks>;
using CloverSpan = SpanOf<CloverBlocks>;

/// The weights in C of the three spatial planes, and of the three planes that contain t.
struct PlaneWeights {
  double spatial, temporal;

  bool operator==(const PlaneWeights&) const = default;
};

/// The multiples of one that C also has on the first and on the last inner slice, if time has boundaries. C is
/// zero on the boundaries themselves.
struct EndTerms {
  double first = 0, last = 0;

  bool operator==(const EndTerms&) const = default;
};

/// The copies in 32 and 16 bits of a 64-bit clover field, in the given gauge and in temporal gauge. Each is
/// made on first use.
class NarrowClovers {
 public:
  /// One parity of the 64-bit field, and the sites to which it belongs. Those are of the other parity if a
  /// field holds two matrices for each site of one parity.
  struct Half {
    CloverView wide;
    Sites sites;
  };
  /// Returns one field with all the halves. `temporal` may be null. Collective.
  CloverView get(std::span<const Half> halves, std::uint64_t version, Precision precision,
                 TemporalGauge* temporal);

 private:
  std::array<std::array<DerivedField, 2>, abi::precisions> copies_;
};

/// The clover term of a gauge field, which operators of different masses can share.
class CloverField {
 public:
  explicit CloverField(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  const GaugeField& gauge() const { return *gauge_; }
  /// C on all sites. It is computed again only if the links or the weights have changed. Collective.
  CloverView get(Precision precision, PlaneWeights weights, EndTerms ends, TemporalGauge* temporal);

 private:
  std::shared_ptr<const GaugeField> gauge_;
  PlaneWeights weights_{1, 1};
  EndTerms ends_;
  std::uint64_t weight_changes_ = 0;
  DerivedField blocks_;
  NarrowClovers narrow_;
};

/// The diagonal term of M, which is diagonal + i twisted_mass gamma5 + factor C.
class CloverTerm {
 public:
  explicit CloverTerm(const std::shared_ptr<const GaugeField>& gauge)
      : field_(std::make_shared<CloverField>(gauge)) {}
  /// Another term, with zero coefficients, which shares C and has an inverse of its own.
  CloverTerm sibling() const { return CloverTerm(field_); }

  void set_coefficients(double diagonal, TwistedMasses twisted_mass, double factor, PlaneWeights weights,
                        EndTerms ends);
  const GaugeField& gauge() const { return field_->gauge(); }
  bool has_blocks() const { return factor_ != 0; }

  /// The term on these sites, as kernels take it, and in temporal gauge if that is given. Collective.
  abi::DiagonalTerm term(Precision precision, Sites sites, Dagger dagger, TemporalGauge* temporal = nullptr);
  /// The same without the twisted mass.
  abi::DiagonalTerm hermitian_term(Precision precision, Sites sites, TemporalGauge* temporal = nullptr);
  /// The inverse of the term on one parity, or, in 32 or 16 bits and without a twisted mass, on all sites.
  /// Fails if the term is singular at any of those sites. Collective.
  abi::DiagonalTerm inverse(Precision precision, Sites parity, Dagger dagger,
                            TemporalGauge* temporal = nullptr);

  /// The sum of ln |det| over the sites of one parity. Collective.
  double log_det(Sites parity);
  /// These add the forces of weight times log_det, and of weight Re y^dagger term x. Collective.
  void add_log_det_force(QuarkForce& force, double weight, Sites parity);
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) const {
    if (has_leaves()) add_leaf_factors(force, weight, y.data(), x);
  }

 private:
  explicit CloverTerm(std::shared_ptr<CloverField> field) : field_(std::move(field)) {}

  bool has_leaves() const { return has_blocks() && weights_ != PlaneWeights{}; }
  void add_leaf_factors(QuarkForce& force, double weight, const void* y, FieldView x) const;
  CloverView blocks(Precision precision, TemporalGauge* temporal = nullptr) {
    return field_->get(precision, weights_, ends_, temporal);
  }
  CloverView inverse_blocks(Precision precision, Sites parity, TemporalGauge* temporal = nullptr);
  CloverView inverse_on_all_sites(Precision precision, TemporalGauge* temporal);

  std::shared_ptr<CloverField> field_;
  double diagonal_ = 0, factor_ = 0;
  TwistedMasses twisted_mass_;
  /// The weights are scaled so that the largest of all four is 1.
  PlaneWeights weights_{1, 1};
  EndTerms ends_;
  /// These three have an entry for each parity.
  std::array<std::uint64_t, 2> coefficient_changes_{};
  std::array<DerivedField, 2> inverses_;
  std::array<NarrowClovers, 2> narrow_inverses_;
  NarrowClovers whole_inverses_;
};

constexpr abi::DiagonalTerm operator*(double scale, const abi::DiagonalTerm& term) {
  return {term.clover, scale * term.factor, scale * term.diagonal, scale * term.twisted_mass,
          term.twisted_clover};
}

}  // namespace ql
