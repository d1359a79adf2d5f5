// The links of the staggered Dslash as functions of the thin links, which operators of several masses share.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "gauge/smearing/fattening.hpp"
#include "operators/quark_force.hpp"
#include "operators/staggered/staggered_links.hpp"

namespace ql {

/// The thin links U are fattened to V, which is projected to W in U(N). Without the first fattening W is U.
/// The one-link term has the last fattening of W, and the three-link term has products of W.
struct Improvement {
  std::optional<Fattening> first{};
  Fattening last{};
  /// See pull_back_unitarisation.
  double force_filter = 0;

  bool operator==(const Improvement&) const = default;
};

/// Each field is made on first use, and again after the thin links have changed. Everything here is collective.
class FatLinks : public std::enable_shared_from_this<FatLinks> {
 public:
  FatLinks(std::shared_ptr<const GaugeField> thin, const Improvement& improvement, StaggeredPhases phases,
           Compression compression);

  const Improvement& improvement() const { return improvement_; }
  std::shared_ptr<FatLinks> with(const Improvement& other) const {
    return std::make_shared<FatLinks>(thin_, other, phases_, compression_);
  }

  /// The fat links plus `added` times W. Callers that ask for the same links get the same object.
  std::shared_ptr<StaggeredLinks> one_link_term(double added);
  std::shared_ptr<StaggeredLinks> three_link_term();
  /// A three-link term that is made of the given long links.
  std::shared_ptr<StaggeredLinks> long_term(const std::shared_ptr<const GaugeField>& gauge) const;

  /// The gradients by the fat links, by W itself, and by the products of three W. They lack the staggered
  /// phases. They are summed over all terms of a force, and pulled back to the thin links once.
  enum class By { fat, base, products };
  MatrixSpan gradient(QuarkForce& force, By links);

 private:
  class Gradients;

  /// These give V, W, and the last fattening of W.
  MatrixView first_fattening();
  const GaugeField& base();
  MatrixView fat();

  std::shared_ptr<const GaugeField> thin_;
  Improvement improvement_;
  StaggeredPhases phases_;
  Compression compression_;
  Workspace workspace_;
  DerivedField v_, fat_;
  GaugeField w_;
  std::map<double, std::weak_ptr<StaggeredLinks>> one_link_terms_;
  std::weak_ptr<StaggeredLinks> three_link_term_;
};

}  // namespace ql
