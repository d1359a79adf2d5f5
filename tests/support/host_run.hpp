// A plain twisted clover operator on a stand-in host's own arrays, beside the handles that this host would
// make.
#pragma once

#include "tests/support/host.hpp"
#include "tests/support/host_codes.hpp"

namespace ql::test {

/// Every rank applies the application's operator to the whole lattice, and keeps its own part.
class HostRun {
 public:
  static constexpr int fields = 3;
  static constexpr double kappa = 0.12, csw = 1.3, mu = 0.07;

  HostRun(const HostCode& code, Handle<ql_lattice> on, const Coord& dims);

  /// This rank's array of `count` fields that hold formula numbers.
  Array spinors(Sites sites, int count = 1) const;
  /// This rank's part of the host's own M, or H, of them.
  Array own_m(int count = 1) const;
  Array own_hop(Sites to) const;

  /// This rank's links, and the argument that stands for such an array.
  const Array& links() const { return local_links_; }
  void* link_argument(Array& links);

  Handle<ql_lattice> lattice;
  Handle<ql_layout> layout;
  Handle<ql_gauge> gauge;
  Handle<ql_operator> op;

 private:
  using Matrix = std::array<Complex, 9>;
  using Spinor = std::array<Complex, 12>;
  using SpinorAt = std::function<Spinor(const Coord& global, int field)>;

  Array stored_links(const Block& block) const;
  Array stored_spinors(const Block& block, Sites sites, int count, const SpinorAt& at) const;
  std::int64_t index(const Block& block, Sites sites, const Coord& x, int field, int count, int k) const;
  Spinor input(const Coord& x, int field) const;
  Matrix step(const Coord& x, int direction, int sign) const;
  Spinor hop(const Coord& x, int field) const;
  Spinor clover(const Coord& x, const Spinor& psi) const;

  const HostCode& code_;
  Block whole_, block_;
  Array whole_links_, local_links_, whole_spinors_;
  std::array<void*, axes> directions_{};
};

/// The largest error among the host's calls: M, the hops, a solve and the export of links.
double host_error(HostRun& run);

}  // namespace ql::test
