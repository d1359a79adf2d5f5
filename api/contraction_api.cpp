// The C API of contractions by time slice.
#include <algorithm>

#include "api/call.hpp"
#include "base/digest.hpp"
#include "lattice/blas/block_blas.hpp"
#include "measure/contractions.hpp"

using namespace ql;
using namespace ql::api;

namespace {

constexpr FieldShape propagator_shape{.sources = abi::spinor_size};

/// The momenta as a caller passes them.
struct GivenMomenta {
  bool is_readable() const { return numbers != nullptr && count >= 1 && count <= max_sources; }
  CallArgument hashed() const {
    return {"momenta", is_readable() ? Digest().add(std::span(numbers, std::size_t{3} * count)).value() : 0};
  }
  std::span<const Momentum> checked() const {
    required(numbers, "momenta");
    if (!is_readable()) refuse("momentum_count is {}, but must be from 1 to {}", count, max_sources);
    return {reinterpret_cast<const Momentum*>(numbers), static_cast<std::size_t>(count)};
  }

  int count;
  const int* numbers;
};

void deliver(const std::vector<Complex>& sums, double* result) {
  if (!std::ranges::all_of(sums, [](Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }))
    refuse("a sum has overflowed, or a field holds numbers that are not finite");
  std::ranges::copy(sums, reinterpret_cast<Complex*>(result));
}

/// Turns the source spins of a propagator into our basis. `out` may be `in`.
void turn_sources(FieldSpan out, FieldView in, const SpinMatrix& basis) {
  const SpinMatrix inverse = adjoint(basis);
  SourceMatrix turn = SourceMatrix::Zero(abi::spinor_size, abi::spinor_size);
  for (int column = 0; column < abi::spinor_size; ++column)
    for (int spin = 0; spin < abi::spins; ++spin)
      turn(spin * abi::colours + column % abi::colours, column) = inverse[spin][column / abi::colours];
  BlockBlas().set(out, {}, in, turn).run();
}

Field imported_propagator(Lattice& lattice, const ql_layout* layout, const void* data, std::string_view name) {
  const ApplicationSpinors theirs =
      agreed(lattice, [&] { return application_spinors(lattice, layout, propagator_shape, data, name); });
  Field field(lattice, propagator_shape);
  import_finite(field, theirs, {0, abi::spinor_size});
  if (theirs.basis() != spin_identity) turn_sources(field, field, theirs.basis());
  return field;
}

/// These two call `use` with a resident field in 64 bits.
using Reader = void (*)(const ResidentField& field, FunctionRef<void(FieldView)> use);
void read_quarks(const ResidentField& field, FunctionRef<void(FieldView)> use) { field.read_wide(use); }
void read_propagator(const ResidentField& field, FunctionRef<void(FieldView)> use) {
  field.read_wide([&](FieldView given) {
    if (field.source_basis() == spin_identity) return use(given);
    const Field turned(given.lattice(), given.shape());
    turn_sources(turned, given, field.source_basis());
    use(turned);
  });
}

using TwoFields = FunctionRef<void(FieldView, FieldView)>;
using Names = std::array<std::string_view, 2>;

void with_propagators(Lattice& lattice, const ql_layout* layout, const void* a, const void* b, Names names,
                      TwoFields use) {
  const Field first = imported_propagator(lattice, layout, a, names[0]);
  if (!lattice.comm().on_any_rank(a != b)) return use(first, first);
  use(first, imported_propagator(lattice, layout, b, names[1]));
}

/// Calls `use` with two resident fields in 64 bits. They must have this shape, but for their precision.
void with_fields(const ql_field& a, const ql_field* b, const FieldShape& shape, Names names, Reader read,
                 TwoFields use) {
  a.lattice->comm().together([&] {
    const ResidentField& other = sibling(*a.lattice, b, names[1]).field;
    require_shape(a.field, shape.in(a.field.shape().precision), names[0]);
    require_shape(other, shape.in(other.shape().precision), names[1]);
  });
  read(a.field, [&](FieldView first) {
    if (&a == b) return use(first, first);
    read(b->field, [&](FieldView second) { use(first, second); });
  });
}

std::span<const Momentum> agreed_momenta(const Lattice& lattice, const GivenMomenta& given,
                                         const double* result) {
  return agreed(lattice, [&] {
    required(result, "result");
    return given.checked();
  });
}

auto meson_sums(const Lattice& lattice, const GivenMomenta& given, double* result) {
  return [=, momenta = agreed_momenta(lattice, given, result)](FieldView a, FieldView b) {
    deliver(mesons(a, b, momenta), result);
  };
}

auto baryon_sums(const Lattice& lattice, const GivenMomenta& given, double* result) {
  return [=, momenta = agreed_momenta(lattice, given, result)](FieldView up, FieldView down) {
    std::vector<Complex> both = nucleon(up, down, momenta);
    std::ranges::copy(delta(up, momenta), std::back_inserter(both));
    deliver(both, result);
  };
}

}  // namespace

