// Times features on one lattice, and compares each with the limits of the machine.
#pragma once

#include "perf/api_calls.hpp"
#include "perf/suites.hpp"

namespace ql {

/// The flops of a product of two colour matrices, and the bytes of a site's four links.
constexpr double product_flops = abi::matrix_size * (8.0 * abi::colours - 2);
constexpr double gauge_bytes = 16.0 * axes * abi::matrix_size;

/// Everything here is collective.
class FeatureTimer {
 public:
  FeatureTimer(const BenchSetup& setup, const Coord& dims, std::vector<BenchRow>& rows);

  ql_lattice* handle() { return &handle_; }
  Lattice& lattice() const { return *handle_.lattice; }
  /// Links from a few heat-bath updates.
  ql_gauge* gauge() const { return gauge_.get(); }

  /// Whether the user has asked for this feature.
  bool wants(std::string_view name) const { return name.find(setup_.features) != std::string_view::npos; }
  /// Adds a row if the feature is wanted. `work` returns the least flops and bytes that it needs for each site
  /// of the lattice.
  void time(const std::string& name, FunctionRef<Cost()> work, Precision arithmetic = Precision::f64);

 private:
  const BenchSetup& setup_;
  std::vector<BenchRow>& rows_;
  ql_lattice handle_;
  std::unique_ptr<ql_gauge, void (*)(ql_gauge*)> gauge_;
  double bandwidth_;
  /// In 64 and in 32 bits.
  std::array<double, 2> peaks_;
};

/// Imports and exports in each preset's layout, and the reading and writing of files.
void time_transfers(FeatureTimer& timer);
/// Each action's set-up and force, Lanczos and block CG.
void time_quark_features(FeatureTimer& timer);
/// Smearing, the heat-bath, trajectories and the flow.
void time_gauge_features(FeatureTimer& timer);
/// Shifts, smearing and contractions of a propagator, and the Laplacian's modes.
void time_measurements(FeatureTimer& timer);

}  // namespace ql
