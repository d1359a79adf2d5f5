// The links as the Brillouin hop reads them: to 40 neighbours of each site, averaged over all shortest paths.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gauge/gauge_field.hpp"
#include "operators/derived_field.hpp"

namespace ql {

/// Along each link, and then against it.
const std::vector<Coord>& hypercube_neighbours();

class BrillouinLinks {
 public:
  explicit BrillouinLinks(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  struct WithHalo {
    FieldView links;
    /// A backward leg reads its neighbour's link, which may be another rank's.
    const void* halo;
  };
  /// Up to date with the gauge field. Collective.
  WithHalo operator[](Precision precision);

 private:
  std::shared_ptr<const GaugeField> gauge_;
  std::array<DerivedField, abi::precisions> links_;
  std::array<Buffer, abi::precisions> halos_;
};

}  // namespace ql
