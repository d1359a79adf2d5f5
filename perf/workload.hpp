// What benchmarks time: the very operator that solvers call, on random SU(3) links.
#pragma once

#include <memory>

#include "operators/wilson_operator.hpp"

namespace ql {

/// A solve of the Schur system to 1e-10. Its rate counts the operator's flops, and the time of everything.
enum class Solve { none, cg, bicgstab, multishift };

struct WorkloadSettings {
  Kernel kernel = Kernel::hop;
  Solve solve = Solve::none;
  Precision precision = Precision::f64;
  int sources = 1;
  double csw = 0;
  Compression compression = Compression::where_exact;
};

struct KernelRate {
  double seconds;  ///< Per application or solve.
  /// Over all ranks, by the operator's own count.
  double gflops, gbs;
};

/// All is collective.
class Workload {
 public:
  /// Fails unless the kernel passes a check of its result, against its adjoint.
  Workload(Lattice& lattice, const WorkloadSettings& settings);

  Lattice& lattice() const { return dirac_.lattice(); }
  Precision fastest_precision() const { return dirac_.fastest_precision(in_.shape()); }
  void apply() { apply(out_, in_, Dagger::no); }
  KernelRate measure(double budget);

 private:
  void apply(FieldSpan out, FieldView in, Dagger dagger);
  KernelRate measure_solve(double budget);

  WorkloadSettings settings_;
  WilsonOperator dirac_;
  Field in_, out_;
};

}  // namespace ql
