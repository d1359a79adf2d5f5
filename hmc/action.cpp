#include "hmc/action.hpp"

#include <algorithm>

namespace ql {

Action::Action(Lattice& lattice, const ActionSettings& settings)
    : gauge_(settings.gauge),
      gauge_level_(settings.gauge_level),
      links_(lattice, matrix_shape(axes)),
      transformation_(lattice, settings.transformation, StoutMap::Order::masked),
      smearing_(lattice, settings.smearing, StoutMap::Order::at_once),
      smeared_(std::make_shared<GaugeField>(lattice)) {
  if (settings.lightest() == nullptr) return;
  sea_ = std::make_unique<Sea>(smeared_, *settings.lightest(), settings.solves);
  quark_force_ = std::make_unique<QuarkForce>(lattice);
  add_terms(*sea_, settings);
}

void Action::add_terms(Sea& quarks, const ActionSettings& settings) {
  const std::vector<QuarkParameters>& pair = settings.pair;
  for (std::size_t i = 0; i < pair.size(); ++i) {
    std::optional<QuarkParameters> heavy;
    if (i + 1 < pair.size()) {
      heavy = pair[i + 1];
    } else if (const auto* const mobius = std::get_if<MobiusParameters>(&pair[i])) {
      MobiusParameters pauli_villars = *mobius;
      pauli_villars.mass = 1;
      heavy = pauli_villars;
    } else {
      terms_.push_back(
          {site_determinant(quarks, std::get<WilsonParameters>(pair[0]), 2), settings.pair_levels[i]});
    }
    terms_.push_back({two_flavours(quarks, pair[i], heavy), settings.pair_levels[i]});
  }
  if (!settings.single) return;
  if (const auto* const mobius = std::get_if<MobiusParameters>(&*settings.single)) {
    terms_.push_back({exact_flavour(quarks, *mobius), settings.single_level});
  } else {
    const auto& wilson = std::get<WilsonParameters>(*settings.single);
    terms_.push_back({site_determinant(quarks, wilson, 1), settings.single_level});
    terms_.push_back({rational_flavour(quarks, wilson), settings.single_level});
  }
}

FieldSpan Action::changed_links() {
  physical_.reset();
  smeared_is_current_ = false;
  return links_;
}

void Action::set_physical(FieldView physical) {
  copy(changed_links(), physical);
  transformation_.invert(links_);
}

FieldView Action::physical() {
  return physical_ ? *physical_ : physical_.emplace(transformation_.apply(links_));
}

bool Action::is_outrun() const {
  return std::ranges::any_of(terms_, [](const LevelledTerm& entry) { return entry.term->is_outrun(); });
}

Sea* Action::sea() {
  if (sea_ && !smeared_is_current_) {
    smeared_->copy_from(smearing_.apply(physical()));
    smeared_is_current_ = true;
  }
  return sea_.get();
}

double Action::gauge_value() {
  const double loops = gauge_.value(physical());
  return loops - transformation_.log_jacobian();
}

double Action::refresh(TrajectoryNoise& noise) {
  sea();
  double sum = gauge_value();
  for (const LevelledTerm& each : terms_) sum += each.term->refresh(noise);
  return sum;
}

double Action::value() {
  sea();
  double sum = gauge_value();
  for (const LevelledTerm& each : terms_) sum += each.term->action();
  return sum;
}

void Action::force(FieldSpan out, int level) {
  const FieldView physical_links = physical();
  if (std::ranges::count(terms_, level, &LevelledTerm::level) > 0) {
    sea();
    for (const LevelledTerm& each : terms_)
      if (each.level == level) each.term->add_force(*quark_force_);
    quark_force_->finish(out, smeared_->links());
    smearing_.pull_back(out);
  } else {
    zero(out);
  }
  if (level == gauge_level_) gauge_.add_force(out, physical_links);
  transformation_.pull_back(
      out, level == gauge_level_ ? StoutMap::Jacobian::included : StoutMap::Jacobian::left_out);
}

}  // namespace ql
