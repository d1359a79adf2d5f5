#include "python/binding/forms.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "operators/part.hpp"
#include "solvers/batch_solve.hpp"

namespace ql::python {
namespace {

/// An application's array as NumPy describes it.
struct Form {
  int bits = 0;
  /// The number of separate arrays, or 0 if the argument is no list of pointers.
  int blocks = 0;
  /// These describe one of the separate arrays, or else the only one. The strides are in bytes.
  std::vector<std::int64_t> shape, strides;
  /// The axis that numbers the fields or the directions, unless each has an array of its own.
  std::optional<int> slot_axis;

  void add_axis(std::int64_t length, std::int64_t stride) {
    shape.push_back(length);
    strides.push_back(stride);
  }
};

/// Sites in lexical order get four axes, of which one parity halves the last. Any other order gets one.
void add_site_axes(Form& form, const Geometry& geometry, const SiteOrder& order, Sites sites, bool is_split,
                   std::int64_t stride) {
  const auto reach = [&](Sites held) { return site_positions(geometry, order, held).reach; };
  std::int64_t count = is_split ? std::max(reach(Sites::even), reach(Sites::odd)) : reach(sites);
  Coord box = geometry.local;
  if (is_split || sites != Sites::all) box[order.axis_order.back()] /= 2;
  if (order.kind != SiteOrder::Kind::lexical || volume(box) != count) return form.add_axis(count, stride);
  for (const int axis : order.axis_order) {
    count /= box[axis];
    form.add_axis(box[axis], count * stride);
  }
}

Form form_of(const Geometry& geometry, const ArrayLayout& layout, const ApplicationArray::Shape& shape) {
  // No number is read, so any address can stand for the arrays.
  const std::vector<const void*> pointers(
      std::size_t{2} * (layout.separate_s ? shape.ls : 1) * (layout.separate_slots ? shape.slots : 1), &shape);
  const ApplicationArray array(geometry, layout, shape, static_cast<const void*>(pointers.data()), "the array");
  const abi::ApplicationArray steps = array.for_kernels();

  Form form;
  form.bits = bits(layout.precision);
  form.blocks = steps.block_count > 1 || layout.separate_slots ? steps.block_count : 0;
  const bool has_s = shape.ls > 1 && !layout.separate_s;
  const bool is_split = steps.parity_blocks[0] != steps.parity_blocks[1];
  for (const int index : layout.order) {
    if (index == ArrayLayout::site) {
      if (has_s && layout.s_outside) form.add_axis(shape.ls, steps.s_stride);
      add_site_axes(form, geometry, layout.sites, shape.sites, is_split, steps.site_stride);
      if (has_s && !layout.s_outside) form.add_axis(shape.ls, steps.s_stride);
    } else if (index == ArrayLayout::slot && !layout.separate_slots) {
      form.slot_axis = static_cast<int>(form.shape.size());
      form.add_axis(shape.slots, steps.slot_stride);
    } else if (index == ArrayLayout::row && shape.rows > 1) {
      form.add_axis(shape.rows, steps.offsets[abi::colours]);
    } else if (index == ArrayLayout::column) {
      form.add_axis(abi::colours, steps.offsets[1]);
    }
  }
  return form;
}

using MaybeLayout = std::optional<Handle<ql_layout>>;

/// Answers a question that involves no other rank.
template <class Question>
auto locally(const char* subject, const Question& question) {
  decltype(question()) answer;
  run([&] { return api::call(subject, [&] { answer = question(); }); });
  return answer;
}

/// Answers a question that needs the operator to be ready. Making it ready is collective.
template <class Question>
auto when_ready(const char* subject, const api::OnLattice* handle, const ConfiguredOperator& op,
                const Question& question) {
  if (op.is_ready()) return locally(subject, question);
  decltype(question()) answer;
  run([&] { return api::collective(subject, handle, subject, {}, [&] { answer = question(); }); });
  return answer;
}

Form spinor_form(const AnyHandle& owner, const MaybeLayout& layout, const FieldShape& shape, int count) {
  const Lattice& lattice = *owner.open()->lattice;
  const ql_layout* const given = layout ? layout->get() : nullptr;
  return locally("spinors", [&] {
    api::require_count(count);
    const SpinorLayout chosen =
        given != nullptr ? api::sibling(lattice, given, "layout").state.spinors() : SpinorLayout{};
    return form_of(lattice.geometry(), chosen.array,
                   {shape.sites, count, shape.components / abi::colours, shape.ls});
  });
}

Form link_form(const AnyHandle& owner, const MaybeLayout& layout) {
  const Lattice& lattice = *owner.open()->lattice;
  const ql_layout* const given = layout ? layout->get() : nullptr;
  return locally("links", [&] {
    const LinkLayout chosen =
        given != nullptr ? api::sibling(lattice, given, "layout").state.links() : LinkLayout{};
    return form_of(lattice.geometry(), chosen.array, {chosen.sites, chosen.links_per_site(), abi::colours});
  });
}

/// The output and the input of a part.
std::pair<FieldShape, FieldShape> part_shapes(const Handle<ql_operator>& handle, int code) {
  const ql_operator* const op = handle.get();
  return when_ready("operator", op, *op->state, [&] {
    const Part part(*op->state, code);
    return std::pair(part.output(Precision::f64, 1), part.input(Precision::f64, 1));
  });
}

template <class Question>
auto of_solver(const Handle<ql_solver>& handle, const Question& question) {
  const ql_solver* const solver = handle.get();
  return when_ready("solver", solver, *solver->op, [&] {
    return question(solver->op->ready(), solver_settings(solver->options, solver->op->options()));
  });
}

}  // namespace

void bind_forms(nb::module_& module) {
  nb::class_<Form>(module, "Form")
      .def_ro("bits", &Form::bits)
      .def_ro("blocks", &Form::blocks)
      .def_ro("shape", &Form::shape)
      .def_ro("strides", &Form::strides)
      .def_ro("slot_axis", &Form::slot_axis);
  nb::class_<FieldShape>(module, "FieldShape")
      .def(nb::init<>())
      .def_prop_ro("bits", [](const FieldShape& shape) { return bits(shape.precision); })
      .def_prop_ro("sites", [](const FieldShape& shape) { return sites_name(shape.sites); })
      .def_prop_ro("has_spin", [](const FieldShape& shape) { return shape.components == abi::spinor_size; })
      .def_ro("count", &FieldShape::sources)
      .def_ro("ls", &FieldShape::ls);

  // NumPy's own ways of giving an address take several times as long.
  module.def("address_of", [](const nb::handle array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
    const auto address = reinterpret_cast<std::uintptr_t>(view.buf);
    PyBuffer_Release(&view);
    return address;
  });
  module.def("spinor_form", spinor_form);
  module.def("link_form", link_form);
  module.def("part_shapes", part_shapes);
  module.def("quark_shape", [](const Handle<ql_operator>& op) { return op.get()->state->quark_shape(1); });
  module.def("field_shape", [](const Handle<ql_field>& field) { return field.get()->field.shape(); });
  module.def("solution_shape", [](const Handle<ql_solver>& solver) {
    return of_solver(solver, [](DiracOperator& dirac, const SolverSettings& settings) {
      return column_shape(dirac, settings, 1);
    });
  });
  module.def("eigenvalue_shape", [](const Handle<ql_solver>& solver, int count) {
    return of_solver(solver, [&](DiracOperator& dirac, const SolverSettings& /*settings*/) {
      api::require_count(count);
      const int times = dirac.lattice().geometry().global[axes - 1];
      return dirac.is_positive_by_slice() ? std::vector{count, times} : std::vector{count};
    });
  });
  module.def("mode_shape",
             [](const Handle<ql_solver>& solver) { return of_solver(solver, Preparation::mode_shape); });
}

}  // namespace ql::python
