#include "operators/linear_operator.hpp"

#include <bit>

namespace ql {

void LinearOperator::count(FieldView in, int times, abi::ConvergedSources converged) const {
  if (tally == nullptr) return;
  const int applications = times * (in.shape().sources - std::popcount(converged));
  const Kernel kernel = std::visit([](const auto& own) { return own.kernel; }, kind);
  tally->applications += applications;
  tally->flops += dirac.cost(kernel, in.shape()).flops * applications *
                  static_cast<double>(volume(dirac.lattice().geometry().global)) /
                  (sites() == Sites::all ? 1 : 2);
}

Sums LinearOperator::apply(FieldSpan out, FieldView in, const Fused& blas) const {
  count(in, 1, blas.converged);
  return std::visit([&](const auto& own) { return own.apply(dirac, out, in, dagger, blas); }, kind);
}

Sums LinearOperator::apply_square(FieldSpan out, FieldView in, double shift, const Fused& blas) const {
  count(in, 2, blas.converged);
  return dirac.skew_parts()->skew_squared(out, in, std::get<HoppingOperator>(kind).factor, shift, blas);
}

ShiftedSquare parity_normal(const LinearOperator& like) {
  const SkewParts* const parts = like.dirac.skew_parts();
  if (parts == nullptr) refuse_parity_normal();
  return {like.hopping(1), parts->diagonal() * parts->diagonal()};
}

}  // namespace ql
