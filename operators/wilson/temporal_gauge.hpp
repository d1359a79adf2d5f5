// Temporal gauge for the inner iterations of a solver. Most links in t are one in it, so a quarter of the
// Dslash's products are saved.
//
// The gauge is fixed along lines in t that end where a rank's block or a vector's lane does. The link that
// leaves a line keeps a value. It takes no communication to find the rotations, and the gauge depends on the
// rank grid.
#pragma once

#include <vector>

#include "kernels/abi/temporal_gauge.hpp"
#include "lattice/stencil/stencil.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// Everything here is collective, and gives fields of 32 or 16 bits. What it keeps is rebuilt when the links
/// change.
class TemporalGauge final : public ColourRotation {
 public:
  /// The links must outlive this object.
  explicit TemporalGauge(StencilLinks& given) : given_(given) {}

  /// Whether this gauge can be used with these links, on their lattice.
  bool is_offered() const;
  std::uint64_t version() const { return given_.gauge().version(); }

  /// The rotated links, with as many rows as the given ones have in this precision.
  FieldView links(Precision precision);
  /// See abi::WilsonStencil::unit_links. It is valid after a call of `links`.
  const std::uint8_t* unit_links(Precision precision) const {
    return unit_links_[index_of(precision)].as<std::uint8_t>();
  }

  /// Rotates a 64-bit clover term that belongs to these sites, whichever sites its field is labelled with.
  void rotate_clover(FieldSpan out, FieldView clover, Sites sites);
  void rotate(FieldSpan spinors, Dagger dagger) override;
  std::unique_ptr<ColourRotation> frozen() override;

 private:
  Lattice& lattice() const { return given_.gauge().lattice(); }
  const abi::TemporalGaugeKernels& kernels() const { return *lattice().backend().temporal_gauge; }
  Stencil& stencil() const { return lattice().stencil(Precision::f32, Sites::all, nearest_neighbours()); }
  abi::WideLinks wide_links();
  void find_lines();
  FieldView rotations();

  StencilLinks& given_;
  /// See abi::FindRotations.
  std::vector<std::int32_t> starts_, later_;
  PhasedPermutations permutations_;
  DerivedField rotations_;
  std::array<DerivedField, abi::precisions> links_;
  std::array<Buffer, abi::precisions> unit_links_;
};

}  // namespace ql
