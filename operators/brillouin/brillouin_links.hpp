// The links as the Brillouin Dslash reads them. Each site stores links to 40 of its 80 neighbours, and each
// link is an average over all shortest paths.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

namespace ql {

/// The offsets of the 80 neighbours. The offset of each stored link is followed by its opposite.
std::vector<Coord> hypercube_neighbours();

class BrillouinLinks {
 public:
  explicit BrillouinLinks(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  struct WithHalo {
    FieldView links;
    /// A backward direction uses a link stored at the neighbouring site, which may belong to another rank.
    const void* halo;
  };
  /// Returns the links, which are rebuilt if the gauge field has changed. Collective.
  WithHalo operator[](Precision precision);

 private:
  std::shared_ptr<const GaugeField> gauge_;
  std::array<DerivedField, abi::precisions> links_;
  std::array<Buffer, abi::precisions> halos_;
};

}  // namespace ql
