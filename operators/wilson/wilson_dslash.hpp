// The sweeps that Wilson-type operators are made of: one Dslash or two in a row, fused with diagonal terms and
// BLAS.
#pragma once

#include <map>
#include <memory>

#include "kernels/abi/mobius.hpp"
#include "lattice/field/workspace.hpp"
#include "lattice/geometry/block_table.hpp"
#include "lattice/stencil/ordered_stencil.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/fused_sweep.hpp"
#include "operators/stencil_links.hpp"
#include "operators/wilson/clover_term.hpp"
#include "operators/wilson/direction_weights.hpp"
#include "operators/wilson/temporal_gauge.hpp"

namespace ql {

/// Scratch memory in which each thread holds the slices in s of one site.
class SliceScratch {
 public:
  /// Makes enough room for these terms. Collective.
  void reserve(Lattice& lattice, const abi::FifthTerms& terms, Precision precision);
  void* operator[](int part) const { return buffer_.data() + part * part_bytes_; }

 private:
  Buffer buffer_;
  std::size_t part_bytes_ = 0;
};

inline const abi::WilsonKernels& wilson_kernels(const Lattice& lattice, int flavours) {
  return *(flavours == 2 ? lattice.backend().doublet : lattice.backend().wilson);
}

/// out = on_dslash H in + on_x x
struct DslashCall {
  FieldSpan out;
  abi::DiagonalTerm on_dslash;
  FieldView in;
  abi::DiagonalTerm on_x{};
  const void* x = nullptr;
  /// A domain wall's terms in s, which take the place of on_dslash and on_x.
  std::optional<abi::FifthTerms> fifth{};
};

/// out = on_dslash H out + x + weight partner, where H reads only the sites that the sweep has already written.
/// If there is a partner, `out` is then added to it.
struct Substitution {
  SweepDirection way;
  FieldSpan out;
  FieldView x;
  void* partner = nullptr;
  double weight = 0;
};

/// Operators of different masses can share one of these. Each sets its own boundary and weights before it
/// applies a Dslash. Everything except link_bytes is collective.
class WilsonDslash {
 public:
  WilsonDslash(const std::shared_ptr<const GaugeField>& gauge, Compression compression, int flavours = 1)
      : lattice_(gauge->lattice()),
        kernels_(wilson_kernels(lattice_, flavours)),
        links_(gauge, compression),
        temporal_(links_),
        workspace_(lattice_) {
    set_weights(anisotropy(1));
  }

  /// This holds the field between the two Dslash sweeps of a Schur operator.
  Workspace& workspace() { return workspace_; }

  void set_boundary(const BoundaryPhases& boundary) { neighbourhoods_.set_boundary(boundary); }
  /// The weights are all one until this is called.
  void set_weights(const DirectionWeights& weights);
  void prepare(Precision precision) { links_in(precision); }
  /// See DiracOperator::enter_fastest_gauge.
  ColourRotation* enter_temporal_gauge() {
    is_temporal_ = temporal_.is_offered();
    ++entries_;
    return is_temporal_ ? &temporal_ : nullptr;
  }
  void leave_temporal_gauge() { is_temporal_ = --entries_ > 0 && is_temporal_; }
  /// Null unless fields of this precision are now in temporal gauge.
  TemporalGauge* gauge_in(Precision precision) {
    return is_temporal_ && precision != Precision::f64 ? &temporal_ : nullptr;
  }
  /// The identity of an operator that has these links, this boundary and these further parameters.
  Identity identity(const BoundaryPhases& boundary, std::vector<double> parameters) const;

  /// The bytes that a Dslash reads of one site's links.
  double link_bytes(Precision precision) const {
    return static_cast<double>(block_bytes(precision, abi::directions * links_.rows(precision) * abi::colours));
  }
  /// The flops for one site of one spinor, which are 1320 with three colours.
  static constexpr double flops = 128 * abi::matrix_size + 56 * abi::colours;

  Sums apply(const DslashCall& call, Dagger dagger, const Fused& blas = {});
  /// Applies two Dslashes in a row, fused into one sweep where that is faster. The first has no x, and its
  /// output field is left with arbitrary contents. The second may write into the input of the first.
  Sums apply(const DslashCall& first, const DslashCall& second, Dagger dagger, const Fused& blas);

  /// The fields cover all sites, and the lattice's ordered stencil must have an order.
  Sums substitute(const abi::DiagonalTerm& on_dslash, const Substitution& fields, Dagger dagger,
                  const Fused& blas);

  /// Runs two Dslashes in turn on one block after another. Each writes the field that the other
  /// reads.
  void alternate_in_blocks(const DslashCall& first, const DslashCall& second, Dagger dagger,
                           const SapSettings& sap);

  /// See MultigridParts::with_galerkin_kernel. The operator is diagonal + hopping H.
  void with_galerkin_kernel(const abi::DiagonalTerm& diagonal, double hopping, FieldView basis,
                            FunctionRef<void(MultigridParts::GalerkinKernel)> work);

  /// Adds the force of weight Re y^dagger H x, for 64-bit fields on all sites.
  void add_force(MatrixSpan force, double weight, FieldView y, FieldView x);

 private:
  class Sweep;
  /// The order in which a sweep visits the vectors. A fused sweep follows their order in memory.
  enum class Order { of_memory, fastest };

  FieldView links_in(Precision precision) {
    return gauge_in(precision) != nullptr ? temporal_.links(precision) : links_[precision];
  }
  const Neighbourhood& neighbourhood_of(FieldView target, Order order);

  Lattice& lattice_;
  const abi::WilsonKernels& kernels_;
  StencilLinks links_;
  TemporalGauge temporal_;
  bool is_temporal_ = false;
  /// How many callers have entered temporal gauge, and not left it yet.
  int entries_ = 0;
  /// A direction's weight is the product of these two.
  double common_weight_ = 1;
  abi::Weights weights_{};
  Neighbourhoods neighbourhoods_;
  SliceScratch scratch_;
  Workspace workspace_;
  Fusions fusions_;
  /// The key is the extents of a block.
  std::map<Coord, BlockTable> block_tables_;
};

}  // namespace ql
