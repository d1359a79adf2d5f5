// What the opaque handles hold. Each shares ownership of what it was made from, so any may be destroyed first.
#pragma once

#include <memory>
#include <optional>

#include "api/layout_state.hpp"
#include "api/operator_state.hpp"
#include "api/settings.hpp"
#include "quarkline.h"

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
