// Copies spinors between an application's own arrays and the library's fields.
#pragma once

#include <string_view>

#include "lattice/field/batches.hpp"
#include "lattice/field/field.hpp"
#include "lattice/layout/application_array.hpp"
#include "lattice/layout/layout_copy.hpp"
#include "lattice/layout/spin_basis.hpp"

namespace ql {

/// The default is the plain layout, [source][t][z][y][x][s][component], which suits a field of any kind.
struct SpinorLayout {
  ArrayLayout array{};
  /// Our spinor at x is exp(i pi spread . x / L) times `basis` times the application's spinor. A colour vector
  /// is multiplied by the phase alone.
  SpinMatrix basis = spin_identity;
  std::array<double, axes> spread{};
};

/// A view of an application's array that holds `shape.sources` spinor fields.
class ApplicationSpinors {
 public:
  ApplicationSpinors(Lattice& lattice, const SpinorLayout& layout, const FieldShape& shape, const void* data,
                     std::string_view name = "the array");

  const ApplicationArray& array() const { return array_; }
  const SpinMatrix& basis() const { return basis_; }
  const FieldShape& shape() const { return like_.shape(); }

  /// Refuses numbers that are not finite in the shape's precision.
  void require_finite() const;
  [[noreturn]] void refuse_numbers() const;

  /// Copies this batch of the application's spinors to the first sources of `field`. Returns false if the batch
  /// holds numbers that `require_finite` would refuse.
  bool import_to(FieldSpan field, Batch batch) const;
  /// Copies the first sources of `field` to this batch of the array. Returns false if a number that it has
  /// written is not finite in the precision of the array.
  bool export_from(FieldView field, Batch batch) const;
  void import_to(FieldSpan field) const { import_to(field, {0, field.shape().sources}); }
  bool export_from(FieldView field) const { return export_from(field, {0, field.shape().sources}); }

 private:
  bool transfer(FieldView field, FieldUse use, Batch batch) const;

  /// This view supplies only the lattice and the shape, and has no data.
  FieldView like_;
  ApplicationArray array_;
  SpinMatrix basis_;
  std::array<double, axes> spread_;
};

/// The number of complex numbers that this rank's part of the field takes in the plain layout.
std::size_t plain_size(FieldView field);
void import_plain(FieldSpan field, const std::complex<double>* array);
/// Returns false if a number is not finite.
bool export_plain(FieldView field, std::complex<double>* array);
/// Exports a field into a new plain array. The ranks are not told if one of them fails to allocate it.
std::vector<std::complex<double>> plain_numbers(FieldView field);

}  // namespace ql
