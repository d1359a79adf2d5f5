// What the adapter for openQCD keeps between calls.
#pragma once

#include <vector>

#include "hosts/common/time_shares.hpp"
#include "hosts/common/watched_links.hpp"
#include "hosts/openqcd/openqcd.hpp"

namespace ql::hosts::openqcd {

class State {
 public:
  State();

  const Ranks& ranks() const { return ranks_; }
  /// The layout for the phases that openQCD's links hold at present. It takes spinors as a list of pointers.
  const ql_layout* layout();
  /// The gauge field, with openQCD's present links.
  ql_gauge* gauge();
  /// The operator with openQCD's present links and parameters. Its Schur operator is on the even sites.
  Equations& equations(double mu_even, double mu_odd);

 private:
  Ranks ranks_;
  /// openQCD's index of each site.
  std::vector<int> indices_;
  WatchedLinks links_{ranks_};
  std::map<std::string, Handle<ql_layout>> layouts_;
  std::map<std::string, Equations> equations_;
};

/// The state is made on first use. Collective.
State& state();

}  // namespace ql::hosts::openqcd
