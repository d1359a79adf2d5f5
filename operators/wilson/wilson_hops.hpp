// The sweeps that Wilson-type operators are made of: one hop, or two in a row, with site terms and algebra.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "kernels/abi/mobius.hpp"
#include "lattice/field/workspace.hpp"
#include "lattice/stencil/fused_stencil.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/neighbourhoods.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// Room for each part of a team to hold the slices of one site, or for a device those of many.
class SliceScratch {
 public:
  /// For fields of this shape. Collective.
  void reserve(Lattice& lattice, const FieldShape& shape);
  abi::Scratch operator[](int part) const { return {buffer_.data() + part * part_bytes_, rows_}; }

 private:
  Buffer buffer_;
  std::size_t part_bytes_ = 0;
  int rows_ = 0;
};

/// out = on_hop H in + on_x x
struct Hop {
  FieldSpan out;
  abi::SiteTerm on_hop;
  FieldView in;
  abi::SiteTerm on_x{};
  const void* x = nullptr;
  /// Those of domain walls, in place of the site terms.
  std::optional<abi::FifthTerms> fifth{};
};

/// Operators of different masses can share one of these. Each sets its own boundary before it applies a hop.
/// Everything except link_bytes is collective.
class WilsonHops {
 public:
  WilsonHops(const std::shared_ptr<const GaugeField>& gauge, Compression compression)
      : lattice_(gauge->lattice()), links_(gauge, compression), workspace_(lattice_) {}

  /// For the field between two hops.
  Workspace& workspace() { return workspace_; }

  void set_boundary(const BoundaryPhases& boundary) { neighbours_.set_boundary(boundary); }
  void set_spatial_weight(double weight) { spatial_weight_ = weight; }
  void prepare(Precision precision) { links_[precision]; }
  /// Of an operator with these hops, a boundary and other parameters.
  Identity identity(const BoundaryPhases& boundary, std::vector<double> parameters) const;

  /// The bytes that a hop reads of one site's links.
  double link_bytes(Precision precision) const {
    return static_cast<double>(block_bytes(precision, abi::directions * links_.rows(precision) * abi::colours));
  }
  /// Per site and block. With three colours, 1320.
  static constexpr double flops = 128 * abi::matrix_size + 56 * abi::colours;

  Sums apply(const Hop& hop, Dagger dagger, const Fused& algebra = {});
  /// The second reads the output of the first, which has no x, and which is left with arbitrary contents. It
  /// may write the first's input.
  Sums apply(const Hop& first, const Hop& second, Dagger dagger, const Fused& algebra);

  /// Adds the force of weight Re y^dagger H x, for 64-bit fields on all sites.
  void add_force(FieldSpan force, double weight, FieldView y, FieldView x);

 private:
  struct Fusion {
    FusedStencil* stencil = nullptr;
    Buffer slots;
  };
  class Sweep;
  /// In which a sweep visits the vectors. A fused one has that of memory.
  enum class Order { of_memory, fastest };

  const Neighbourhood& neighbours_of(FieldView target, Order order);
  const Fusion& fusion(const FieldShape& shape);

  Lattice& lattice_;
  StencilLinks links_;
  double spatial_weight_ = 1;
  Neighbourhoods neighbours_;
  SliceScratch scratch_;
  Workspace workspace_;
  /// By precision, sites and blocks.
  std::map<std::tuple<Precision, Sites, int>, Fusion> fusions_;
};

}  // namespace ql