int ql_contract(ql_operator* op, const ql_layout* layout, int count, const void* x, const void* y,
                int momentum_count, const int* momenta, double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, op, "op", {meaning_of(layout), {"count", count}, given.hashed()}, [&] {
    Lattice& lattice = *op->lattice;
    const std::span<const Momentum> waves = agreed_momenta(lattice, given, result);
    const FieldShape shape = op->state->quark_shape(count);
    const auto [their_x, their_y] = agreed(lattice, [&] {
      require_count(count);
      return std::pair{application_spinors(lattice, layout, shape, x, "x"),
                       application_spinors(lattice, layout, shape, y, "y")};
    });
    std::vector<Complex> sums;
    for (const Batch batch : batches_of_arrays(shape)) {
      const auto our_x = op->state->workspace().borrow(shape.with_sources(batch.count));
      const auto our_y = op->state->workspace().borrow(our_x.shape());
      import_finite(our_x, their_x, batch);
      import_finite(our_y, their_y, batch);
      std::ranges::copy(bilinears(our_x, our_y, waves), std::back_inserter(sums));
    }
    deliver(sums, result);
  });
}

int ql_field_contract(const ql_field* x, const ql_field* y, int momentum_count, const int* momenta,
                      double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, x, "x", {which("y", y), given.hashed()}, [&] {
    const std::span<const Momentum> waves = agreed_momenta(*x->lattice, given, result);
    with_fields(*x, y, x->field.shape().on(Sites::all), {"x", "y"}, read_quarks,
                [&](FieldView left, FieldView right) { deliver(bilinears(left, right, waves), result); });
  });
}

int ql_mesons(ql_lattice* lattice, const ql_layout* layout, const void* a, const void* b, int momentum_count,
              const int* momenta, double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, lattice, "lattice", {meaning_of(layout), given.hashed()}, [&] {
    with_propagators(*lattice->lattice, layout, a, b, {"a", "b"}, meson_sums(*lattice->lattice, given, result));
  });
}

int ql_field_mesons(const ql_field* a, const ql_field* b, int momentum_count, const int* momenta,
                    double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, a, "a", {which("b", b), given.hashed()}, [&] {
    with_fields(*a, b, propagator_shape, {"a", "b"}, read_propagator, meson_sums(*a->lattice, given, result));
  });
}

int ql_baryons(ql_lattice* lattice, const ql_layout* layout, const void* up, const void* down,
               int momentum_count, const int* momenta, double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, lattice, "lattice", {meaning_of(layout), given.hashed()}, [&] {
    with_propagators(*lattice->lattice, layout, up, down, {"up", "down"},
                     baryon_sums(*lattice->lattice, given, result));
  });
}

int ql_field_baryons(const ql_field* up, const ql_field* down, int momentum_count, const int* momenta,
                     double* result) {
  const GivenMomenta given{momentum_count, momenta};
  return collective(__func__, up, "up", {which("down", down), given.hashed()}, [&] {
    with_fields(*up, down, propagator_shape, {"up", "down"}, read_propagator,
                baryon_sums(*up->lattice, given, result));
  });
}
