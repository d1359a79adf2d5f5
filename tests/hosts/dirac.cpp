// The stand-ins' own clover operator.
#include <algorithm>

#include "tests/hosts/stand_in.hpp"

namespace stand_in {
namespace {

using Spinor = std::array<Complex, 12>;
constexpr Complex i{0, 1};

Spinor gamma(int axis, const Spinor& in) {
  // Each row of a gamma matrix has one entry.
  constexpr std::array<std::array<int, 4>, 4> columns{{{2, 3, 0, 1}, {3, 2, 1, 0}, {3, 2, 1, 0}, {2, 3, 0, 1}}};
  const std::array<std::array<Complex, 4>, 4> entries{
      {{-1, -1, -1, -1}, {-i, -i, i, i}, {-1, 1, 1, -1}, {-i, i, i, -i}}};
  Spinor out;
  for (int k = 0; k < 12; ++k) out[k] = entries[axis][k / 3] * in[3 * columns[axis][k / 3] + k % 3];
  return out;
}

void add(Complex* out, Complex factor, const Matrix& matrix, const Spinor& in) {
  for (int k = 0; k < 36; ++k) out[k / 3] += factor * matrix[k % 9] * in[k / 9 * 3 + k % 3];
}

/// The sum of work(result, site, flavour, at) over the sites, where at(site, flavour) is a spinor of the input.
template <class Work>
Numbers sweep(const Numbers& in, bool is_open, const Work& work) {
  const auto flavours = std::ssize(in) / 12 / volume;
  const auto is_inside = [&](int site) { return !is_open || point_of(site)[0] % (dims[0] - 1) != 0; };
  const auto at = [&](int site, int flavour) {
    Spinor spinor{};
    if (is_inside(site))
      std::copy_n(in.begin() + 12 * (site * flavours + flavour % flavours), 12, spinor.begin());
    return spinor;
  };
  Numbers out(in.size());
  for (int site = 0; site < volume; ++site)
    for (int flavour = 0; flavour < flavours && is_inside(site); ++flavour)
      work(&out[12 * (site * flavours + flavour)], site, flavour, at);
  return out;
}

}  // namespace

Numbers gamma5(Numbers field) {
  for (std::size_t k = 0; k < field.size(); ++k) field[k] *= k % 12 < 6 ? 1 : -1;
  return field;
}

Numbers Dirac::diagonal(const Numbers& in) const {
  return sweep(in, is_open, [&](Complex* out, int site, int flavour, const auto& at) {
    const Spinor own = at(site, flavour);
    const Spinor other = at(site, flavour + 1);
    const Complex twist = i * mu[parity_of(site)] * (flavour == 0 ? 1.0 : -1.0);
    for (int k = 0; k < 12; ++k) out[k] = (unit + (k < 6 ? twist : -twist)) * own[k] + epsilon * other[k];
    if (own == Spinor{}) return;
    // The leaves in the other sense of rotation come with the exchanged axes.
    for (int a = 0; a < 4; ++a)
      for (int b = 0; b < 4; ++b)
        for (int sign = -1; sign <= 1 && a != b && csw != 0; sign += 2) {
          add(out, -csw / 16, leaf(links, site, {a, sign}, {b, sign}), gamma(a, gamma(b, own)));
          add(out, -csw / 16, leaf(links, site, {b, sign}, {a, -sign}), gamma(a, gamma(b, own)));
        }
  });
}

Numbers Dirac::hopping(const Numbers& in) const {
  return sweep(in, is_open, [&](Complex* out, int site, int flavour, const auto& at) {
    for (int axis = 0; axis < 4; ++axis)
      for (const int sign : {1, -1}) {
        const int next = neighbour(site, axis, sign);
        const Matrix link = sign > 0 ? links[site][axis] : dagger(links[next][axis]);
        add(out, -kappa, link, at(next, flavour));
        add(out, sign * kappa, link, gamma(axis, at(next, flavour)));
      }
  });
}

Numbers Dirac::schur(const Numbers& in, int parity) const {
  const Numbers source = hopping(on_parity(in, parity));
  // The diagonal term is near enough to `unit` for this iteration to invert it.
  Numbers other(in.size());
  for (Numbers rest = source; real_product(rest, rest) > 1e-29 * real_product(source, source);
       rest = source + -1 * diagonal(other))
    other = other + 1 / unit * rest;
  return diagonal(on_parity(in, parity)) + -1 * hopping(other);
}

}  // namespace stand_in
