// The stopping rules that look at the residual site by site.
#pragma once

#include "solvers/local_rule.hpp"

namespace ql {

/// For each source, the root of the mean over sites of |r|^2 / |x|^2. Collective.
Reals site_residuals(FieldView x, FieldView r);
/// For each source, the largest norm that it has at any site. Collective.
Reals largest_on_sites(FieldView field);

class SiteRule final : public LocalRule {
 public:
  /// Which of the two functions above is limited.
  enum class Measure { against_solution, largest };

  /// `targets` holds the target for the norm of each source's residual.
  SiteRule(Measure measure, Reals limits, Reals targets)
      : measure_(measure), limits_(std::move(limits)), targets_(std::move(targets)) {}

  Remainder isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const override;

 private:
  Measure measure_;
  Reals limits_, targets_;
};

}  // namespace ql
