// The clover term C of a gauge field and its exponential, in every precision and gauge that is asked for.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <span>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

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

FieldShape clover_shape(Sites sites);
/// The root of the sum of the squares of all the numbers that a 64-bit field stores. Collective.
double packed_norm(CloverView clover);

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
  /// The same for a field on all sites, which is returned as it is in 64 bits.
  CloverView of_whole(CloverView wide, std::uint64_t version, Precision precision, TemporalGauge* temporal);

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
  /// The same for exp(scale C) - 1. Fails if the exponent is too large.
  CloverView exponential(double scale, Precision precision, PlaneWeights weights, EndTerms ends,
                         TemporalGauge* temporal);

 private:
  struct Exponential {
    double scale;
    DerivedField blocks{};
    NarrowClovers narrow{};
  };

  std::shared_ptr<const GaugeField> gauge_;
  PlaneWeights weights_{1, 1};
  EndTerms ends_;
  std::uint64_t weight_changes_ = 0;
  DerivedField blocks_;
  NarrowClovers narrow_;
  /// This list keeps the exponential terms of the last few quark masses. The one used last comes first.
  std::list<Exponential> exponentials_;
};

}  // namespace ql
