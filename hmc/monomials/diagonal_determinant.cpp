#include "hmc/monomials/monomial.hpp"

namespace ql {
namespace {

class SiteDeterminant final : public Term {
 public:
  SiteDeterminant(Sea& sea, const WilsonParameters& quarks, int flavours)
      : sea_(sea), quarks_(quarks), flavours_(flavours) {}

  double refresh(TrajectoryNoise&) override { return action(); }
  double action() override { return -flavours_ * clover().log_det(Sites::even); }
  void add_force(QuarkForce& force) override { clover().add_log_det_force(force, -flavours_, Sites::even); }

 private:
  CloverTerm& clover() { return dynamic_cast<WilsonType&>(sea_.at(quarks_)).clover_term(); }

  Sea& sea_;
  WilsonParameters quarks_;
  int flavours_;
};

}  // namespace

std::unique_ptr<Term> site_determinant(Sea& sea, const WilsonParameters& quarks, int flavours) {
  return std::make_unique<SiteDeterminant>(sea, quarks, flavours);
}

}  // namespace ql
