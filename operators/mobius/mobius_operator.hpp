// The Möbius domain-wall operator, M = D_W (b + c S) + 1 - S, with D_W the Wilson operator at the mass -m5.
//
// S is the shift in s, which includes the quark mass at the walls. Equivalently M = A - H B / 2, where H is
// Wilson's hopping term, and A and B = b + c S act on s alone and commute.
#pragma once

#include <memory>

#include "operators/wilson/wilson_dslash.hpp"

namespace ql {

struct MobiusParameters {
  /// With 0 <= m5 <= 4 and |c| <= b, A has a stable inverse.
  double mass, m5, b, c;
  int ls;
  BoundaryPhases boundary;
  /// The sign of the gamma5 in S, relative to gx gy gz gt.
  double gamma5 = 1;
};

class MobiusOperator final : public DiracOperator, public EvenOddParts, public WallParts {
 public:
  MobiusOperator(const std::shared_ptr<const GaugeField>& gauge, const MobiusParameters& parameters,
                 Compression compression = Compression::where_exact);
  MobiusOperator(Lattice& lattice, std::shared_ptr<WilsonDslash> dslash)
      : lattice_(lattice), dslash_(std::move(dslash)) {}

  std::unique_ptr<DiracOperator> sibling() const override {
    return std::make_unique<MobiusOperator>(lattice_, dslash_);
  }

  /// This recomputes nothing, unless the boundary has changed.
  void set_parameters(const MobiusParameters& parameters);

  Lattice& lattice() const override { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const override {
    return {.precision = precision, .sites = sites, .sources = sources, .ls = parameters_.ls};
  }
  /// The spectrum surrounds zero, which BiCGStab cannot cope with.
  Method default_method() const override { return Method::cg; }
  /// The Schur operator makes two sweeps, whose tiles are so small that each fetches its input about three
  /// times.
  Precision fastest_precision(const FieldShape& shape) const override {
    return narrow_if_it_pays(*this, shape, 4);
  }
  /// The slices in s already share the links, so more sources gain nothing.
  int fastest_batch(const FieldShape&) const override { return 1; }
  Cost cost(Kernel kernel, const FieldShape& shape) const override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) override;
  EvenOddParts* even_odd_parts() override { return this; }
  WallParts* wall_parts() override { return this; }
  ColourRotation* enter_fastest_gauge() override { return dslash_->enter_temporal_gauge(); }
  void leave_fastest_gauge() override { dslash_->leave_temporal_gauge(); }
  Identity identity() const override;
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) override;

  void prepare(const FieldShape& shape, SchurForm) override { dslash_->prepare(shape.precision); }
  Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) override;
  void hop(FieldSpan out, FieldView in, Dagger dagger) override;
  void diagonal_term(FieldSpan out, FieldView in, Dagger dagger) override {
    apply_in_s(out, {a(), 0}, in, dagger);
  }
  void diagonal_inverse(FieldSpan out, FieldView in, Dagger dagger) override {
    apply_in_s(out, quotient({1, 0}, a()), in, dagger);
  }
  void eliminate(FieldSpan out, FieldView b, Dagger dagger) override;
  void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) override;
  /// With R = B, the Schur operator has the form of Wilson's, with the diagonal term A B^-1.
  bool has_right_preconditioner() const override;
  void to_preconditioned_unknown(FieldSpan x) override { apply_in_s(x, {b(1), 0}, x, Dagger::no); }
  void from_preconditioned_unknown(FieldSpan x) override {
    apply_in_s(x, quotient({1, 0}, b(1)), x, Dagger::no);
  }

  void wall_source(FieldSpan out, FieldView quarks) override;
  void wall_quarks(FieldSpan quarks, FieldView in) override { take_across(quarks, in, 0); }
  void midpoint_quarks(FieldSpan quarks, FieldView in) override { take_across(quarks, in, parameters_.ls / 2); }
  void first_wall_half(FieldSpan out, FieldView in) override;
  Masses masses() const override { return masses_; }
  void set_masses(Masses masses) override { masses_ = masses; }
  void add_propagator_force(QuarkForce& force, double weight, FieldView q, FieldView x) override;

 private:
  /// The shared Dslash, set to this operator's boundary condition.
  WilsonDslash& dslash();
  abi::FifthHop s_hop(Dagger dagger) const;
  abi::FifthFactor a() const;
  abi::FifthFactor b(double times) const { return {times * parameters_.b, times * parameters_.c}; }
  /// factor / divisor, as a term in s. Fails if the divisor is singular.
  abi::FifthTerm quotient(abi::FifthFactor factor, abi::FifthFactor divisor) const;
  /// The terms in s with which a Dslash computes times * H B in + on_x x, or the same with the adjoints.
  abi::FifthTerms off_diagonal(double times, Dagger dagger, abi::FifthFactor on_x) const;

  /// Applies a term that acts on s alone. `out` may be `in`.
  void apply_in_s(FieldSpan out, const abi::FifthTerm& term, FieldView in, Dagger dagger);
  /// Puts each chirality of the quarks on the wall where it enters, and sets the rest to zero.
  void put_on_walls(FieldSpan out, FieldView quarks) const;
  /// Takes the quark field at the cut between `slice` - 1 and `slice`. Each chirality comes from the slice that
  /// it leaves when it crosses the cut.
  void take_across(FieldSpan quarks, FieldView in, int slice) const;

  Lattice& lattice_;
  MobiusParameters parameters_{};
  Masses masses_{};
  std::shared_ptr<WilsonDslash> dslash_;
  SliceScratch scratch_;
};

}  // namespace ql
