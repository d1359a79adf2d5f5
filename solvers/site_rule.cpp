#include "solvers/site_rule.hpp"

#include <cmath>

namespace ql {
namespace {

/// Runs abi::SiteResiduals, which changes r only if `cleared_below` is given.
Reals survey_residuals(FieldView r, const void* x, abi::Joining joining,
                       const double* cleared_below = nullptr) {
  const FieldShape& shape = r.shape();
  const std::vector<double> parts = reduce_at_sites(
      r, 2 * shape.sources, joining == abi::Joining::sum ? Reduction::Kind::usual : Reduction::Kind::largest,
      r.lattice().backend().sites->site_residuals,
      {const_cast<std::byte*>(r.data()), x, shape.sources, shape.ls * shape.components, joining,
       cleared_below});
  return Reals(parts.data(), parts.size())[std::slice(0, shape.sources, 2)];
}

}  // namespace

Reals site_residuals(FieldView x, FieldView r) {
  const FieldShape& shape = r.shape();
  const auto sites = static_cast<double>(dimension_of(r.lattice(), shape)) / (shape.ls * shape.components);
  return std::sqrt(survey_residuals(r, x.data(), abi::Joining::sum) / sites);
}

Reals largest_on_sites(FieldView field) {
  return std::sqrt(survey_residuals(field, nullptr, abi::Joining::largest));
}

LocalRule::Remainder SiteRule::isolate_remainder(FieldView x, FieldSpan r, const Reals& norms) const {
  const bool is_relative = measure_ == Measure::against_solution;
  const Reals found = is_relative ? site_residuals(x, r) : largest_on_sites(r);
  const std::valarray<bool> meets = found <= limits_ && norms <= targets_;
  Remainder remainder{Reals(norms.size()), Reals(norms.size())};
  if (meets.min()) return remainder;

  std::vector<double> cleared_below(norms.size());
  for (std::size_t i = 0; i < norms.size(); ++i)
    if (norms[i] <= targets_[i]) cleared_below[i] = meets[i] ? HUGE_VAL : std::norm(margin * limits_[i]);
  Lattice& lattice = r.lattice();
  const Buffer bounds = lattice.allocate(cleared_below.size() * sizeof(double));
  lattice.backend().memory->copy(bounds.data(), cleared_below.data(), bounds.bytes());
  survey_residuals(r, is_relative ? x.data() : nullptr, abi::Joining::largest, bounds.as<double>());
  remainder.norms = std::sqrt(norm2(r));
  for (std::size_t i = 0; i < norms.size(); ++i)
    if (!meets[i])
      remainder.allowed[i] = margin * std::min(targets_[i], remainder.norms[i] * limits_[i] / found[i]);
  return remainder;
}

}  // namespace ql
