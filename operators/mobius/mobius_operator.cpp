#include "operators/mobius/mobius_operator.hpp"

#include <cmath>

#include "operators/quark_force.hpp"

namespace ql {
namespace {

DslashCall with_slices(FieldSpan out, FieldView in, const abi::FifthTerms& terms, const void* x = nullptr) {
  return {.out = out, .on_dslash = {}, .in = in, .x = x, .fifth = terms};
}

/// Copies one chirality of each source from a slice of one field to a slice of another.
void copy_chirality(FieldSpan out, int out_slice, FieldView in, int in_slice, int chirality) {
  if (in.shape().precision == Precision::i16)
    fail(Status::unsupported, "the quarks of a domain wall are taken in 64 or 32 bits");
  ensure(out.shape().flat() == in.shape().flat(), "quarks have the shape of a slice");
  const std::size_t half = in.vector_bytes() / in.shape().blocks() / 2;
  const abi::Rows args{out.data() + (2 * out_slice + chirality) * half,
                       in.data() + (2 * in_slice + chirality) * half, 2 * half * out.shape().ls,
                       2 * half * in.shape().ls, half};
  const int sources = in.shape().sources;
  for_each_range(out, [&](int, Range vectors) {
    out.lattice().backend().memory->copy_rows(args, {vectors.begin * sources, vectors.end * sources});
  });
}

}  // namespace

MobiusOperator::MobiusOperator(const std::shared_ptr<const GaugeField>& gauge,
                               const MobiusParameters& parameters, Compression compression)
    : lattice_(gauge->lattice()), dslash_(std::make_shared<WilsonDslash>(gauge, compression)) {
  lattice_.require_sound(KernelFamily::mobius);
  set_parameters(parameters);
}

void MobiusOperator::set_parameters(const MobiusParameters& parameters) {
  parameters_ = parameters;
  masses_ = {parameters.mass, parameters.mass};
}

WilsonDslash& MobiusOperator::dslash() {
  dslash_->set_boundary(parameters_.boundary);
  return *dslash_;
}

Cost MobiusOperator::cost(Kernel kernel, const FieldShape& shape) const {
  // By custom the terms in s are not counted.
  return {(kernel == Kernel::schur ? 2 : 1) * WilsonDslash::flops * shape.ls,
          dslash_->link_bytes(shape.precision) / shape.sources +
              2.0 * shape.ls * static_cast<double>(block_bytes(shape.precision, abi::spinor_size))};
}

Identity MobiusOperator::identity() const {
  const MobiusParameters& own = parameters_;
  return dslash_->identity(own.boundary, {masses_[0], masses_[1], own.m5, own.b, own.c, own.gamma5});
}

abi::FifthHop MobiusOperator::s_hop(Dagger dagger) const {
  return {parameters_.ls, {masses_[0], masses_[1]}, (parameters_.gamma5 > 0) == (dagger == Dagger::no)};
}

abi::FifthFactor MobiusOperator::a() const {
  const abi::FifthFactor wilson = b(4 - parameters_.m5);
  return {wilson.diagonal + 1, wilson.hop - 1};
}

abi::FifthTerm MobiusOperator::quotient(abi::FifthFactor factor, abi::FifthFactor divisor) const {
  const auto [diagonal, hop] = divisor;
  const double ratio = -hop / diagonal;
  for (const double mass : masses_)
    if (std::abs(1 + mass * std::pow(ratio, parameters_.ls)) < 1e-14)
      fail(Status::singular, "the diagonal term of the domain wall is singular at mass={}", mass);
  return {{factor.diagonal / diagonal, factor.hop / diagonal}, ratio};
}

abi::FifthTerms MobiusOperator::off_diagonal(double times, Dagger dagger, abi::FifthFactor on_x) const {
  if (dagger == Dagger::yes) return {s_hop(dagger), 0, {b(times), 0}, {on_x, 0}};
  return {s_hop(dagger), parameters_.c / parameters_.b, {{times * parameters_.b, 0}, 0}, {on_x, 0}};
}

void MobiusOperator::apply_in_s(FieldSpan out, const abi::FifthTerm& term, FieldView in, Dagger dagger) {
  ensure(out.shape() == in.shape(), "a diagonal term keeps its shape");
  scratch_.reserve(lattice_, {s_hop(dagger), 0, term, {}}, in.shape().precision);
  const auto kernel = lattice_.backend().mobius->diagonal[index_of(in.shape().precision)];
  for_each_range(out, [&](int part, Range vectors) {
    kernel({out.data(), in.data(), in.shape().sources, s_hop(dagger), term, scratch_[part]}, vectors);
  });
}

Sums MobiusOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) {
  return dslash().apply(with_slices(out, in, off_diagonal(-0.5, dagger, a()), in.data()), dagger, blas);
}

