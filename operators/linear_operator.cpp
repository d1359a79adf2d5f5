#include "operators/linear_operator.hpp"

#include <bit>

namespace ql {

Sums LinearOperator::apply(FieldSpan out, FieldView in, const Fused& blas) const {
  return std::visit(
      [&](const auto& own) {
        if (tally != nullptr) {
          const int sources = in.shape().sources - std::popcount(blas.converged);
          tally->applications += sources;
          tally->flops += dirac.cost(own.kernel, in.shape()).flops * sources *
                          static_cast<double>(volume(dirac.lattice().geometry().global)) /
                          (own.sites == Sites::all ? 1 : 2);
        }
        return own.apply(dirac, out, in, dagger, blas);
      },
      kind);
}

ShiftedSquare parity_normal(const LinearOperator& like) {
  const SkewParts* const parts = like.dirac.skew_parts();
  if (parts == nullptr) refuse_parity_normal();
  return {like.hopping(1), parts->diagonal() * parts->diagonal()};
}

}  // namespace ql
