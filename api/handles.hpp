// The contents of the opaque handles. Each shares ownership of what it was made from, so handles may be
// destroyed in any order.
#pragma once

#include <memory>
#include <optional>

#include "api/resident_field.hpp"
#include "measure/quark_smearing.hpp"
#include "operators/configured_operator.hpp"
#include "options/layout_state.hpp"
#include "options/settings.hpp"
#include "quarkline.h"

namespace ql::api {

/// Every handle has this as its base class, which keeps the lattice alive until the rest of the handle is
/// destroyed.
struct OnLattice {
  OnLattice(std::shared_ptr<Lattice> owner) : lattice(std::move(owner)), serial(lattice->comm().calls()) {}

  std::shared_ptr<Lattice> lattice;
  /// The number of the call that made the handle. It identifies the handle, and is the same on every rank.
  std::int64_t serial;
};

/// The smearing that an operator was last asked for. It is kept, because its links take long to smear.
struct KeptSmearer {
  struct Origin {
    QuarkSmearing smearing;
    BoundaryPhases boundary;
    std::uint64_t gauge_version;

    bool operator==(const Origin&) const = default;
  };

  KeptSmearer(const Origin& from, const GaugeField& gauge)
      : origin(from), smearer(gauge, from.boundary, from.smearing) {}

  Origin origin;
  QuarkSmearer smearer;
};

/// Deletes a handle that may be null, and returns the memory of its fields to the system.
template <class Handle>
void destroy(Handle* handle) {
  if (handle == nullptr) return;
  const std::shared_ptr<Lattice> lattice = handle->lattice;
  delete handle;
  lattice->free_spare_memory();
}

}  // namespace ql::api

struct ql_lattice : ql::api::OnLattice {};

struct ql_layout : ql::api::OnLattice {
  ql::LayoutState state;
};

struct ql_gauge : ql::api::OnLattice {
  std::shared_ptr<ql::GaugeField> gauge;
  /// The temporaries of calls that an application makes at every step of its molecular dynamics.
  ql::Workspace workspace{*lattice};
};

struct ql_field : ql::api::OnLattice {
  ql::api::ResidentField field;
};

struct ql_operator : ql::api::OnLattice {
  std::shared_ptr<ql::ConfiguredOperator> state;
  std::unique_ptr<ql::api::KeptSmearer> smearer{};
};

struct ql_solver : ql::api::OnLattice {
  std::shared_ptr<ql::ConfiguredOperator> op;
  ql::Options options;
  ql::Solver solver;
  std::optional<ql::SolveReport> report;
};
