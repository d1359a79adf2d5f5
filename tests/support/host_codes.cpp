#include "tests/support/host_codes.hpp"

#include <algorithm>

namespace ql::test {
namespace {

using Link = HostCode::Link;
using Component = HostCode::Component;
using enum HostCode::Boundary;

constexpr Complex I{0, 1};
constexpr Complex J{0, -1};

constexpr std::array<Spin, axes> degrand_rossi{{
    {0, 0, 0, I, 0, 0, I, 0, 0, J, 0, 0, J, 0, 0, 0},
    {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0},
    {0, 0, I, 0, 0, 0, 0, J, J, 0, 0, 0, 0, I, 0, 0},
    {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0},
}};
constexpr std::array<Spin, axes> ukqcd{{
    {0, 0, 0, I, 0, 0, I, 0, 0, J, 0, 0, J, 0, 0, 0},
    {0, 0, 0, 1, 0, 0, -1, 0, 0, -1, 0, 0, 1, 0, 0, 0},
    {0, 0, I, 0, 0, 0, 0, J, J, 0, 0, 0, 0, I, 0, 0},
    {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1},
}};
constexpr Spin chiral_x{0, 0, 0, J, 0, 0, J, 0, 0, I, 0, 0, I, 0, 0, 0};
constexpr Spin chiral_y{0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0};
constexpr Spin chiral_z{0, 0, J, 0, 0, 0, 0, I, I, 0, 0, 0, 0, J, 0, 0};
constexpr Spin chiral_t{0, 0, -1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, -1, 0, 0};

std::int64_t odd(const Block& b, const Coord& x) { return parity_of(b.origin + x); }
std::int64_t half(const Block& b) { return volume(b.extent) / 2; }
std::int64_t x_fastest(const Block& b, const Coord& x) { return lexical_index(x, b.extent); }
std::int64_t z_fastest(const Block& b, const Coord& x) {
  return ((std::int64_t{x[3]} * b.extent[0] + x[0]) * b.extent[1] + x[1]) * b.extent[2] + x[2];
}

std::int64_t lexical(const Block& b, const Coord& x, Sites sites) {
  return x_fastest(b, x) / (sites == Sites::all ? 1 : 2);
}
std::int64_t even_first(const Block& b, const Coord& x, Sites sites) {
  return x_fastest(b, x) / 2 + (sites == Sites::all ? odd(b, x) * half(b) : 0);
}
/// In place of cache blocks: the sites of a parity in reverse, and rotated.
std::int64_t scrambled(const Block& b, const Coord& x, Sites sites) {
  return (half(b) + 2 - z_fastest(b, x) / 2) % half(b) + (sites == Sites::all ? odd(b, x) * half(b) : 0);
}
std::int64_t with_halo(const Block& b) {
  return std::int64_t{b.extent[0] / 2 + 2} * (b.extent[1] + 2) * (b.extent[2] + 2) * (b.extent[3] + 2);
}

std::int64_t spin_then_colour(Component c) {
  return ((c.field * c.sites + c.site) * 4 + c.spin) * 3 + c.colour;
}

std::vector<HostCode> make_codes() {
  return {
      {.name = "milc",
       // The links are members of a struct of 50 complex numbers.
       .layout_options = "preset=milc link_boundary=1,1,1,-1 link_site_stride=800",
       .operator_options = "",
       .gamma = degrand_rossi,
       .forward = 1,
       .site = even_first,
       .link = [](const Block& b, const Coord& x,
                  Link u) { return even_first(b, x, Sites::all) * 50 + (u.slot * 3 + u.row) * 3 + u.column; },
       .component = spin_then_colour},
      {.name = "chroma",
       .layout_options = "preset=chroma link_boundary=1,1,1,-1",
       .operator_options = "",
       .gamma = degrand_rossi,
       .uses_kappa = false,
       .site = even_first,
       // Four arrays, which lie in reverse order.
       .link =
           [](const Block& b, const Coord& x, Link u) {
             return ((3 - u.slot) * 2 * half(b) + even_first(b, x, Sites::all)) * 9 + u.row * 3 + u.column;
           },
       .component = spin_then_colour},
      {.name = "tmlqcd",
       .layout_options = "preset=tmlqcd spread=0.3,0,-0.4,1",
       .operator_options = "twist=0.3,0,-0.4,0",
       .axis = {3, 0, 1, 2},
       .gamma = {chiral_t, chiral_x, chiral_y, chiral_z},
       .boundary = spread_in_hop,
       .theta = {0.3, 0, -0.4, 1},
       .site = [](const Block& b, const Coord& x,
                  Sites sites) { return z_fastest(b, x) / (sites == Sites::all ? 1 : 2); },
       .link = [](const Block& b, const Coord& x,
                  Link u) { return (z_fastest(b, x) * 4 + u.slot) * 9 + u.row * 3 + u.column; },
       .component = spin_then_colour},
      {.name = "openqcd",
       .layout_options = "preset=openqcd link_boundary=1,1,1,-1 link_spread=0.2,-0.5,0.7,0",
       .operator_options = "twist=0.2,-0.5,0.7,0",
       .axis = {3, 0, 1, 2},
       .gamma = {chiral_t, chiral_x, chiral_y, chiral_z},
       .uses_kappa = false,
       .boundary = spread_in_links,
       .theta = {0.2, -0.5, 0.7, 1},
       .links_on_odd_sites = true,
       .site = scrambled,
       .link =
           [](const Block& b, const Coord& x, Link u) {
             return (8 * (scrambled(b, x, Sites::all) - half(b)) + u.slot) * 9 + u.row * 3 + u.column;
           },
       .component = spin_then_colour},
      {.name = "cps",
       .layout_options = "preset=cps link_boundary=1,1,1,-1",
       .operator_options = "",
       .gamma = degrand_rossi,
       .site =
           [](const Block& b, const Coord& x, Sites sites) {
             return x_fastest(b, x) / 2 + (sites == Sites::all ? (1 - odd(b, x)) * half(b) : 0);
           },
       .link = [](const Block& b, const Coord& x,
                  Link u) { return (even_first(b, x, Sites::all) * 4 + u.slot) * 9 + u.column * 3 + u.row; },
       .component = spin_then_colour},
      {.name = "bqcd",
       .layout_options = "preset=bqcd link_boundary=1,-1,1,-1",
       .operator_options = "boundary=1,-1,1,-1",
       .gamma = ukqcd,
       .theta = {0, 1, 0, 1},
       .site =
           [](const Block& b, const Coord& x, Sites sites) {
             return x_fastest(b, x) / 2 + (sites == Sites::all ? odd(b, x) * with_halo(b) : 0);
           },
       .link =
           [](const Block& b, const Coord& x, Link u) {
             return ((u.slot * 2 + odd(b, x)) * with_halo(b) + x_fastest(b, x) / 2) * 9 + u.column * 3 + u.row;
           },
       .component = [](Component c) { return ((c.field * c.sites + c.site) * 3 + c.colour) * 4 + c.spin; },
       .padding = [](const Block& b) { return with_halo(b) - half(b); }},
      {.name = "doi",
       .layout_options = "preset=doi",
       .operator_options = "",
       .gamma = {chiral_x, chiral_y, chiral_z, chiral_t},
       .boundary = in_hop,
       .site = lexical,
       .link = [](const Block& b, const Coord& x,
                  Link u) { return (u.slot * 2 * half(b) + x_fastest(b, x)) * 9 + u.column * 3 + u.row; },
       .component = spin_then_colour},
      {.name = "doi even-odd",
       .layout_options = "preset=doi site_order=even-first",
       .operator_options = "",
       .gamma = {chiral_x, chiral_y, chiral_z, chiral_t},
       .boundary = in_hop,
       .site = even_first,
       .link =
           [](const Block& b, const Coord& x, Link u) {
             return ((u.slot * 2 + odd(b, x)) * half(b) + x_fastest(b, x) / 2) * 9 + u.column * 3 + u.row;
           },
       .component = spin_then_colour},
      {.name = "duerr",
       .layout_options = "preset=duerr",
       .operator_options = "",
       .gamma = {chiral_x, chiral_y, chiral_z, degrand_rossi[3]},
       .boundary = in_hop,
       .site = lexical,
       .link = [](const Block& b, const Coord& x,
                  Link u) { return (x_fastest(b, x) * 4 + u.slot) * 9 + u.column * 3 + u.row; },
       .component = [](Component c) { return ((c.site * c.fields + c.field) * 4 + c.spin) * 3 + c.colour; }},
  };
}

}  // namespace

const std::vector<HostCode>& host_codes() {
  static const std::vector<HostCode> codes = make_codes();
  return codes;
}

const HostCode& host_code(const std::string& name) {
  return *std::ranges::find(host_codes(), name, &HostCode::name);
}

}  // namespace ql::test
