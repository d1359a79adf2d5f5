// An operator as options describe it: its action, its parameters and the smearing of its links.
#pragma once

#include <memory>
#include <optional>

#include "operators/quark_force.hpp"
#include "options/settings.hpp"

namespace ql::api {

/// The options can be incomplete until the first use.
class OperatorState {
 public:
  OperatorState(std::shared_ptr<const GaugeField> gauge, Options options);

  const Options& options() const { return options_; }
  /// Only their numbers may differ.
  void set_options(Options options);

  /// Before any smearing.
  const GaugeField& gauge() const { return *gauge_; }
  /// The one role that other links can have in this action. Empty if there is none.
  std::string_view role() const;
  /// The links in that role, which are not smeared. Null if it has none of its own.
  const GaugeField* role_links() const { return role_links_.get(); }
  void set_role_links(std::shared_ptr<const GaugeField> gauge);

  /// Needs no links, and no parameter but ls.
  FieldShape shape(Precision precision, Sites sites, int sources) const;
  Workspace& workspace() { return workspace_; }

  /// Refuses if a physical parameter or the links are missing. Collective.
  DiracOperator& ready();
  /// Whether `ready` has nothing to do, and so involves no other rank.
  bool is_ready() const { return options_applied_ && checked_for_ == versions(); }

  /// Of an operator that is ready: refuses one that has no force on its gauge field.
  void require_force() const;
  /// The sum, as a force on the links before any smearing. Collective.
  Workspace::Loan finished(QuarkForce& sum);

 private:
  using Versions = std::pair<std::uint64_t, std::uint64_t>;
  Versions versions() const { return {gauge_->version(), role_links_ ? role_links_->version() : 0}; }
  void build_on(const std::shared_ptr<const GaugeField>& links);
  void use_smearing(const Smearing& smearing);
  void refuse_doubled_phases();
  void refuse_doubled_sign(const GaugeField& links) const;

  std::shared_ptr<const GaugeField> gauge_, role_links_;
  Options options_;
  bool options_applied_ = false;
  std::unique_ptr<DiracOperator> dirac_;
  Smearing smearing_;
  /// Null without smearing.
  std::shared_ptr<GaugeField> smeared_;
  /// The version of the gauge field that it was made from.
  std::optional<std::uint64_t> smeared_from_;
  /// The links that the operator was last made ready for.
  std::optional<Versions> checked_for_;
  Workspace workspace_;
};

}  // namespace ql::api
