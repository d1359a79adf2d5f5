// An operator as options describe it: its action, its parameters and the smearing of its links.
#pragma once

#include <memory>
#include <optional>
#include <tuple>

#include "gauge/smearing/smearing.hpp"
#include "operators/operator_options.hpp"
#include "operators/quark_force.hpp"

namespace ql {

/// The options may be incomplete until the first use, since an application can set numbers one at a time.
class ConfiguredOperator {
 public:
  ConfiguredOperator(std::shared_ptr<const GaugeField> gauge, Options options);

  const Options& options() const { return options_; }
  const FermionAction& action() const { return action_; }
  /// The new options may differ from the old ones only in numbers.
  void set_options(Options options);

  /// The links before any smearing.
  const GaugeField& gauge() const { return *gauge_; }
  /// The links after it. Call `ready` first.
  const GaugeField& smeared_gauge() const { return smeared_ ? *smeared_ : *gauge_; }
  /// The links in the action's `link_role`, which are not smeared. Null if none have been given.
  const GaugeField* role_links() const { return role_links_.get(); }
  void set_role_links(std::shared_ptr<const GaugeField> gauge);

  /// The shape of its fields. This needs no links, and no parameter except ls.
  FieldShape shape(Precision precision, Sites sites, int sources) const;
  /// The shape of its physical quarks on all sites, in 64 bits. Those of a domain wall have four dimensions.
  FieldShape quark_shape(int sources) const {
    const FieldShape own = dirac_->shape(Precision::f64, Sites::all, sources);
    return action().has.walls ? own.flat() : own;
  }
  Workspace& workspace() { return workspace_; }

  /// Refuses if a physical parameter or the links are missing. Collective.
  DiracOperator& ready();
  /// Whether `ready` has nothing to do, and so involves no other rank.
  bool is_ready() const { return options_applied_ && checked_for_ == versions(); }

  /// Refuses an operator that has no force on its gauge field. Call `ready` first.
  void require_force() const;
  /// Refuses if the clover term has links that differ from those of the gauge field. Collective.
  void require_one_gauge_field() const;
  /// Turns a sum of forces on the smeared links into the force on the unsmeared links. Collective.
  MatrixLoan finished(QuarkForce& sum);
  /// Takes the force on the clover term's own links out of a sum. Collective.
  MatrixLoan finished_on_role_links(QuarkForce& sum);

  /// The operator keeps one sum of forces between calls. These two drop it, and refuse, if the links have
  /// changed since its first term. It is also dropped if `add` fails, and no more can then be added until
  /// `take_pending` has refused it, so that no force ever lacks some terms. Call `ready` first. Collective.
  void add_to_pending(FunctionRef<void(QuarkForce&)> add);
  std::unique_ptr<QuarkForce> take_pending();

 private:
  using Versions = std::pair<std::uint64_t, std::uint64_t>;
  Versions versions() const { return {gauge_->version(), role_links_ ? role_links_->version() : 0}; }
  void build_on(const std::shared_ptr<const GaugeField>& links);
  void use_smearing(const Smearing& smearing);
  void refuse_doubled_phases();
  void refuse_doubled_sign(const GaugeField& links) const;

  std::shared_ptr<const GaugeField> gauge_, role_links_;
  Options options_;
  const FermionAction& action_;
  bool options_applied_ = false;
  std::unique_ptr<DiracOperator> dirac_;
  Smearing smearing_;
  /// The smeared links, or null without smearing.
  std::shared_ptr<GaugeField> smeared_;
  /// The version of the gauge field that `smeared_` was made from.
  std::optional<std::uint64_t> smeared_from_;
  /// The versions of the two gauge fields for which the operator was last made ready.
  std::optional<Versions> checked_for_;
  Workspace workspace_;
  std::unique_ptr<QuarkForce> pending_;
  bool has_lost_terms_ = false;
  /// The links and the smearing for which the pending sum was begun.
  std::tuple<Versions, const GaugeField*, Smearing> pending_for_;
};

}  // namespace ql
