// What the opaque handles hold. Each shares ownership of what it was made from, so any may be destroyed first.
#pragma once

#include <memory>
#include <optional>

#include "api/layout_state.hpp"
#include "api/settings.hpp"
#include "quarkline.h"

namespace ql::api {

/// An operator's options can be incomplete until its first use.
struct OperatorState {
  OperatorState(const std::shared_ptr<GaugeField>& links, const Options& given)
      : gauge(links), options(given), wilson(links, {}, compression_of(given)), workspace(links->lattice()) {}

  std::shared_ptr<GaugeField> gauge;
  Options options;
  WilsonOperator wilson;
  Workspace workspace;
  bool parameters_current = false;

  /// Refuses if a physical parameter or the links are missing.
  DiracOperator& ready() {
    if (!parameters_current) wilson.set_parameters(wilson_parameters(options));
    parameters_current = true;
    gauge->links();
    return wilson;
  }
};

}  // namespace ql::api

// The lattice comes first in each, so that it is released last.

struct ql_lattice {
  std::shared_ptr<ql::Lattice> lattice;
};

struct ql_layout {
  std::shared_ptr<ql::Lattice> lattice;
  ql::api::LayoutState state;
};

struct ql_gauge {
  std::shared_ptr<ql::Lattice> lattice;
  std::shared_ptr<ql::GaugeField> gauge;
};

struct ql_field {
  std::shared_ptr<ql::Lattice> lattice;
  ql::Field field;
};

struct ql_operator {
  std::shared_ptr<ql::Lattice> lattice;
  std::shared_ptr<ql::api::OperatorState> state;
};

struct ql_solver {
  std::shared_ptr<ql::Lattice> lattice;
  std::shared_ptr<ql::api::OperatorState> op;
  ql::Options options;
  ql::Solver solver;
  std::optional<ql::SolveReport> report;
};
