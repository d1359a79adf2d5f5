#include "hosts/tmlqcd/state.hpp"

namespace ql::hosts::tmlqcd {
namespace {

Ranks ranks_of_tmlqcd() {
  const bool has_mpi = &g_cart_grid != nullptr;
  const Four grid = has_mpi ? Four{g_nproc_x, g_nproc_y, g_nproc_z, g_nproc_t} : Four{1, 1, 1, 1};
  const Four coords{g_proc_coords[1], g_proc_coords[2], g_proc_coords[3], g_proc_coords[0]};
  return {&g_cart_grid, {LX * grid[0], LY * grid[1], LZ * grid[2], T * grid[3]}, grid, coords.data()};
}

std::string angles() { return fmt::format("{},{},{},{}", X1, X2, X3, X0); }

double kappa() { return std::abs(ka0); }

}  // namespace

State::State() : ranks_(ranks_of_tmlqcd()), of_links_(make_layout(ranks_.lattice(), "preset=tmlqcd")) {}

const ql_layout* State::layout() {
  const std::string options =
      "preset=tmlqcd site_order=even-first separate=fields,parities,s spread=" + angles();
  if (!layouts_.contains(options)) layouts_.emplace(options, make_layout(ranks_.lattice(), options));
  return layouts_.at(options).get();
}

ql_gauge* State::gauge() {
  return links_.follow({of_links_.get(), g_gauge_field[0], ranks_.sites() * 4 * sizeof(Link)});
}

Equations& State::equations(const char* action, Clover clover) {
  const std::string options =
      fmt::format("action={} convention=tmlqcd boundary=1,1,1,1 twist={}", action, angles());
  Equations& found = equations_.try_emplace(options, gauge(), options).first->second;
  found.set("kappa", kappa());
  found.set("csw", clover == Clover::with ? g_c_sw : 0);
  return found;
}

Equations& State::single(Clover clover, double mu, double mu_odd) {
  Equations& found = equations("clover", clover);
  found.set("mu", mu / (2 * kappa()));
  found.set("mu_odd", mu_odd / (2 * kappa()));
  return found;
}

Equations& State::doublet(Clover clover) {
  Equations& found = equations("doublet", clover);
  found.set("mu_bar", g_mubar / (2 * kappa()));
  found.set("epsilon_bar", g_epsbar / (2 * kappa()));
  return found;
}

State& state() {
  // It is never destroyed, since that is collective and an exit may not be.
  static auto* const kept = new State;
  return *kept;
}

}  // namespace ql::hosts::tmlqcd
