#include "options/gauge_action_options.hpp"

#include "options/chain_options.hpp"

namespace ql {
namespace {

constexpr OptionSpec fattening_specs[] = {
    {"one_link", OptionType::real, "1", "The weight of the link itself."},
    {"three_staple", OptionType::real, "0", "The weight of each of the 6 staples of three links."},
    {"five_staple", OptionType::real, "0",
     "The weight of each of the 24 staples that step aside along two axes."},
    {"seven_staple", OptionType::real, "0",
     "The weight of each of the 48 staples that step aside along three axes."},
    {"lepage", OptionType::real, "0",
     "The weight of each of the 6 staples that step aside twice along one axis. It needs unitary links."},
    {"naik", OptionType::real, "1", "The factor of the long links."},
    {"project", OptionType::choice, "off", "Project each fat link V to V (V^dagger V)^(-1/2).", "on|off"},
};

}  // namespace

constinit const OptionTable options::gauge_action{"gauge action", gauge_action_specs};
constinit const OptionTable options::flow{"flow", flow_specs};
constinit const OptionTable options::fattening{"fattening", fattening_specs};

GaugeAction gauge_action_of(const Options& given) {
  if (given.has("rectangle") && given.given("gauge_action")) refuse("give gauge_action or rectangle, not both");
  GaugeAction action{given.real("beta"), 0, given.real("cg"),
                     given.real(given.has("cg_end") ? "cg_end" : "cg")};
  if (given.is("gauge_action", "one-loop-symanzik"))
    return action.one_loop(given.real("u0"), static_cast<int>(given.integer("hisq_flavours")));
  refuse_unused(given, {"u0", "hisq_flavours"}, "gauge_action=one-loop-symanzik");
  action.c1 = given.has("rectangle") ? given.real("rectangle")
                                     : given.pick<double>("gauge_action", {{"wilson", 0},
                                                                           {"symanzik", GaugeAction::symanzik},
                                                                           {"iwasaki", GaugeAction::iwasaki},
                                                                           {"dbw2", GaugeAction::dbw2}});
  return action;
}

FlowSettings flow_settings(const Options& given) {
  return {given.has("flow_time") ? std::optional(given.real("flow_time")) : std::nullopt,
          given.real("flow_step")};
}

Fattening fattening_of(const Options& given) {
  return {given.real("one_link"), given.real("three_staple"), given.real("five_staple"),
          given.real("seven_staple"), given.real("lepage")};
}

}  // namespace ql
