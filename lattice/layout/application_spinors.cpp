#include "lattice/layout/application_spinors.hpp"

#include "lattice/geometry/phases.hpp"

namespace ql {

using Complex = std::complex<double>;

ApplicationSpinors::ApplicationSpinors(Lattice& lattice, const SpinorLayout& layout, const FieldShape& shape,
                                       const void* data, std::string_view name)
    : like_(lattice, shape, nullptr),
      array_(lattice.geometry(), layout.array,
             {shape.sites, shape.sources, shape.components / abi::colours, shape.ls}, data, name,
             lattice.device()),
      basis_(shape.components == abi::spinor_size ? layout.basis : spin_identity),
      spread_(layout.spread) {}

bool ApplicationSpinors::transfer(FieldView field, FieldUse use, Batch batch) const {
  const Geometry& geometry = field.lattice().geometry();
  const FieldShape& shape = field.shape();
  const bool imports = use != FieldUse::read;
  abi::CopySpinors args{};
  args.sources = shape.sources;
  args.ls = shape.ls;
  args.components = shape.components;
  args.first_slot = batch.first;
  args.count = batch.count;
  args.are_quarks = holds_quarks(shape);
  args.rotates = basis_ != spin_identity || spread_ != std::array<double, axes>{};
  const SpinMatrix matrix = imports ? basis_ : adjoint(basis_);
  for (int spin = 0; spin < abi::spins; ++spin)
    for (int column = 0; column < abi::spins; ++column) {
      if (matrix[spin][column] == 0.0) continue;
      abi::SpinRow& row = args.rows[spin];
      row.columns[row.count] = column;
      set_parts(row.entries[row.count++], matrix[spin][column]);
    }
  std::array<std::vector<Complex>, axes> phases;
  for (int axis = 0; axis < axes; ++axis) {
    if (spread_[axis] == 0) continue;
    for (int x = 0; x < geometry.local[axis]; ++x)
      phases[axis].push_back(
          half_turns((imports ? 1 : -1) * spread_[axis] * (geometry.origin[axis] + x) / geometry.global[axis]));
    args.phases[axis] = reinterpret_cast<const double*>(phases[axis].data());
  }
  return copy_by_layout(field, use, array_, [&](const LayoutCall& call) {
    abi::CopySpinors own = args;
    own.field = call.field;
    own.array = call.array;
    own.not_finite = call.not_finite;
    const auto& kernels = imports ? call.kernels.import_spinors : call.kernels.export_spinors;
    kernels[index_of(arithmetic(shape.precision))](own, call.map, {}, call.vectors);
  });
}

void ApplicationSpinors::require_finite() const {
  if (!transfer(like_, FieldUse::written, {0, like_.shape().sources})) refuse_numbers();
}

void ApplicationSpinors::refuse_numbers() const {
  refuse("{} holds numbers that are not finite{}", array_.name(),
         like_.shape().precision == Precision::f64 ? "" : " in 32 bits");
}

bool ApplicationSpinors::import_to(FieldSpan field, Batch batch) const {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    const bool finite = import_to(floats, batch);
    copy(field, floats);
    return finite;
  }
  return transfer(field, batch.count < field.shape().sources ? FieldUse::changed : FieldUse::written, batch);
}

bool ApplicationSpinors::export_from(FieldView field, Batch batch) const {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    copy(floats, field);
    return export_from(floats, batch);
  }
  return transfer(field, FieldUse::read, batch);
}

std::vector<std::complex<double>> plain_numbers(FieldView field) {
  std::vector<std::complex<double>> array(plain_size(field));
  export_plain(field, array.data());
  return array;
}

std::size_t plain_size(FieldView field) {
  const FieldShape& shape = field.shape();
  return volume(field.lattice().geometry().local) / (shape.sites == Sites::all ? 1 : 2) * shape.blocks() *
         shape.components;
}

void import_plain(FieldSpan field, const Complex* array) {
  ApplicationSpinors(field.lattice(), {}, field.shape(), array).import_to(field);
}

bool export_plain(FieldView field, Complex* array) {
  return ApplicationSpinors(field.lattice(), {}, field.shape(), array).export_from(field);
}

}  // namespace ql
