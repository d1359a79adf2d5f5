// The C API of noise sources.
#include "api/call.hpp"
#include "options/measure_options.hpp"

using namespace ql;
using namespace ql::api;

int ql_noise_count(ql_operator* op, const char* options, int* count) {
  return call(__func__, [&] {
    const FieldShape shape = required(op, "op").state->quark_shape(1);
    const Options given = Options(options::noise, words(options)).with_defaults("seed=0");
    required(count, "count") = diluted_sources(*op->lattice, shape, noise_of(given));
  });
}

int ql_noise(ql_operator* op, const char* options, int first, const ql_layout* layout, int count, void* out) {
  return collective(__func__, op, "op", {{"first", first}, meaning_of(layout), {"count", count}}, [&] {
    Lattice& lattice = *op->lattice;
    const NoiseSettings settings = noise_of(agreed_options(lattice, options::noise, options));
    const FieldShape shape = op->state->quark_shape(count);
    const ApplicationSpinors theirs = agreed(lattice, [&] {
      require_count(count);
      // The noise is drawn in the application's own basis, in which it is then diluted.
      const SpinorLayout unrotated{.array = layout != nullptr
                                                ? sibling(lattice, layout, "layout").state.spinors().array
                                                : ArrayLayout{}};
      ApplicationSpinors checked(lattice, unrotated, shape, out, "out");
      checked.array().require_distinct();
      return checked;
    });
    require_diluted_sources(lattice, shape, settings, first);
    for (const Batch batch : batches_of_arrays(shape)) {
      const auto ours = op->state->workspace().borrow(shape.with_sources(batch.count));
      fill_noise(ours, settings, first + batch.first);
      theirs.export_from(ours, batch);
    }
  });
}

int ql_field_noise(ql_field* field, const char* options, int first) {
  return collective(__func__, field, "field", {{"first", first}}, [&] {
    const NoiseSettings settings = noise_of(agreed_options(*field->lattice, options::noise, options));
    field->field.fill([&](FieldSpan wide) { fill_noise(wide, settings, first); });
  });
}
