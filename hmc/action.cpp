#include "hmc/action.hpp"

#include <algorithm>

#include "gauge/fixed_links.hpp"

namespace ql {

Action::Action(Lattice& lattice, const ActionSettings& settings)
    : gauge_(settings.gauge),
      gauge_level_(settings.gauge_level),
      links_(lattice, matrix_shape(axes)),
      transformation_(lattice, settings.transformation, StoutMap::Order::masked),
      smearing_(lattice, settings.smearing, StoutMap::Order::at_once),
      smeared_(std::make_shared<GaugeField>(lattice)),
      workspace_(lattice) {
  gauge_.require_fit(lattice.time_boundary());
  if (settings.monomials.empty()) return;
  sea_ = std::make_unique<Sea>(smeared_);
  quark_force_ = std::make_unique<QuarkForce>(lattice);
  monomials_.reserve(settings.monomials.size());
  for (const MonomialSettings& each : settings.monomials) monomials_.push_back({each.make(*sea_), each.level});
}

MatrixSpan Action::changed_links() {
  physical_.reset();
  smeared_is_current_ = false;
  return links_;
}

void Action::set_physical(MatrixView physical) {
  copy(changed_links(), physical);
  transformation_.invert(links_);
}

MatrixView Action::physical() {
  return physical_ ? *physical_ : physical_.emplace(transformation_.apply(links_));
}

bool Action::is_outrun() const {
  return std::ranges::any_of(monomials_,
                             [](const LevelledMonomial& entry) { return entry.monomial->is_outrun(); });
}

Sea* Action::sea() {
  if (sea_ && !smeared_is_current_) {
    smeared_->copy_from(smearing_.apply(physical()));
    smeared_is_current_ = true;
  }
  return sea_.get();
}

bool Action::has_quarks(int level) const {
  return std::ranges::count(monomials_, level, &LevelledMonomial::level) > 0;
}

double Action::gauge_value() {
  const double loops = gauge_.value(physical());
  return loops - transformation_.log_jacobian();
}

double Action::refresh(TrajectoryNoise& noise) {
  sea();
  double sum = gauge_value();
  for (const LevelledMonomial& each : monomials_) sum += each.monomial->refresh(noise);
  return sum;
}

double Action::value() {
  sea();
  double sum = gauge_value();
  for (const LevelledMonomial& each : monomials_) sum += each.monomial->action();
  return sum;
}

void Action::force(MatrixSpan out, int level) {
  const MatrixView physical_links = physical();
  if (has_quarks(level)) {
    sea();
    for (const LevelledMonomial& each : monomials_)
      if (each.level == level) each.monomial->add_force(*quark_force_);
    quark_force_->finish(out, smeared_->links());
    smearing_.pull_back(out);
  } else {
    zero(out);
  }
  if (level == gauge_level_) gauge_.add_force(out, physical_links, workspace_);
  transformation_.pull_back(
      out, level == gauge_level_ ? StoutMap::Jacobian::included : StoutMap::Jacobian::left_out);
  clear_fixed_links(out);
}

void Action::add_force(MatrixSpan momenta, int level, double factor, MatrixSpan work) {
  if (level != gauge_level_ || has_quarks(level) || !transformation_.is_identity()) {
    force(work, level);
    return combine(momenta, 1, factor, work);
  }
  // The gauge force alone is the most frequent one, and needs no field of its own.
  gauge_.add_force(momenta, links_, workspace_, factor);
  clear_fixed_links(momenta);
}

}  // namespace ql
