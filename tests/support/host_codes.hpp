// Stand-ins for other codes. Each has its own index formulas, gamma matrices and boundary treatment, which owe
// nothing to the library's layouts.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/arrays.hpp"

namespace ql::test {

/// One rank's part of the lattice, or all of it.
struct Block {
  Coord extent, origin{};
};

/// By rows.
using Spin = std::array<Complex, 16>;

struct HostCode {
  enum class Boundary { in_hop, in_links, spread_in_hop, spread_in_links };
  struct Link {
    int slot, row, column;
  };
  struct Component {
    std::int64_t site, sites;
    int field, fields, spin, colour;
  };

  std::string name;
  /// What this host would pass to the library.
  std::string layout_options, operator_options;

  /// By the host's own directions, in whose order the matrices multiply to its gamma5.
  std::array<int, axes> axis{0, 1, 2, 3};
  std::array<Spin, axes> gamma{};
  /// The forward hop has 1 + this times gamma.
  double forward = -1;
  bool uses_kappa = true;
  Boundary boundary = Boundary::in_links;
  /// In half turns, by axis.
  std::array<double, axes> theta{0, 0, 0, 1};
  bool links_on_odd_sites = false;

  /// Of a local site, in an array of all sites or of one parity.
  std::function<std::int64_t(const Block&, const Coord& x, Sites)> site{};
  std::function<std::int64_t(const Block&, const Coord& x, Link)> link{};
  std::function<std::int64_t(Component)> component{};
  /// Sites at the end of each parity that hold nothing.
  std::function<std::int64_t(const Block&)> padding = [](const Block&) { return 0; };
};

const std::vector<HostCode>& host_codes();
const HostCode& host_code(const std::string& name);

}  // namespace ql::test
