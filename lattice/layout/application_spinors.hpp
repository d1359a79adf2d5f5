// A host's own spinors, and the copies between them and fields.
#pragma once

#include <string_view>

#include "lattice/field/batches.hpp"
#include "lattice/field/field.hpp"
#include "lattice/layout/application_array.hpp"
#include "lattice/layout/spin_basis.hpp"

namespace ql {

/// By default the plain layout, [source][t][z][y][x][s][component], which suits a field of any kind.
struct SpinorLayout {
  ArrayLayout array{};
  /// Our spinor at x is exp(i pi spread . x / L) times this matrix times the host's. A colour vector gets the
  /// phase alone.
  SpinMatrix basis = spin_identity;
  std::array<double, axes> spread{};
};

/// As many fields as the shape has sources.
class ApplicationSpinors {
 public:
  ApplicationSpinors(Lattice& lattice, const SpinorLayout& layout, const FieldShape& shape, const void* data,
                     std::string_view name = "the array");

  const ApplicationArray& array() const { return array_; }

  /// Refuses numbers that are not finite in the shape's precision.
  void require_finite() const;
  [[noreturn]] void refuse_numbers() const;

  /// The field's first sources are this batch of the host's. False if `require_finite` would refuse the batch.
  bool import_to(FieldSpan field, Batch batch) const;
  /// False if what it has written is not finite in the precision of the array.
  bool export_from(FieldView field, Batch batch) const;
  void import_to(FieldSpan field) const { import_to(field, {0, field.shape().sources}); }
  bool export_from(FieldView field) const { return export_from(field, {0, field.shape().sources}); }

 private:
  /// Has no data.
  FieldView like_;
  ApplicationArray array_;
  SpinMatrix basis_;
  std::array<double, axes> spread_;
};

/// The complex numbers in a plain array that holds this field.
std::size_t plain_size(FieldView field);
void import_plain(FieldSpan field, const std::complex<double>* array);
/// False if a number is not finite.
bool export_plain(FieldView field, std::complex<double>* array);
/// Exports a field into a new plain array. The ranks are not told if one of them fails to allocate it.
std::vector<std::complex<double>> plain_numbers(FieldView field);

}  // namespace ql
