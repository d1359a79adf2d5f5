// The staggered operator, naive or improved. Its fields have one colour vector at each site.
#pragma once

#include <memory>
#include <optional>

#include "lattice/field/workspace.hpp"
#include "operators/dirac_operator.hpp"
#include "operators/fused_sweep.hpp"
#include "operators/staggered/fat_links.hpp"

namespace ql {

/// M = diagonal + hopping H, where H is the sum over mu of eta_mu (c1 D1_mu + c3 D3_mu). D1 and D3 are the
/// covariant forward-minus-backward differences over one link and over three.
struct StaggeredParameters {
  double diagonal, hopping;
  double c1 = 1;
  /// By default c3 is 1 if long links were given, and 0 otherwise.
  std::optional<double> c3{};
  BoundaryPhases boundary = periodic;
  Improvement improvement{};
  /// The links of D1 are the fat ones plus this multiple of the links that were fattened last.
  double added_link = 0;
};

class StaggeredOperator final : public DiracOperator, public EvenOddParts, public SkewParts {
 public:
  StaggeredOperator(Lattice& lattice, std::shared_ptr<FatLinks> links);
  std::unique_ptr<DiracOperator> sibling() const override {
    return std::make_unique<StaggeredOperator>(lattice_, fat_);
  }

  /// The links are fattened again only if the improvement has changed.
  void set_parameters(const StaggeredParameters& parameters);
  /// Takes long links for the three-link term, in place of products of the operator's own links.
  void set_role_links(const std::shared_ptr<const GaugeField>& gauge) override;

  Lattice& lattice() const override { return lattice_; }
  FieldShape shape(Precision precision, Sites sites, int sources) const override {
    return {.precision = precision, .sites = sites, .components = abi::colours, .sources = sources};
  }
  Method default_method() const override { return Method::cg; }
  Precision fastest_precision(const FieldShape& shape) const override {
    return narrow_if_it_pays(*this, shape);
  }
  /// Links are most of what the Dslash reads, and the sources of a batch share them.
  int fastest_batch(const FieldShape&) const override { return 12; }
  Cost cost(Kernel kernel, const FieldShape& shape) const override;
  Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) override {
    return sweep(out, hopping(dagger), in, parameters_.diagonal, in.data(), blas);
  }
  EvenOddParts* even_odd_parts() override { return this; }
  SkewParts* skew_parts() override { return this; }
  void add_force(QuarkForce& force, double weight, FieldView y, FieldView x) override;

  void prepare(const FieldShape& shape, SchurForm form) override;
  Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) override;
  void hop(FieldSpan out, FieldView in, Dagger dagger) override {
    sweep(out, dagger == Dagger::no ? 1 : -1, in);
  }
  void diagonal_term(FieldSpan out, FieldView in, Dagger) override {
    FusedBlas().set(out, {{parameters_.diagonal, in}}).run();
  }
  void diagonal_inverse(FieldSpan out, FieldView in, Dagger) override {
    FusedBlas().set(out, {{inverse(), in}}).run();
  }
  void eliminate(FieldSpan out, FieldView b, Dagger dagger) override;
  void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) override;

  double diagonal() const override { return parameters_.diagonal; }
  double hopping_factor() const override { return parameters_.hopping; }
  double skew_bound() const override;
  void add_skew_force(QuarkForce& force, std::span<const double> weights, FieldView y, FieldView x) override;
  Sums skew(FieldSpan out, FieldView in, double factor, const Fused& blas) override {
    return sweep(out, factor * parameters_.hopping, in, 0, nullptr, blas);
  }
  Sums skew_squared(FieldSpan out, FieldView in, double factor, double shift, const Fused& blas) override {
    return there_and_back(out, factor * parameters_.hopping, -factor * parameters_.hopping, in, shift, blas);
  }

 private:
  double c3() const { return parameters_.c3.value_or(links_.back()->are_long() ? 1 : 0); }
  int terms() const { return c3() != 0 ? 2 : 1; }
  double hopping(Dagger dagger) const {
    return dagger == Dagger::no ? parameters_.hopping : -parameters_.hopping;
  }
  /// One over the diagonal. Fails if the diagonal is zero.
  double inverse() const;
  /// The bytes of one site's links.
  std::size_t link_bytes(Precision precision) const;
  std::size_t local_link_bytes(Precision precision) const {
    return link_bytes(precision) * volume(lattice_.geometry().local);
  }
  const std::vector<Coord>& offsets() const;
  const Neighbourhood& neighbourhood(const FieldShape& out);
  /// Null if two Dslashes that end in this field are faster as two sweeps.
  const Fusion* fusion(FieldView out);

  /// The first of these describes out = on_dslash H in + on_x x, and the second computes it.
  DslashHalf<abi::StaggeredDslash> dslash(FieldSpan out, double on_dslash, FieldView in, double on_x,
                                          const void* x, abi::ConvergedSources converged);
  Sums sweep(FieldSpan out, double on_dslash, FieldView in, double on_x = 0, const void* x = nullptr,
             const Fused& blas = {});
  /// out = back H there H in + on_in in
  Sums there_and_back(FieldSpan out, double there, double back, FieldView in, double on_in, const Fused& blas);

  /// Packs a face, which is the same whatever its direction.
  struct Packer {
    void (*kernel)(const abi::Pack&, Range records);
    void operator()(abi::Pack& args, const Coord& /*displacement*/, Range records) const {
      kernel(args, records);
    }
  };

  Lattice& lattice_;
  StaggeredParameters parameters_{};
  std::shared_ptr<FatLinks> fat_;
  std::array<std::shared_ptr<StaggeredLinks>, abi::max_staggered_terms> links_;
  Neighbourhoods neighbourhoods_;
  Fusions fusions_;
  std::array<Packer, abi::precisions> packers_{};
  Workspace workspace_;
};

}  // namespace ql
