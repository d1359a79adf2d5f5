#include "tests/support/host_run.hpp"

#include <algorithm>
#include <numbers>

namespace ql::test {
namespace {

using enum HostCode::Boundary;

Complex half_turns(double turns) { return std::polar(1.0, std::numbers::pi * turns); }

/// Of square matrices, by rows.
template <std::size_t size>
std::array<Complex, size> product(const std::array<Complex, size>& a, const std::array<Complex, size>& b) {
  constexpr std::size_t n = size == 9 ? 3 : 4;
  std::array<Complex, size> c{};
  for (std::size_t k = 0; k < size * n; ++k) c[k / n] += a[k / size * n + k % n] * b[k % n * n + k / n % n];
  return c;
}

/// sum += factor (spin x colour) psi
void add(std::array<Complex, 12>& sum, Complex factor, const Spin& spin, const std::array<Complex, 9>& colour,
         const std::array<Complex, 12>& psi) {
  for (int a = 0; a < 12; ++a)
    for (int b = 0; b < 12; ++b)
      sum[a] += factor * spin[a / 3 * 4 + b / 3] * colour[a % 3 * 3 + b % 3] * psi[b];
}

constexpr Spin no_spin{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
constexpr std::array<Complex, 9> no_colour{1, 0, 0, 0, 1, 0, 0, 0, 1};

void put(Array& array, std::int64_t index, Complex value) {
  array.resize(std::max<std::size_t>(array.size(), index + 1));
  array[index] = value;
}

}  // namespace

HostRun::HostRun(const HostCode& code, Handle<ql_lattice> on, const Coord& dims)
    : lattice(std::move(on)),
      layout(make(ql_layout_create, ql_layout_destroy, lattice.get(), code.layout_options.c_str())),
      gauge(make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr)),
      op(make(ql_operator_create, ql_operator_destroy, gauge.get(),
              fmt::format("action=clover csw={} mu={} {}={} convention={} {}", csw, mu,
                          code.uses_kappa ? "kappa" : "mass", code.uses_kappa ? kappa : 0.5 / kappa - 4,
                          code.name.substr(0, code.name.find(' ')), code.operator_options)
                  .c_str())),
      code_(code),
      whole_{dims},
      block_{} {
  ok(ql_lattice_local(lattice.get(), block_.extent.data(), block_.origin.data()));
  whole_links_ = stored_links(whole_);
  local_links_ = stored_links(block_);
  const Array numbers = formula_spinor(2, dims, fields);
  whole_spinors_ = stored_spinors(whole_, Sites::all, fields, [&](const Coord& x, int field) {
    Spinor psi;
    std::copy_n(&numbers[(lexical_index(x, dims) * fields + field) * 12], 12, psi.begin());
    return psi;
  });
  if (code.links_on_odd_sites) {
    const auto [nx, ny, nz, nt] = static_cast<std::array<int, axes>>(block_.extent);
    std::vector<int> ipt;
    for (std::int64_t i = 0; i < volume(block_.extent); ++i) {
      const Coord zyxt = lexical_coord(i, {nz, ny, nx, nt});
      ipt.push_back(static_cast<int>(code.site(block_, {zyxt[2], zyxt[1], zyxt[0], zyxt[3]}, Sites::all)));
    }
    ok(ql_layout_set_sites(layout.get(), ipt.data(), 0));
  }
  ok(ql_gauge_import(gauge.get(), layout.get(), link_argument(local_links_)));
}

void* HostRun::link_argument(Array& links) {
  if (code_.name != "chroma") return links.data();
  for (int slot = 0; slot < axes; ++slot) directions_[slot] = &links[(3 - slot) * links.size() / axes];
  return static_cast<void*>(directions_.data());
}

Array HostRun::stored_links(const Block& block) const {
  const Array plain = formula_links(whole_.extent);
  const int per_direction = code_.links_on_odd_sites ? 2 : 1;
  Array links;
  for (std::int64_t i = 0; i < volume(block.extent); ++i) {
    const Coord x = lexical_coord(i, block.extent);
    if (code_.links_on_odd_sites && parity_of(block.origin + x) == 0) continue;
    for (int slot = 0; slot < axes * per_direction; ++slot) {
      const int axis = code_.axis[slot / per_direction];
      const Coord from = wrapped(block.origin + x - along(axis, slot % per_direction), whole_.extent);
      const bool spread = code_.boundary == spread_in_links && axis < 3;
      const bool signs = (code_.boundary == in_links || code_.boundary == spread_in_links) && !spread;
      Complex phase = spread ? half_turns(code_.theta[axis] / whole_.extent[axis]) : 1;
      if (signs && code_.theta[axis] == 1 && from[axis] == whole_.extent[axis] - 1) phase = -1;
      for (int k = 0; k < 9; ++k)
        put(links, code_.link(block, x, {slot, k / 3, k % 3}),
            phase * plain[(lexical_index(from, whole_.extent) * axes + axis) * 9 + k]);
    }
  }
  return links;
}

std::int64_t HostRun::index(const Block& block, Sites sites, const Coord& x, int field, int count,
                            int k) const {
  const std::int64_t length = (volume(block.extent) / 2 + code_.padding(block)) * (sites == Sites::all ? 2 : 1);
  return code_.component({code_.site(block, x, sites), length, field, count, k / 3, k % 3});
}

Array HostRun::stored_spinors(const Block& block, Sites sites, int count, const SpinorAt& at) const {
  Array array;
  for (std::int64_t i = 0; i < volume(block.extent); ++i) {
    const Coord x = lexical_coord(i, block.extent);
    if (sites != Sites::all && sites != parities[parity_of(block.origin + x)]) continue;
    for (int field = 0; field < count; ++field) {
      const Spinor psi = at(block.origin + x, field);
      for (int k = 0; k < 12; ++k) put(array, index(block, sites, x, field, count, k), psi[k]);
    }
  }
  return array;
}

HostRun::Spinor HostRun::input(const Coord& x, int field) const {
  Spinor psi;
  for (int k = 0; k < 12; ++k)
    psi[k] = whole_spinors_[index(whole_, Sites::all, wrapped(x, whole_.extent), field, fields, k)];
  return psi;
}

/// The link for one step from x, read from the host's array.
HostRun::Matrix HostRun::step(const Coord& x, int direction, int sign) const {
  const Coord unit = along(code_.axis[direction]);
  Coord owner = sign > 0 ? x : x - unit;
  int slot = direction;
  if (code_.links_on_odd_sites) {
    slot = 2 * direction + 1 - parity_of(owner);
    if (parity_of(owner) == 0) owner = owner + unit;
  }
  Matrix u;
  for (int k = 0; k < 9; ++k) {
    const Complex entry = whole_links_[code_.link(whole_, wrapped(owner, whole_.extent), {slot, k / 3, k % 3})];
    u[sign > 0 ? k : k % 3 * 3 + k / 3] = sign > 0 ? entry : std::conj(entry);
  }
  return u;
}

HostRun::Spinor HostRun::hop(const Coord& x, int field) const {
  Spinor sum{};
  for (int direction = 0; direction < axes; ++direction)
    for (const int sign : {1, -1}) {
      const int axis = code_.axis[direction];
      const Coord y = x + along(axis, sign);
      Complex phase = 1;
      if (code_.boundary == spread_in_hop) phase = half_turns(sign * code_.theta[axis] / whole_.extent[axis]);
      if (code_.boundary == in_hop && !inside(y, whole_.extent)) phase = half_turns(sign * code_.theta[axis]);
      Spin projector = no_spin;
      for (int k = 0; k < 16; ++k) projector[k] += sign * code_.forward * code_.gamma[direction][k];
      add(sum, phase, projector, step(x, direction, sign), input(y, field));
    }
  return sum;
}

HostRun::Spinor HostRun::clover(const Coord& x, const Spinor& psi) const {
  Spinor sum{};
  for (int m = 0; m < axes; ++m)
    for (int n = m + 1; n < axes; ++n) {
      Matrix strength{};
      for (int leaf = 0; leaf < 4; ++leaf) {
        Matrix loop = no_colour;
        Coord here = x;
        for (int side = leaf; side < leaf + 4; ++side) {
          const int direction = side % 2 == 0 ? m : n;
          const int sign = side % 4 < 2 ? 1 : -1;
          loop = product(loop, step(here, direction, sign));
          here = here + along(code_.axis[direction], sign);
        }
        for (int k = 0; k < 9; ++k) strength[k] += loop[k] - std::conj(loop[k % 3 * 3 + k / 3]);
      }
      add(sum, 0.125, product(code_.gamma[m], code_.gamma[n]), strength, psi);
    }
  return sum;
}

Array HostRun::spinors(Sites sites, int count) const {
  return stored_spinors(block_, sites, count, [&](const Coord& x, int field) { return input(x, field); });
}

Array HostRun::own_hop(Sites to) const {
  return stored_spinors(block_, to, 1, [&](const Coord& x, int field) { return hop(x, field); });
}

Array HostRun::own_m(int count) const {
  const auto& g = code_.gamma;
  const Spin gamma5 = product(product(g[0], g[1]), product(g[2], g[3]));
  const double scale = code_.uses_kappa ? 1 : 0.5 / kappa;
  return stored_spinors(block_, Sites::all, count, [&](const Coord& x, int field) {
    const Spinor psi = input(x, field);
    Spinor sum{};
    add(sum, scale, no_spin, no_colour, psi);
    add(sum, scale * Complex(0, 2 * kappa * mu), gamma5, no_colour, psi);
    add(sum, -scale * kappa * csw, no_spin, no_colour, clover(x, psi));
    add(sum, -scale * kappa, no_spin, no_colour, hop(x, field));
    return sum;
  });
}

double host_error(HostRun& run) {
  double worst = 0;
  const auto apply = [&](int part, int count, const Array& in, const Array& expected) {
    Array out(expected.size());
    ok(ql_apply(run.op.get(), part, run.layout.get(), count, out.data(), in.data()));
    worst = std::max(worst, distance(out, expected));
  };
  const Array psi = run.spinors(Sites::all, HostRun::fields);
  const Array m_psi = run.own_m(HostRun::fields);
  apply(QL_M, HostRun::fields, psi, m_psi);
  apply(QL_HOP_EO, 1, run.spinors(Sites::odd), run.own_hop(Sites::even));
  apply(QL_HOP_OE, 1, run.spinors(Sites::even), run.own_hop(Sites::odd));

  Array x(psi.size());
  const auto solver = make(ql_solver_create, ql_solver_destroy, run.op.get(), "tolerance=1e-14");
  ok(ql_solve(solver.get(), run.layout.get(), HostRun::fields, x.data(), m_psi.data()));
  Array links(run.links().size());
  ok(ql_gauge_export(run.gauge.get(), run.layout.get(), run.link_argument(links)));
  return std::max({worst, distance(x, psi), distance(links, run.links())});
}

}  // namespace ql::test
