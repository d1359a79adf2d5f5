#include "api/operator_state.hpp"

#include <utility>

#include "operators/brillouin_operator.hpp"
#include "operators/wilson_operator.hpp"

namespace ql::api {

OperatorState::OperatorState(std::shared_ptr<const GaugeField> gauge, Options options)
    : gauge_(std::move(gauge)), options_(std::move(options)), workspace_(gauge_->lattice()) {
  check_consistent(options_);
  build_on(gauge_);
}

void OperatorState::set_options(Options options) {
  check_consistent(options);
  options_ = std::move(options);
  options_applied_ = false;
}

void OperatorState::set_clover_links(std::shared_ptr<const GaugeField> gauge) {
  clover_links_ = std::move(gauge);
  dirac_->set_clover_links(clover_links_);
}

void OperatorState::build_on(const std::shared_ptr<const GaugeField>& links) {
  if (options_.is("action", "brillouin")) {
    dirac_ = std::make_unique<BrillouinOperator>(links, WilsonParameters{});
  } else {
    dirac_ = std::make_unique<WilsonOperator>(links, WilsonParameters{}, compression_of(options_));
  }
  if (clover_links_) dirac_->set_clover_links(clover_links_);
}

void OperatorState::use_smearing(const Smearing& smearing) {
  if (smearing == smearing_) return;
  if (smearing.steps == 0 || smearing_.steps == 0) {
    smeared_ = smearing.steps > 0 ? std::make_shared<GaugeField>(gauge_->lattice()) : nullptr;
    build_on(smeared_ ? smeared_ : gauge_);
  }
  smearing_ = smearing;
  smeared_from_.reset();
}

WilsonType& OperatorState::ready() {
  if (!options_applied_) {
    const WilsonParameters parameters = wilson_parameters(options_);
    use_smearing(smearing_of(options_));
    dirac_->set_parameters(parameters);
    options_applied_ = true;
  }
  gauge_->links();
  if (smeared_ && smeared_from_ != gauge_->version()) {
    smear(*smeared_, *gauge_, smearing_);
    smeared_from_ = gauge_->version();
  }
  return *dirac_;
}

}  // namespace ql::api
