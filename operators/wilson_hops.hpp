// The sweeps that Wilson-type operators are made of: one hop, or two in a row, with site terms and algebra.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "lattice/fused_stencil.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// out = on_hop H in + on_x x
struct Hop {
  FieldSpan out;
  abi::SiteTerm on_hop;
  FieldView in;
  abi::SiteTerm on_x{};
  const void* x = nullptr;
};

/// All but link_rows is collective.
class WilsonHops {
 public:
  WilsonHops(const std::shared_ptr<const GaugeField>& gauge, Compression compression)
      : lattice_(gauge->lattice()), links_(gauge, compression) {}

  void set_boundary(const BoundaryPhases& boundary);
  void set_spatial_weight(double weight) { spatial_weight_ = weight; }
  int link_rows(Precision precision) const { return links_.rows(precision); }
  void prepare(Precision precision) { links_[precision]; }

  Sums apply(const Hop& hop, Dagger dagger, const Fused& algebra = {});
  /// The second reads the output of the first, which has no x, and which is left with arbitrary contents. It
  /// may write the first's input.
  Sums apply(const Hop& first, const Hop& second, Dagger dagger, const Fused& algebra);

 private:
  struct Neighbours {
    Stencil& stencil;
    PhasedEdges edges;
  };
  struct Fusion {
    FusedStencil* stencil = nullptr;
    Buffer slots;
  };
  class Sweep;

  const Neighbours& neighbours_of(const FieldShape& target);
  const Fusion& fusion(const FieldShape& shape);

  Lattice& lattice_;
  StencilLinks links_;
  BoundaryPhases boundary_ = periodic;
  double spatial_weight_ = 1;
  /// By the precision of the arithmetic, and the target sites.
  std::map<std::pair<Precision, Sites>, Neighbours> neighbours_;
  /// By precision, sites and blocks.
  std::map<std::tuple<Precision, Sites, int>, Fusion> fusions_;
};

}  // namespace ql
