// The links as a nearest-neighbour hop reads them: all eight of a site in one block, the backward ones adjoint.
#pragma once

#include <array>
#include <memory>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

namespace ql {

enum class Compression {
  /// Two rows, in each precision in which they give the third exactly.
  where_exact,
  off,
};

class StencilLinks {
 public:
  StencilLinks(std::shared_ptr<const GaugeField> gauge, Compression compression)
      : gauge_(std::move(gauge)), compression_(compression) {}

  const GaugeField& gauge() const { return *gauge_; }

  int rows(Precision precision) const {
    return compression_ == Compression::where_exact && gauge_->compressible(precision) ? abi::fewest_rows
                                                                                       : abi::colours;
  }

  /// Up to date with the gauge field. Collective.
  FieldView operator[](Precision precision);

 private:
  std::shared_ptr<const GaugeField> gauge_;
  Compression compression_;
  std::array<DerivedField, abi::precisions> links_;
};

}  // namespace ql
