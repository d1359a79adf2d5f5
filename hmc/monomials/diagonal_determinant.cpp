// The action is -flavours ln |det M_ee|, which needs no pseudofermion.
#include "hmc/monomials/monomial.hpp"

namespace ql {
namespace {

class DiagonalDeterminant final : public Monomial {
 public:
  DiagonalDeterminant(DiagonalParts& diagonal, int flavours) : diagonal_(diagonal), flavours_(flavours) {}

  double refresh(TrajectoryNoise&) override { return action(); }
  double action() override { return -flavours_ * diagonal_.log_det(Sites::even); }
  void add_force(QuarkForce& force) override { diagonal_.add_log_det_force(force, -flavours_, Sites::even); }

 private:
  DiagonalParts& diagonal_;
  int flavours_;
};

}  // namespace

MonomialFactory diagonal_determinant(const Quarks& quarks, int flavours) {
  return [=](Sea& sea) {
    DiagonalParts* const diagonal = sea.operator_for(quarks).diagonal_parts();
    ensure(diagonal != nullptr, "these quarks have a diagonal term of Wilson's type");
    return std::make_unique<DiagonalDeterminant>(*diagonal, flavours);
  };
}

}  // namespace ql
