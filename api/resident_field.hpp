// The spinors behind a ql_field.
//
// Floats, and the scales of a 16-bit field, have a far smaller range than the doubles in which an application
// computes its coefficients. Each spinor of a narrow field, one of 32 or 16 bits, therefore has its own scale.
// This is a power of two, and the true numbers are the stored numbers times the scale. The scale is 1 unless
// the spinor's norm is extreme.
#pragma once

#include "lattice/blas/fused_blas.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql::api {

/// Every function that reads or writes the numbers is collective.
class ResidentField {
 public:
  /// The field starts as zero.
  ResidentField(Lattice& lattice, const FieldShape& shape)
      : stored_(lattice, shape), scales_(1.0, shape.sources), sizes_(shape.sources) {}

  const FieldShape& shape() const { return stored_.shape(); }
  /// The stored numbers, without the scales. For a 64-bit field, which has no scales, these are the true
  /// numbers.
  FieldSpan stored() const { return stored_; }
  /// Calls `use` with the true numbers, in the field's own precision if that can hold them.
  void read(FunctionRef<void(FieldView)> use) const;
  /// The same in 64 bits.
  void read_wide(FunctionRef<void(FieldView)> use) const { is_narrow() ? use(widened()) : use(stored_); }

  /// If the field is a propagator, this is the change from the basis of its source spins to ours. An import
  /// turns only the spins of the sink, so the field keeps its layout's basis, and passes that on to what is
  /// computed from it.
  const SpinMatrix& source_basis() const { return source_basis_; }
  void take_source_basis(const ResidentField& from);

  void import_from(const ApplicationSpinors& theirs);
  /// Takes the numbers that `write` gives to a 64-bit field. If `write` fails, it must leave that field alone.
  void fill(FunctionRef<void(FieldSpan)> write);
  /// If one field holds all sites and the other holds one parity, only that parity is copied.
  void copy_from(const ResidentField& in);
  /// Sets this field to a x + b y.
  void combine(const Complexes& a, const ResidentField& x, const Complexes& b, const ResidentField& y);
  /// Sets this field to the result of `apply` on `in`. The map must be linear.
  void map_from(const ResidentField& in, FunctionRef<void(FieldSpan out, FieldView in)> apply);

  /// The inner product of each spinor of this field with that of y. This field is the one that is conjugated.
  Complexes dot(const ResidentField& y) const;

 private:
  bool is_narrow() const { return shape().precision != Precision::f64; }
  bool is_scaled() const { return (scales_ != 1.0).max(); }
  Field widened() const;
  /// Stores 64-bit numbers of any magnitude, and chooses the scales for them. It may overwrite `wide`.
  void assign(FieldSpan wide);
  /// Measures the norms of numbers just stored without scales, and says whether the precision holds them well.
  bool fits_unscaled();
  /// Measures the stored norms, and rescales the spinors whose norms have drifted too far. The true numbers are
  /// unchanged.
  void measure() const;
  /// An operator, or terms that cancel, can change a norm in a way that sizes_ does not track. An operand is
  /// therefore measured again after a few operations.
  void measure_if_stale() const;

  Field stored_;
  SpinMatrix source_basis_ = spin_identity;
  mutable Reals scales_;
  /// Estimates of the norms of the stored numbers, so that the usual call needs no global sum.
  mutable Reals sizes_;
  /// The length of the longest chain of operations between a measured field and this one.
  mutable int unmeasured_ = 0;
};

}  // namespace ql::api
