#include "hosts/openqcd/state.hpp"

#include <numbers>
#include <utility>

namespace ql::hosts::openqcd {
namespace {

constexpr int periodic = 3;

Four with_time_last(const Four& numbers) { return {numbers[1], numbers[2], numbers[3], numbers[0]}; }

/// The rank and the index of a site.
std::pair<int, int> place_of(Four x) {
  std::pair<int, int> place;
  ipt_global(x.data(), &place.first, &place.second);
  return place;
}

/// openQCD's extents are macros, so they are found by a walk along each axis until it is back at the origin.
Ranks ranks_of_openqcd() {
  Four dims{};
  Four grid{1, 1, 1, 1};
  for (int axis = 0; axis < 4; ++axis) {
    Four x{};
    for (int rank = place_of(x).first; ++x[axis], place_of(x) != place_of({});)
      if (std::exchange(rank, place_of(x).first) != place_of(x).first) ++grid[axis];
    dims[axis] = x[axis];
  }
  const Boundary boundary = bc_parms();
  std::string options =
      fmt::format("time_boundary={}", std::array{"open", "sf", "open-sf", "periodic"}.at(boundary.type));
  if (boundary.type == 1) options += fmt::format(" phi={},{}", boundary.phi[0][0], boundary.phi[0][1]);
  if (boundary.type == 1 || boundary.type == 2)
    options += fmt::format(" phi_end={},{}", boundary.phi[1][0], boundary.phi[1][1]);
  return {Ranks::world(), with_time_last(dims), with_time_last(grid),
          with_time_last({cpr[0], cpr[1], cpr[2], cpr[3]}).data(), options};
}

bool has_phases() { return query_flags(links_hold_phases) != 0; }

const char* signs() { return has_phases() && bc_parms().type == periodic ? "1,1,1,-1" : "1,1,1,1"; }

std::string angles() {
  const auto [x, y, z] = has_phases() ? bc_parms().theta : std::array<double, 3>{};
  return fmt::format("{},{},{},0", x / std::numbers::pi, y / std::numbers::pi, z / std::numbers::pi);
}

}  // namespace

State::State() : ranks_(ranks_of_openqcd()) {
  const auto [lx, ly, lz, lt] = ranks_.extent();
  const auto [ox, oy, oz, ot] = ranks_.origin();
  for (int site = 0; site < ranks_.sites(); ++site)
    indices_.push_back(
        place_of({ot + site / (lx * ly * lz), ox + site / (ly * lz) % lx, oy + site / lz % ly, oz + site % lz})
            .second);
}

const ql_layout* State::layout() {
  const std::string options =
      fmt::format("preset=openqcd separate=fields link_boundary={} link_spread={}", signs(), angles());
  if (!layouts_.contains(options))
    check(ql_layout_set_sites(
        layouts_.emplace(options, make_layout(ranks_.lattice(), options)).first->second.get(), indices_.data(),
        0));
  return layouts_.at(options).get();
}

ql_gauge* State::gauge() { return links_.follow({layout(), udfld(), ranks_.sites() * 4 * sizeof(Link)}); }

Equations& State::equations(double mu_even, double mu_odd) {
  const CloverParameters clover = sw_parms();
  const bool is_periodic = bc_parms().type == periodic;
  const std::string options =
      fmt::format("action=clover convention=openqcd parity=even clover_form={} twist={} {}{}",
                  clover.is_exponential != 0 ? "exponential" : "linear", angles(),
                  is_periodic ? "boundary=" : "", is_periodic ? signs() : "");
  Equations& found = equations_.try_emplace(options, gauge(), options).first->second;
  found.set("mass", clover.mass);
  found.set("csw", clover.csw);
  found.set("mu_even", mu_even);
  found.set("mu_odd", mu_odd);
  if (!is_periodic) {
    found.set("cf", clover.cf[0]);
    found.set("cf_end", clover.cf[1]);
  }
  return found;
}

State& state() {
  // It is never destroyed, since that is collective and an exit may not be.
  static auto* const kept = new State;
  return *kept;
}

}  // namespace ql::hosts::openqcd
