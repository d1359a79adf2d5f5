#include "operators/configured_operator.hpp"

#include <utility>

#include "gauge/fixed_links.hpp"
#include "gauge/folded_signs.hpp"
#include "gauge/smearing/smearing_options.hpp"
#include "gauge/smearing/stout_map.hpp"
#include "operators/registry.hpp"

namespace ql {

ConfiguredOperator::ConfiguredOperator(std::shared_ptr<const GaugeField> gauge, Options options)
    : gauge_(std::move(gauge)),
      options_(std::move(options)),
      action_(action_of(options_)),
      workspace_(gauge_->lattice()) {
  check_consistent(options_);
  build_on(gauge_);
}

void ConfiguredOperator::set_options(Options options) {
  check_consistent(options);
  options_ = std::move(options);
  options_applied_ = false;
}

void ConfiguredOperator::set_role_links(std::shared_ptr<const GaugeField> gauge) {
  role_links_ = std::move(gauge);
  checked_for_.reset();
  dirac_->set_role_links(role_links_);
}

FieldShape ConfiguredOperator::shape(Precision precision, Sites sites, int sources) const {
  FieldShape shape = dirac_->shape(precision, sites, sources);
  if (action().has.walls) shape.ls = static_cast<int>(options_.integer("ls"));
  return shape;
}

void ConfiguredOperator::build_on(const std::shared_ptr<const GaugeField>& links) {
  dirac_ = make_operator(links, options_);
  if (role_links_) set_role_links(role_links_);
}

void ConfiguredOperator::refuse_doubled_phases() {
  if (options_.given("phases")) return;
  const auto takes_phases = [](const FermionAction& action) { return action.has_key("phases"); };
  refuse_staggered_phases(
      *gauge_, takes_phases(action()) ? "give phases=included, or else name the phases to apply"
                                      : fmt::format("only {} can take such links", actions_that(takes_phases)));
}

void ConfiguredOperator::refuse_doubled_sign(const GaugeField& links) const {
  if (options_.given("boundary") || links.removed_phases().signs_stated || !holds_antiperiodic_sign(links))
    return;
  refuse(
      "the links already hold the antiperiodic sign in time, which the default boundary would apply again: "
      "give boundary=1,1,1,1, or in a program give their layout link_boundary=1,1,1,-1 (link_spread if the "
      "sign is spread over all slices)");
}

void ConfiguredOperator::use_smearing(const Smearing& smearing) {
  if (smearing == smearing_) return;
  if (smearing.steps == 0 || smearing_.steps == 0) {
    smeared_ = smearing.steps > 0 ? std::make_shared<GaugeField>(gauge_->lattice()) : nullptr;
    build_on(smeared_ ? smeared_ : gauge_);
  }
  smearing_ = smearing;
  smeared_from_.reset();
}

DiracOperator& ConfiguredOperator::ready() {
  if (is_ready()) return *dirac_;
  if (!options_applied_) {
    checked_for_.reset();
    const Quarks quarks(options_);
    use_smearing(smearing_of(options_));
    quarks.configure(*dirac_);
    options_applied_ = true;
  }
  gauge_->links();
  refuse_doubled_phases();
  refuse_doubled_sign(*gauge_);
  if (action().link_role == "long" && role_links_ && role_links_->has_links())
    refuse_doubled_sign(*role_links_);
  if (smeared_ && smeared_from_ != gauge_->version()) {
    smear(*smeared_, *gauge_, smearing_);
    smeared_from_ = gauge_->version();
  }
  checked_for_ = versions();
  return *dirac_;
}

void ConfiguredOperator::require_force() const {
  if (!action().has.force) refuse_force();
  if (role_links_)
    fail(Status::unsupported, "a force is on one gauge field, but the clover term has links of its own");
  require_differentiable(smearing_);
}

MatrixLoan ConfiguredOperator::finished(QuarkForce& sum) {
  MatrixLoan force(workspace_.borrow(matrix_shape(axes)));
  StoutMap smearing(gauge_->lattice(), smearing_, StoutMap::Order::at_once);
  sum.finish(force, smearing.apply(gauge_->links()));
  smearing.pull_back(force);
  clear_fixed_links(force);
  return force;
}

}  // namespace ql
