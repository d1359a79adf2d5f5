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
      *gauge_, takes_phases(action()) ? "name them in the layout's link_phases, or give action=staggered "
                                        "phases=included, or else name the phases to apply"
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
  if (role_links_ && action().link_role == "long")
    fail(Status::unsupported,
         "a force is on thin links, but this operator has been given long links: use the action that makes "
         "them");
  require_differentiable(smearing_);
}

void ConfiguredOperator::require_one_gauge_field() const {
  if (role_links_ && role_links_ != gauge_ && role_links_->checksum() != gauge_->checksum())
    fail(Status::unsupported,
         "the clover term has links of its own, so there are two forces: give ql_force_finish an array for "
         "each");
}

MatrixLoan ConfiguredOperator::finished(QuarkForce& sum) {
  std::optional<MatrixLoan> unsmeared;
  if (role_links_) unsmeared.emplace(finished_on_role_links(sum));
  MatrixLoan force(workspace_.borrow(matrix_shape(axes)));
  StoutMap smearing(gauge_->lattice(), smearing_, StoutMap::Order::at_once);
  sum.finish(force, smearing.apply(gauge_->links()));
  smearing.pull_back(force);
  if (unsmeared) combine(force, 1, 1, *unsmeared);
  clear_fixed_links(force);
  return force;
}

MatrixLoan ConfiguredOperator::finished_on_role_links(QuarkForce& sum) {
  MatrixLoan force(workspace_.borrow(matrix_shape(axes)));
  zero(force);
  sum.finish_clover(force, role_links_->links());
  clear_fixed_links(force);
  return force;
}

void ConfiguredOperator::add_to_pending(FunctionRef<void(QuarkForce&)> add) {
  if (has_lost_terms_)
    refuse(
        "an earlier error has lost some terms of this sum: call ql_force_finish, and then add all of them "
        "again");
  const bool has_terms = pending_ != nullptr;
  std::unique_ptr<QuarkForce> sum =
      has_terms ? take_pending() : std::make_unique<QuarkForce>(gauge_->lattice());
  has_lost_terms_ = has_terms;
  add(*sum);
  has_lost_terms_ = false;
  pending_for_ = {versions(), role_links_.get(), smearing_};
  pending_ = std::move(sum);
}

std::unique_ptr<QuarkForce> ConfiguredOperator::take_pending() {
  has_lost_terms_ = false;
  std::unique_ptr<QuarkForce> sum = std::move(pending_);
  if (!sum) refuse("the sum has no terms, or an error has dropped them: add all of them with ql_force_add");
  if (pending_for_ != decltype(pending_for_){versions(), role_links_.get(), smearing_})
    refuse(
        "the links or their smearing have changed since ql_force_add began this sum, which has now been "
        "dropped");
  return sum;
}

}  // namespace ql
