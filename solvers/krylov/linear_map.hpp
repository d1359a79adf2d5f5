// The form in which a matrix is given to the methods that work on both fine and coarse fields.
#pragma once

#include <optional>

#include "lattice/field/workspace.hpp"
#include "operators/linear_operator.hpp"

namespace ql {

/// Computes out = A in, with fused BLAS before and after. Collective.
using LinearMap = FunctionRef<Sums(FieldSpan out, FieldView in, const Fused& blas)>;

/// Runs the BLAS in separate passes around `apply`, for a matrix that cannot fuse it into its sweeps.
inline Sums unfused(const Fused& blas, FunctionRef<void()> apply) {
  blas.before.run();
  apply();
  return blas.then.run();
}

/// A or A^dagger A, as a LinearMap.
struct FineMatrix {
  LinearOperator root;
  bool squared;
  Workspace& workspace;

  Sums operator()(FieldSpan out, FieldView in, const Fused& blas = {}) const;
  FieldShape shape(Precision precision, int sources = 1) const {
    return root.dirac.shape(precision, root.sites(), sources);
  }

  std::int64_t dimension() const { return dimension_of(root.dirac.lattice(), shape(Precision::f64)); }

  /// What `on_copies` does besides copying `in` there and `out` back.
  struct Copies {
    /// Whether `out` is copied there too.
    bool has_guess = false;
    /// If this field is given, it receives what the work leaves in the copy of `in`.
    std::optional<FieldSpan> rest{};
  };
  /// Calls work(out, in) on copies of the fields in this precision, and copies the result to `out`. It takes
  /// one source at a time if the operator is faster that way.
  void on_copies(Precision precision, FieldSpan out, FieldView in, FunctionRef<void(FieldSpan, FieldSpan)> work,
                 const Copies& copies) const;

  /// The same matrix, applied to one source at a time where that is faster.
  auto by_source() const {
    return [matrix = *this](FieldSpan out, FieldView in, const Fused& blas = {}) {
      if (!is_faster_by_source(in.shape())) return matrix(out, in, blas);
      return unfused(blas, [&] {
        matrix.on_copies(in.shape().precision, out, in, [&](FieldSpan to, FieldSpan from) { matrix(to, from); },
                         {});
      });
    };
  }

  /// Slices in s already share the links, and more sources only crowd the caches.
  static bool is_faster_by_source(const FieldShape& shape) {
    return shape.sources > 1 && shape.ls > 1 && shape.coarse == nullptr;
  }
};

}  // namespace ql
