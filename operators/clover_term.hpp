// The site term diagonal + factor C of Wilson fermions and its inverse, as kernels take them.
//
// C is stored without its coefficients, so a change of mass or csw costs only a new inverse.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

namespace ql {

class CloverTerm {
 public:
  explicit CloverTerm(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  void set_coefficients(double diagonal, double factor);
  bool has_blocks() const { return factor_ != 0; }

  /// Collective.
  abi::SiteTerm term(Precision precision, Sites sites);
  /// On one parity. Fails if the term is singular at any of its sites. Collective.
  abi::SiteTerm inverse(Precision precision, Sites parity);

 private:
  FieldView blocks(Precision precision);
  FieldView inverse_blocks(Precision precision, Sites parity);

  std::shared_ptr<const GaugeField> gauge_;
  double diagonal_ = 0, factor_ = 0;
  std::uint64_t coefficient_changes_ = 0;
  std::array<DerivedField, abi::precisions> blocks_;
  std::array<std::array<DerivedField, 2>, abi::precisions> inverses_;
};

constexpr abi::SiteTerm operator*(double scale, const abi::SiteTerm& term) {
  return {term.clover, scale * term.factor, scale * term.diagonal};
}

}  // namespace ql
