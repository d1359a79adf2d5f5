// The C API of resident fields, which are spinor fields that the library stores in its own layout.
#include <algorithm>

#include "api/call.hpp"
#include "options/measure_options.hpp"

using namespace ql;
using namespace ql::api;

namespace {

Complexes complexes(const double* pairs, int count) {
  return {reinterpret_cast<const Complex*>(pairs), static_cast<std::size_t>(count)};
}

}  // namespace

int ql_field_create(ql_field** out, ql_operator* op, const char* options) {
  return creating(__func__, out, op, "op", [&] {
    const auto& owner = op->lattice;
    const Options given = creation_options(*owner, options::field, options, out);
    const FieldShape shape =
        op->state->shape(precision_of(given.integer("precision")), sites_of(given.text("sites")),
                         static_cast<int>(given.integer("count")));
    *out = new ql_field{{owner}, ResidentField(*owner, given.is("physical", "on") ? shape.flat() : shape)};
  });
}

int ql_field_import(ql_field* field, const ql_layout* layout, const void* data) {
  return collective(__func__, field, "field", {meaning_of(layout)}, [&] {
    Lattice& lattice = *field->lattice;
    field->field.import_from(
        agreed(lattice, [&] { return input_spinors(lattice, layout, field->field.shape(), data, "data"); }));
  });
}

int ql_field_export(const ql_field* field, const ql_layout* layout, void* data) {
  return collective(__func__, field, "field", {meaning_of(layout)}, [&] {
    Lattice& lattice = *field->lattice;
    const ApplicationSpinors theirs = agreed(lattice, [&] {
      ApplicationSpinors checked = application_spinors(lattice, layout, field->field.shape(), data, "data");
      checked.array().require_distinct();
      return checked;
    });
    field->field.read([&](FieldView numbers) { require_finite_result(lattice, theirs.export_from(numbers)); });
  });
}

int ql_field_write(const ql_field* field, const ql_field* sources, const char* path, const char* options) {
  return collective(__func__, field, "field", {which("sources", sources)}, [&] {
    const Lattice& lattice = *field->lattice;
    const FieldShape& shape = field->field.shape();

    lattice.comm().together([&] {
      require_shape(field->field, shape.on(Sites::all), "field");
      if (sources == nullptr) return;
      if (shape.components != abi::spinor_size) refuse("staggered fields are written without sources");
      const ResidentField& paired = sibling(lattice, sources, "sources").field;
      require_shape(paired, shape.in(paired.shape().precision), "sources");
    });
    const std::string name = agreed_path(lattice, path);
    const Options given = agreed_options(lattice, options::field_output, options);
    SpinorFile file(lattice, name, spinor_file_settings(given, name),
                    sources != nullptr ? SpinorFile::Content::propagator : SpinorFile::Content::spinors, shape);
    field->field.read([&](FieldView solutions) {
      if (sources == nullptr) return file.append(solutions, std::nullopt);
      sources->field.read([&](FieldView paired) { file.append(solutions, paired); });
    });
    file.commit();
  });
}

int ql_field_file_count(const char* path, int dims[4], int* count) {
  return call(__func__, [&] {
    required(count, "count");
    required(dims, "dims");
    const SpinorFileInfo info = spinor_file_info(&required(path, "path"));
    std::ranges::copy(info.dims, dims);
    *count = info.count;
  });
}

int ql_field_read(ql_field* field, ql_field* sources, const char* path, const char* options) {
  return collective(__func__, field, "field", {which("sources", sources)}, [&] {
    const Lattice& lattice = *field->lattice;
    lattice.comm().together([&] {
      if (sources != nullptr && &sibling(lattice, sources, "sources") == field)
        refuse("field and sources must be different fields");
    });
    const std::string name = agreed_path(lattice, path);
    const SpinorReadSettings settings =
        spinor_read_settings(agreed_options(lattice, options::field_input, options));
    field->field.fill([&](FieldSpan solutions) {
      if (sources == nullptr) return read_spinors(solutions, std::nullopt, name, settings);
      sources->field.fill([&](FieldSpan paired) { read_spinors(solutions, paired, name, settings); });
    });
  });
}

int ql_field_copy(ql_field* out, const ql_field* in) {
  const auto check = [&] {
    const FieldShape& to = out->field.shape();
    const FieldShape& from = sibling(*out->lattice, in, "in").field.shape();
    const bool nested = to.sites == Sites::all || from.sites == Sites::all;
    require_shape(in->field, to.in(from.precision).on(nested ? from.sites : to.sites), "in");
  };
  return overlapped(__func__, out, "out", {which("in", in)}, check, [&] { out->field.copy_from(in->field); });
}

int ql_field_axpby(ql_field* out, const double* a, const ql_field* x, const double* b, const ql_field* y) {
  const int count = out != nullptr ? out->field.shape().sources : 0;
  const auto check = [&] {
    require_finite(a, 2 * count, "a");
    require_finite(b, 2 * count, "b");
    require_shape(sibling(*out->lattice, x, "x").field, out->field.shape(), "x");
    require_shape(sibling(*out->lattice, y, "y").field, out->field.shape(), "y");
  };
  return overlapped(__func__, out, "out",
                    {numbers("a", a, 2 * count), which("x", x), numbers("b", b, 2 * count), which("y", y)},
                    check,
                    [&] { out->field.combine(complexes(a, count), x->field, complexes(b, count), y->field); });
}

int ql_field_dot(const ql_field* x, const ql_field* y, double* result) {
  const auto check = [&] {
    require_shape(sibling(*x->lattice, y, "y").field, x->field.shape(), "y");
    required(result, "result");
  };
  return overlapped(__func__, x, "x", {which("y", y)}, check, [&] {
    const Complexes products = x->field.dot(y->field);
    std::copy(std::begin(products), std::end(products), reinterpret_cast<Complex*>(result));
  });
}

void ql_field_destroy(ql_field* field) { destroy(field); }
