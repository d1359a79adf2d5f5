#include "operators/operator_options.hpp"

#include "gauge/smearing/smearing_options.hpp"
#include "operators/registry.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr OptionSpec shared_specs[] = {
    {"convention", choice, "plain",
     "Whose meaning the parameters have. tmlqcd and openqcd set gamma5=-1; milc doubles the staggered operator "
     "and sets phases=milc.",
     application_names},
    {"gamma5", integer, "1", "The sign of g5 against gx gy gz gt.", "1|-1"},
    {"boundary", four_reals, "1,1,1,-1", "The sign of psi(x + L) / psi(x) on each axis.", "1|-1"},
    {"twist", four_reals, "0,0,0,0", "A further factor exp(i pi twist) on each axis."},
    {"parity", choice, "odd", "The sites of the Schur operator.", "odd|even"},
    {"schur", choice, "asymmetric", "M_oo - M_oe M_ee^-1 M_eo, or that with M_oo^-1 in front.",
     "asymmetric|symmetric"},
    {"compression", choice, "auto", "Store two rows of a link wherever they give the third exactly.",
     "auto|off"},
};

std::vector<OptionSpec> operator_specs() {
  std::vector<OptionSpec> specs{
      {"action", choice, "", "The fermion action.", action_names()},
      {"mass", real, "", "The bare mass: for wilson and clover, M = 4 + mass - (csw / 2) C - H / 2."}};
  for (const FermionAction* action : fermion_actions())
    for (const ActionKey& key : action->keys)
      if (std::ranges::count(specs, key.spec.key, &OptionSpec::key) == 0) specs.push_back(key.spec);
  for (const auto more : {std::span<const OptionSpec>(shared_specs), options::smearing.specs})
    specs.insert(specs.end(), more.begin(), more.end());
  return specs;
}

}  // namespace

const OptionTable& options::dirac() {
  static const std::vector<OptionSpec> specs = operator_specs();
  static const OptionTable table{"operator", specs};
  return table;
}

const FermionAction& action_of(const Options& dirac) { return action_named(dirac.text("action")); }

void check_consistent(const Options& dirac) {
  const FermionAction& action = action_of(dirac);
  if (action.check != nullptr) action.check(dirac);
  for (const FermionAction* other : fermion_actions())
    for (const ActionKey& foreign : other->keys) {
      const std::string_view key = foreign.spec.key;
      if (action.has_key(key) || !dirac.given(key) || (foreign.neutral && dirac.real(key) == *foreign.neutral))
        continue;
      refuse("action={} has no {}, which belongs to {}", action.name, key,
             actions_that([&](const FermionAction& owner) { return owner.has_key(key); }));
    }
}

std::unique_ptr<DiracOperator> make_operator(const std::shared_ptr<const GaugeField>& links,
                                             const Options& dirac) {
  const FermionAction& action = action_of(dirac);
  if (const TimeBoundary& boundary = links->lattice().time_boundary();
      !boundary.is_periodic() && !action.has.time_boundaries)
    fail(Status::unsupported, "action={} has no time_boundary={}, which is for {}", action.name,
         boundary.name(), actions_with(&Capabilities::time_boundaries));
  return action.make(links, dirac);
}

double gamma5_sign(const Options& dirac) {
  const bool time_first = dirac.is("convention", "tmlqcd") || dirac.is("convention", "openqcd");
  return time_first && !dirac.given("gamma5") ? -1 : dirac.real("gamma5");
}

BoundaryPhases boundary_of(const Options& dirac) {
  return boundary_phases(dirac.four_reals("boundary"), dirac.four_reals("twist"));
}

Compression compression_of(const Options& dirac) {
  return dirac.pick<Compression>("compression",
                                 {{"auto", Compression::where_exact}, {"off", Compression::off}});
}

SchurChoice schur_choice(const Options& dirac) {
  return {sites_of(dirac.text("parity")),
          dirac.pick<SchurForm>("schur",
                                {{"asymmetric", SchurForm::asymmetric}, {"symmetric", SchurForm::symmetric}})};
}

Sites sites_of(std::string_view name) {
  for (const Sites parity : parities)
    if (name == sites_name(parity)) return parity;
  return Sites::all;
}

std::string example_words(const FermionAction& action, std::string_view example, int ls) {
  return action.has.walls ? fmt::format("{} ls={}", example, ls) : std::string(example);
}

Quarks::Quarks(Options dirac) : options_(std::move(dirac)) {
  check_consistent(options_);
  set_parameters_ = action().parse(options_);
}

Quarks Quarks::with(std::string_view key, double value) const {
  Options changed = options_;
  changed.set(key, value);
  return Quarks(std::move(changed));
}

std::unique_ptr<DiracOperator> Quarks::operator_on(const std::shared_ptr<const GaugeField>& links) const {
  std::unique_ptr<DiracOperator> dirac = make_operator(links, options_);
  configure(*dirac);
  return dirac;
}

}  // namespace ql
