// The links as a nearest-neighbour Dslash reads them. A site's eight links are stored in one block, and the
// backward ones are stored as adjoints. A link that touches a boundary in time is stored as zero, so that no
// quark hops onto the boundary. The Dslash itself therefore needs to know nothing of it.
#pragma once

#include <array>
#include <memory>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

namespace ql {

enum class Compression {
  /// Only two rows are stored, in each precision in which they give the third to within rounding.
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

  /// Returns the links, which are rebuilt if the gauge field has changed. Collective.
  FieldView operator[](Precision precision);

 private:
  std::shared_ptr<const GaugeField> gauge_;
  Compression compression_;
  std::array<DerivedField, abi::precisions> links_;
};

}  // namespace ql
