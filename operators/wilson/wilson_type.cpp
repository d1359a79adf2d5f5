#include "operators/wilson/wilson_type.hpp"

namespace ql {

WilsonType::WilsonType(const std::shared_ptr<const GaugeField>& gauge, const WilsonParameters& parameters)
    : lattice_(gauge->lattice()), clover_(gauge) {
  set_parameters(parameters);
}

void WilsonType::set_parameters(const WilsonParameters& parameters) {
  parameters_ = parameters;
  clover_.set_coefficients(parameters.diagonal, parameters.twisted_mass, -parameters.hopping, parameters.csw);
}

void WilsonType::set_role_links(const std::shared_ptr<const GaugeField>& gauge) {
  clover_ = CloverTerm(gauge);
  set_parameters(parameters_);
}

DiagonalParts::Coefficients WilsonType::coefficients() const {
  return {parameters_.diagonal, parameters_.twisted_mass, parameters_.hopping, parameters_.diagonal_shift,
          parameters_.csw != PlaneWeights{}};
}

void WilsonType::apply_piece(FieldSpan out, Piece piece, FieldView in, Dagger dagger) {
  CloverTerm alone = clover_.sibling();
  alone.set_coefficients(piece == Piece::identity ? 1 : 0, piece == Piece::twisted_mass ? 1 : 0,
                         piece == Piece::clover ? -parameters_.hopping : 0,
                         coefficients().has_clover ? parameters_.csw : PlaneWeights{1, 1});
  apply(out, alone.term(in.shape().precision, in.shape().sites, dagger), in);
}

void WilsonType::apply(FieldSpan out, const abi::DiagonalTerm& term, FieldView in) {
  ensure(out.shape() == in.shape(), "a diagonal term keeps its shape");
  const auto kernel = out.lattice().backend().wilson->diagonal[index_of(out.shape().precision)];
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
