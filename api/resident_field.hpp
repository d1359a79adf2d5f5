// The spinors behind a ql_field.
//
// Floats, and the scales of a 16-bit field, have a far smaller range than the doubles that an application
// computes its coefficients in. So each spinor of a narrow field has a power of two of its own, by which its
// stored numbers are to be multiplied. That is 1 unless the spinor's norm is extreme.
#pragma once

#include "lattice/blas/fused_blas.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql::api {

/// Whatever touches the numbers is collective.
class ResidentField {
 public:
  /// It starts as zero.
  ResidentField(Lattice& lattice, const FieldShape& shape)
      : stored_(lattice, shape), scales_(1.0, shape.sources), sizes_(shape.sources) {}

  const FieldShape& shape() const { return stored_.shape(); }
  /// Without the scales, which a 64-bit field does not have.
  FieldSpan stored() const { return stored_; }
  /// Calls `use` with the true numbers, in the field's own precision if that can hold them.
  void read(FunctionRef<void(FieldView)> use) const;

  void import_from(const ApplicationSpinors& theirs);
  /// If one holds all sites and the other one parity, that parity alone is copied.
  void copy_from(const ResidentField& in);
  /// Sets it to a x + b y.
  void combine(const Complexes& a, const ResidentField& x, const Complexes& b, const ResidentField& y);
  /// Sets it to a linear map of `in`.
  void map_from(const ResidentField& in, FunctionRef<void(FieldSpan out, FieldView in)> apply);

  /// The product of its adjoint with y.
  Complexes dot(const ResidentField& y) const;

 private:
  bool is_narrow() const { return shape().precision != Precision::f64; }
  bool is_scaled() const { return (scales_ != 1.0).max(); }
  Field widened() const;
  /// Takes 64-bit numbers of any size, and uses them up.
  void assign(FieldSpan wide);
  /// Measures what has just been stored without scales, and says whether the precision holds it well.
  bool fits_unscaled();
  /// Measures the stored numbers, and changes the scales of those that have drifted. The true numbers stay.
  void measure() const;
  /// An operator, or terms that cancel, change a norm unseen. So an operand is measured after a few operations.
  void measure_if_stale() const;

  Field stored_;
  mutable Reals scales_;
  /// Rough norms of the stored numbers, so that the usual call needs no sum.
  mutable Reals sizes_;
  /// The longest chain of operations between a measured field and this one.
  mutable int unmeasured_ = 0;
};

}  // namespace ql::api
