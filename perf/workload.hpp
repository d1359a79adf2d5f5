// A workload is what the benchmarks time. It is the same operator that solvers call, on random links.
#pragma once

#include <memory>

#include "operators/operator_options.hpp"
#include "operators/registry.hpp"
#include "perf/energy.hpp"

namespace ql {

/// Selects a solve to 1e-10, of the Schur system if the action has one. A solve's rate is the flops of the
/// operator alone, divided by the time of the whole solve.
enum class Solve { none, cg, bicgstab, multishift };

struct WorkloadSettings {
  Kernel kernel = Kernel::hop;
  Solve solve = Solve::none;
  Precision precision = Precision::f64;
  int sources = 1;
  /// An action that uses long links is given some, together with fat links that cannot be compressed.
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

/// The seconds are those of one application or solve.
struct KernelRate : Timed {
  /// The rates are totals over all ranks, from the operator's own count of flops and bytes.
  double gflops = 0, gbs = 0;
};

/// Everything here is collective.
class Workload {
 public:
  /// Checks the kernel's result against that of its adjoint, and fails if they are inconsistent.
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
