// What the adapter for tmLQCD keeps between calls.
#pragma once

#include <vector>

#include "hosts/common/time_shares.hpp"
#include "hosts/common/watched_links.hpp"
#include "hosts/tmlqcd/tmlqcd.hpp"

namespace ql::hosts::tmlqcd {

enum class Clover { without, with };

class State {
 public:
  State();

  const Ranks& ranks() const { return ranks_; }
  /// A layout takes a list of pointers, one for each field, and within that for each flavour or parity.
  const ql_layout* layout();
  const ql_layout* link_layout() const { return of_links_.get(); }
  /// The gauge field, with tmLQCD's present links.
  ql_gauge* gauge();

  /// These two have tmLQCD's present links and parameters. The twisted masses of the first are multiplied by 2
  /// kappa.
  Equations& single(Clover clover, double mu, double mu_odd);
  Equations& doublet(Clover clover);

 private:
  Equations& equations(const char* action, Clover clover);

  Ranks ranks_;
  WatchedLinks links_{ranks_};
  Handle<ql_layout> of_links_;
  std::map<std::string, Handle<ql_layout>> layouts_;
  std::map<std::string, Equations> equations_;
};

/// The state is made on first use. Collective.
State& state();

/// A field of one parity, with room for tmLQCD's halo.
class HalfField {
 public:
  HalfField() : lines_((VOLUMEPLUSRAND + 1) / 2) {}
  Spinor* data() { return &lines_.front().spinor; }

 private:
  struct alignas(64) Aligned {
    Spinor spinor;
  };
  std::vector<Aligned> lines_;
};

}  // namespace ql::hosts::tmlqcd
