// What benchmarks time: the very operator that solvers call, on random links.
#pragma once

#include <memory>

#include "operators/operator_options.hpp"
#include "operators/registry.hpp"

namespace ql {

/// A solve to 1e-10, of the Schur system if there is one. Its rate counts the operator's flops, and the time of
/// everything.
enum class Solve { none, cg, bicgstab, multishift };

struct WorkloadSettings {
  Kernel kernel = Kernel::hop;
  Solve solve = Solve::none;
  Precision precision = Precision::f64;
  int sources = 1;
  /// An action with long links gets them, and fat links that cannot be compressed.
  const FermionAction* action = &action_named("wilson");
  int ls = 16;
  Compression compression = Compression::where_exact;

  bool has_fat_links() const { return action->link_role == "long"; }
  /// The rows of each link that the Dslash reads.
  int link_rows() const {
    return compression == Compression::off || !action->has.compression || has_fat_links() ? abi::colours
                                                                                          : abi::fewest_rows;
  }
};

struct KernelRate {
  double seconds;  ///< Per application or solve.
  /// Over all ranks, by the operator's own count.
  double gflops, gbs;
};

/// Everything here is collective.
class Workload {
 public:
  /// Fails unless the kernel passes a check of its result, against its adjoint.
  Workload(Lattice& lattice, const WorkloadSettings& settings);

  Lattice& lattice() const { return dirac_->lattice(); }
  Precision fastest_precision() const { return dirac_->fastest_precision(in_.shape()); }
  void apply() { apply(out_, in_, Dagger::no); }
  KernelRate measure(double budget);

 private:
  void apply(FieldSpan out, FieldView in, Dagger dagger);
  KernelRate measure_solve(double budget);

  WorkloadSettings settings_;
  std::unique_ptr<DiracOperator> dirac_;
  Field in_, out_;
};

}  // namespace ql
