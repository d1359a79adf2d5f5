// What the opaque handles hold. Each shares ownership of what it was made from, so any may be destroyed first.
#pragma once

#include <memory>
#include <optional>

#include "api/resident_field.hpp"
#include "operators/configured_operator.hpp"
#include "options/layout_state.hpp"
#include "options/settings.hpp"
#include "quarkline.h"

namespace ql::api {

/// As a base, this keeps the lattice until the rest of a handle is gone.
struct OnLattice {
  OnLattice(std::shared_ptr<Lattice> owner) : lattice(std::move(owner)), serial(lattice->comm().calls()) {}

  std::shared_ptr<Lattice> lattice;
  /// The call that made the handle, which names it alike on every rank.
  std::int64_t serial;
};

}  // namespace ql::api

struct ql_lattice : ql::api::OnLattice {};

struct ql_layout : ql::api::OnLattice {
  ql::LayoutState state;
};

struct ql_gauge : ql::api::OnLattice {
  std::shared_ptr<ql::GaugeField> gauge;
};

struct ql_field : ql::api::OnLattice {
  ql::api::ResidentField field;
};

struct ql_operator : ql::api::OnLattice {
  std::shared_ptr<ql::ConfiguredOperator> state;
};

struct ql_solver : ql::api::OnLattice {
  std::shared_ptr<ql::ConfiguredOperator> op;
  ql::Options options;
  ql::Solver solver;
  std::optional<ql::SolveReport> report;
};
