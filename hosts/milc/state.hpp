// What the adapter for MILC keeps between calls.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "hosts/common/time_shares.hpp"
#include "hosts/common/watched_links.hpp"
#include "hosts/milc/include/quda_milc_interface.h"

namespace ql::hosts::milc {

constexpr int link_numbers = 4 * 9;

/// Whether a layout takes MILC's staggered phases and antiperiodic sign out of the links.
enum class Phases { left_alone, removed };

struct State {
  explicit State(const QudaLayout_t& given, const void* comm);

  const ql_layout* layout(int precision, Phases phases = Phases::left_alone, std::size_t link_stride = 0);
  /// An array that holds nothing but links.
  LinkArray links_at(int precision, const void* links, Phases phases = Phases::left_alone);
  /// Where the sites of one parity begin in a field of colour vectors.
  void* half_of(int precision, void* field, QudaParity parity) const;
  void warn(std::string_view message) const;

  Ranks ranks;
  /// The links of the molecular dynamics, without phases.
  WatchedLinks thin{ranks};
  /// The input of a fattening, and the links of the Dslash. They hold MILC's phases.
  WatchedLinks unfattened{ranks}, fat{ranks}, naik{ranks};
  /// For each parity, the operator on `fat` and `naik`.
  std::array<std::optional<Equations>, 2> staggered;
  /// The operator on `thin`, for its force.
  std::optional<Equations> hisq;
  double force_filter = 5e-5;
  /// Room for a force or for momenta, as whole matrices.
  std::vector<std::complex<double>> matrices;

 private:
  std::map<std::string, Handle<ql_layout>> layouts_;
};

/// Stops if qudaInit has not been called.
State& state();

}  // namespace ql::hosts::milc