Sums MobiusOperator::schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) {
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  // In A - H B A^-1 H B / 4, the B between the two H goes with the first. That leaves one on the outside,
  // unless the form is right-preconditioned.
  const bool symmetric = form == SchurForm::symmetric;
  abi::FifthTerms there{s_hop(dagger), 0, quotient(b(1), a()), {}};
  abi::FifthTerms back{s_hop(dagger), 0, {{-0.25, 0}, 0}, {symmetric ? abi::FifthFactor{1, 0} : a(), 0}};
  if (form == SchurForm::right_preconditioned) {
    back.on_x = quotient(a(), b(1));
  } else if (dagger == Dagger::yes) {
    back.on_dslash.factor = b(-0.25);
  } else {
    there.on_in = parameters_.c / parameters_.b;
    there.on_dslash = quotient(b(parameters_.b), a());
    if (symmetric) back.on_dslash = quotient(back.on_dslash.factor, a());
  }

  const auto between = dslash_->workspace().borrow(in.shape().on(opposite(in.shape().sites)));
  const DslashCall second = with_slices(out, between, back, in.data());
  if (dagger == Dagger::no || !symmetric)
    return dslash().apply(with_slices(between, in, there), second, dagger, blas);
  blas.before.run(blas.converged);
  diagonal_inverse(out, in, dagger);
  return dslash().apply(with_slices(between, out, there), second, dagger,
                        {.then = blas.then, .converged = blas.converged});
}

void MobiusOperator::hop(FieldSpan out, FieldView in, Dagger dagger) {
  dslash().apply(with_slices(out, in, {s_hop(dagger), 0, {{1, 0}, 0}, {}}), dagger);
}

void MobiusOperator::eliminate(FieldSpan out, FieldView b, Dagger dagger) {
  const Sites kept = out.shape().sites;
  const auto between = dslash_->workspace().borrow(out.shape().on(opposite(kept)));
  diagonal_inverse(between, b[opposite(kept)], dagger);
  dslash().apply(with_slices(out, between, off_diagonal(0.5, dagger, {1, 0}), b[kept].data()), dagger);
}

void MobiusOperator::back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) {
  const Sites rest = opposite(known);
  dslash().apply(with_slices(x[rest], x[known], off_diagonal(0.5, dagger, {1, 0}), b[rest].data()), dagger);
  diagonal_inverse(x[rest], x[rest], dagger);
}

bool MobiusOperator::has_right_preconditioner() const {
  // As |c| nears b, or the mass grows past 1, B becomes singular.
  return parameters_.c != 0 && std::abs(parameters_.c) <= 0.8 * parameters_.b &&
         std::max(std::abs(masses_[0]), std::abs(masses_[1])) <= 1;
}

void MobiusOperator::add_force(QuarkForce& force, double weight, FieldView y, FieldView x) {
  const auto mixed = force.workspace().borrow(x.shape());
  apply_in_s(mixed, {b(1), 0}, x, Dagger::no);
  dslash().add_force(force.direct(), -weight / 2, y, mixed);
}

void MobiusOperator::add_propagator_force(QuarkForce& force, double weight, FieldView q, FieldView x) {
  // With chi = B x + c (q on the walls), the change is -chi^dagger gamma5 R dD_W chi / (b + c). R reflects s.
  // That needs no second solve, because gamma5 R M B^-1 is Hermitian.
  const auto chi = force.workspace().borrow(x.shape());
  const auto reflected = force.workspace().borrow(x.shape());
  apply_in_s(chi, {b(1), 0}, x, Dagger::no);
  put_on_walls(reflected, q);
  FusedBlas().set(chi, {{1.0, chi}, {parameters_.c, reflected}}).run();
  for (int s = 0; s < parameters_.ls; ++s)
    for (int chirality = 0; chirality < 2; ++chirality)
      copy_chirality(reflected, s, chi, parameters_.ls - 1 - s, chirality);
  scale_chiralities(reflected, 1, -1);
  dslash().add_force(force.direct(), weight / (2 * (parameters_.b + parameters_.c)), reflected, chi);
}

void MobiusOperator::put_on_walls(FieldSpan out, FieldView quarks) const {
  zero(out);
  const int rising = parameters_.gamma5 > 0 ? 0 : 1;
  copy_chirality(out, 0, quarks, 0, rising);
  copy_chirality(out, parameters_.ls - 1, quarks, 0, 1 - rising);
}

void MobiusOperator::wall_source(FieldSpan out, FieldView quarks) {
  const auto walls = dslash_->workspace().borrow(out.shape());
  put_on_walls(walls, quarks);
  // 1 - c D_W
  const double c = parameters_.c;
  const abi::FifthTerms terms{s_hop(Dagger::no), 0, {{c / 2, 0}, 0}, {{1 - c * (4 - parameters_.m5), 0}, 0}};
  dslash().apply(with_slices(out, walls, terms, walls.data()), Dagger::no);
}

void MobiusOperator::first_wall_half(FieldSpan out, FieldView in) {
  zero(out);
  for (int s = 0; s < parameters_.ls / 2; ++s)
    for (int chirality = 0; chirality < 2; ++chirality) copy_chirality(out, s, in, s, chirality);
}

void MobiusOperator::take_across(FieldSpan quarks, FieldView in, int slice) const {
  const int rising = parameters_.gamma5 > 0 ? 0 : 1;
  copy_chirality(quarks, 0, in, (slice + parameters_.ls - 1) % parameters_.ls, rising);
  copy_chirality(quarks, 0, in, slice, 1 - rising);
}

}  // namespace ql
