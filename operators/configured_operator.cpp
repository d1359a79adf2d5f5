#include "operators/configured_operator.hpp"

#include <utility>

#include "gauge/folded_signs.hpp"

#include "gauge/smearing/stout_map.hpp"
#include "operators/brillouin/brillouin_operator.hpp"
#include "operators/wilson/wilson_operator.hpp"

namespace ql::api {
namespace {

void configure(DiracOperator& dirac, const WilsonParameters& parameters) {
  dynamic_cast<WilsonType&>(dirac).set_parameters(parameters);
}
void configure(DiracOperator& dirac, const MobiusParameters& parameters) {
  dynamic_cast<MobiusOperator&>(dirac).set_parameters(parameters);
}
void configure(DiracOperator& dirac, const StaggeredParameters& parameters) {
  dynamic_cast<StaggeredOperator&>(dirac).set_parameters(parameters);
}

}  // namespace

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

std::string_view OperatorState::role() const {
  if (options_.is("action", "staggered")) return "long";
  return options_.is("action", "clover") || options_.is("action", "brillouin") ? "clover" : "";
}

void OperatorState::set_role_links(std::shared_ptr<const GaugeField> gauge) {
  role_links_ = std::move(gauge);
  checked_for_.reset();
  if (role() == "long") {
    dynamic_cast<StaggeredOperator&>(*dirac_).set_long_links(role_links_);
  } else {
    dynamic_cast<WilsonType&>(*dirac_).set_clover_links(role_links_);
  }
}

FieldShape OperatorState::shape(Precision precision, Sites sites, int sources) const {
  FieldShape shape = dirac_->shape(precision, sites, sources);
  if (dirac_->wall_parts() != nullptr) shape.depth = static_cast<int>(options_.integer("ls"));
  return shape;
}

void OperatorState::build_on(const std::shared_ptr<const GaugeField>& links) {
  const Compression compression = compression_of(options_);
  if (options_.is("action", "brillouin")) {
    dirac_ = std::make_unique<BrillouinOperator>(links, WilsonParameters{});
  } else if (options_.is("action", "mobius")) {
    dirac_ = std::make_unique<MobiusOperator>(links, MobiusParameters{}, compression);
  } else if (options_.is("action", "staggered")) {
    dirac_ = std::make_unique<StaggeredOperator>(links, StaggeredParameters{}, staggered_phases(options_),
                                                 compression);
  } else {
    dirac_ = std::make_unique<WilsonOperator>(links, WilsonParameters{}, compression);
  }
  if (role_links_) set_role_links(role_links_);
}

void OperatorState::refuse_doubled_phases() {
  if (options_.given("phases")) return;
  refuse_staggered_phases(*gauge_, options_.is("action", "staggered")
                                       ? "give phases=included, or else name the phases to apply"
                                       : "only action=staggered can take such links");
}

void OperatorState::refuse_doubled_sign(const GaugeField& links) const {
  if (options_.given("boundary") || links.removed_phases().signs_stated || !holds_antiperiodic_sign(links))
    return;
  refuse(
      "the links already hold the antiperiodic sign in time, which the default boundary would apply again: "
      "give "
      "boundary=1,1,1,1, or in a program give their layout link_boundary=1,1,1,-1 (link_spread if the sign is "
      "spread over all slices)");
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

DiracOperator& OperatorState::ready() {
  if (is_ready()) return *dirac_;
  if (!options_applied_) {
    checked_for_.reset();
    const ActionParameters parameters = action_parameters(options_);
    use_smearing(smearing_of(options_));
    std::visit([&](const auto& own) { configure(*dirac_, own); }, parameters);
    options_applied_ = true;
  }
  gauge_->links();
  refuse_doubled_phases();
  refuse_doubled_sign(*gauge_);
  if (role() == "long" && role_links_ && role_links_->has_links()) refuse_doubled_sign(*role_links_);
  if (smeared_ && smeared_from_ != gauge_->version()) {
    smear(*smeared_, *gauge_, smearing_);
    smeared_from_ = gauge_->version();
  }
  checked_for_ = versions();
  return *dirac_;
}

void OperatorState::require_force() const {
  if (options_.is("action", "staggered") || options_.is("action", "brillouin")) refuse_force();
  if (role_links_)
    fail(Status::unsupported, "a force is on one gauge field, but the clover term has links of its own");
  require_differentiable(smearing_);
}

Workspace::Loan OperatorState::finished(QuarkForce& sum) {
  auto force = workspace_.borrow(matrix_shape(axes));
  StoutMap smearing(gauge_->lattice(), smearing_, StoutMap::Order::at_once);
  sum.finish(force, smearing.apply(gauge_->links()));
  smearing.pull_back(force);
  return force;
}

}  // namespace ql::api
