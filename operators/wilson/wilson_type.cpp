#include "operators/wilson/wilson_type.hpp"

#include "operators/wilson/wilson_dslash.hpp"

namespace ql {

WilsonType::WilsonType(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters)
    : lattice_(gauge->lattice()), clover_(gauge) {
  set_parameters(parameters);
}

void WilsonType::set_parameters(const WilsonParameters& parameters) {
  if (lattice_.time_boundary().is_periodic() && (parameters.cf != 1 || parameters.cf_end != 1))
    refuse("{} does nothing without time_boundary=open, sf or open-sf", parameters.cf != 1 ? "cf" : "cf_end");
  clover_.set_coefficients({parameters.diagonal,
                            -parameters.hopping,
                            parameters.csw,
                            {2 * (1 - parameters.cf), 2 * (1 - parameters.cf_end)},
                            parameters.clover_form},
                           parameters.twisted_mass, parameters.flavour_mixing);
  parameters_ = parameters;
}

void WilsonType::set_role_links(const std::shared_ptr<const GaugeField>& gauge) {
  clover_ = CloverTerm(gauge);
  set_parameters(parameters_);
}

DiagonalParts::Coefficients WilsonType::coefficients() const {
  return {parameters_.diagonal,       parameters_.twisted_mass,          parameters_.hopping,
          parameters_.diagonal_shift, parameters_.csw != PlaneWeights{}, parameters_.cf,
          parameters_.cf_end,         parameters_.flavour_mixing};
}

void WilsonType::apply_piece(FieldSpan out, Piece piece, FieldView in, Dagger dagger) {
  CloverTerm alone = clover_.sibling();
  const double factor = -parameters_.hopping;
  switch (piece) {
    case Piece::identity: alone.set_coefficients({.diagonal = 1}); break;
    case Piece::even_twisted_mass: alone.set_coefficients({}, {.even = 1}); break;
    case Piece::odd_twisted_mass: alone.set_coefficients({}, {.odd = 1}); break;
    case Piece::flavour_mixing: alone.set_coefficients({}, {}, 1); break;
    case Piece::clover:
      alone.set_coefficients(
          {.factor = factor, .weights = coefficients().has_clover ? parameters_.csw : PlaneWeights{1, 1}});
      break;
    case Piece::cf: alone.set_coefficients({.factor = factor, .ends = {.first = -2}}); break;
    case Piece::cf_end: alone.set_coefficients({.factor = factor, .ends = {.last = -2}}); break;
  }
  for (const Sites parity : parities)
    if (in.shape().sites != opposite(parity))
      apply(out[parity], alone.term(in.shape().precision, parity, dagger), in[parity]);
}

void WilsonType::apply(FieldSpan out, const abi::DiagonalTerm& term, FieldView in) {
  ensure(out.shape() == in.shape(), "a diagonal term keeps its shape");
  const auto kernel = wilson_kernels(out.lattice(), out.shape().ls).diagonal[index_of(out.shape().precision)];
  const abi::WilsonDiagonal args{out.data(), in.data(), out.shape().blocks(), term};
  for_each_range(out, [&](int, Range vectors) { kernel(args, vectors); });
}

Cost WilsonType::clover_cost(const FieldShape& shape) const {
  if (!clover_.has_blocks()) return {0, 0};
  // With three colours, 504 flops.
  return {64.0 * abi::matrix_size - 24 * abi::colours,
          static_cast<double>(block_bytes(shape.precision, abi::clover_size)) / shape.sources};
}

}  // namespace ql
