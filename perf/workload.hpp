// What benchmarks time: the very operator that solvers call, on random SU(3) links.
#pragma once

#include <memory>

#include "operators/wilson_operator.hpp"

namespace ql {

struct WorkloadSettings {
  Kernel kernel = Kernel::hop;
  Precision precision = Precision::f64;
  int sources = 1;
  double csw = 0;
  Compression compression = Compression::where_exact;
};

struct KernelRate {
  double seconds;  ///< Per application.
  /// Over all ranks, by the operator's own count.
  double gflops, gbs;
};

/// All is collective.
class Workload {
 public:
  /// Fails unless the kernel passes a check of its result, against its adjoint.
  Workload(Lattice& lattice, const WorkloadSettings& settings);

  Lattice& lattice() const { return dirac_.lattice(); }
  void apply() { apply(out_, in_, Dagger::no); }
  KernelRate measure(double budget);

  /// GFLOP/s of the operator within conjugate gradient on the Schur system, counting the time of all else.
  double cg_gflops(double budget);

 private:
  void apply(FieldSpan out, FieldView in, Dagger dagger);

  WorkloadSettings settings_;
  WilsonOperator dirac_;
  Field in_, out_;
};

}  // namespace ql
