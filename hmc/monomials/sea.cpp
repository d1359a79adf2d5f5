#include "hmc/monomials/sea.hpp"

namespace ql {

DiracOperator& Sea::operator_for(const Quarks& quarks) {
  auto& family = operators_[&quarks.action()];
  const std::string key = quarks.options().canonical();
  if (const auto known = family.find(key); known != family.end()) return *known->second;
  std::unique_ptr<DiracOperator> made = family.empty() ? nullptr : family.begin()->second->sibling();
  if (!made) made = make_operator(links_, quarks.options());
  quarks.configure(*made);
  return *family.emplace(key, std::move(made)).first->second;
}

void Sea::account(const SolveReport& report) {
  report.require_converged();
  spent_.iterations += report.iterations;
  spent_.seconds += report.seconds + report.setup_seconds;
}

}  // namespace ql
