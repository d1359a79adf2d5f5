#include "tests/support/formulas.hpp"

#include <cmath>

namespace ql::test {
namespace {

Dense spin_times_colour(const Dense& spin, const Dense& colour) {
  Dense product(12);
  for (int r = 0; r < 12; ++r)
    for (int c = 0; c < 12; ++c) product(r, c) = spin(r / 3, c / 3) * colour(r % 3, c % 3);
  return product;
}

Coord stepped(const Coord& x, int step, const Coord& dims) {
  return wrapped(x + along(step / 2, step % 2 == 0 ? 1 : -1), dims);
}

}  // namespace

Dense::Dense(int size, Complex diagonal) : n(size), entries(size * size) {
  for (int k = 0; k < n; ++k) (*this)(k, k) = diagonal;
}

Dense::Dense(int size, const Array& matrices, std::int64_t index)
    : n(size), entries(matrices.begin() + index * size * size, matrices.begin() + (index + 1) * size * size) {}

Dense operator+(Dense a, const Dense& b) {
  a.entries = a.entries + b.entries;
  return a;
}

Dense operator*(Complex factor, Dense a) {
  a.entries = factor * a.entries;
  return a;
}

Dense operator*(const Dense& a, const Dense& b) {
  Dense product(a.n);
  for (int r = 0; r < a.n; ++r)
    for (int c = 0; c < a.n; ++c)
      for (int k = 0; k < a.n; ++k) product(r, c) += a(r, k) * b(k, c);
  return product;
}

Dense dagger(const Dense& a) {
  Dense adjoint(a.n);
  for (int r = 0; r < a.n; ++r)
    for (int c = 0; c < a.n; ++c) adjoint(r, c) = std::conj(a(c, r));
  return adjoint;
}

Complex trace_of(const Dense& a) {
  Complex sum = 0;
  for (int k = 0; k < a.n; ++k) sum += a(k, k);
  return sum;
}

Complex determinant_of(Dense a) {
  // The tests' matrices are near a multiple of one or are unitary and generic, so no pivot is small.
  Complex product = 1;
  for (int k = 0; k < a.n; ++k) {
    product *= a(k, k);
    for (int r = k + 1; r < a.n; ++r)
      for (int c = k + 1; c < a.n; ++c) a(r, c) -= a(r, k) * a(k, c) / a(k, k);
  }
  return product;
}

Dense traceless_antihermitian(const Dense& a) {
  const Dense part = 0.5 * (a + -1.0 * dagger(a));
  return part + Dense(a.n, -trace_of(part) / static_cast<double>(a.n));
}

Dense exponential_of(const Dense& a) {
  Dense sum(a.n, 1);
  for (int order = 40; order > 0; --order) sum = Dense(a.n, 1) + 1.0 / order * (a * sum);
  return sum;
}

Dense projected_to_group(const Dense& x) {
  // The iteration of Newton and Schulz takes every singular value below one up to one.
  Dense y = 1 / length(x.entries) * x;
  for (int step = 0; step < 60; ++step) y = y * (Dense(x.n, 1.5) + -0.5 * (dagger(y) * y));
  return std::polar(1.0, -std::arg(determinant_of(y)) / x.n) * y;
}

Dense dirac_matrix(int mu) {
  constexpr Complex i{0, 1};
  const std::vector<Array> rows{{0, 0, 0, i, 0, 0, i, 0, 0, -i, 0, 0, -i, 0, 0, 0},
                                {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0},
                                {0, 0, i, 0, 0, 0, 0, -i, -i, 0, 0, 0, 0, i, 0, 0},
                                {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0}};
  return {4, rows[mu], 0};
}

Dense link_product(const Array& links, const Coord& dims, Coord x, const std::vector<int>& steps) {
  Dense product(3, 1);
  for (const int step : steps) {
    const Coord next = stepped(x, step, dims);
    const Dense link(3, links, 4 * lexical_index(step % 2 == 0 ? x : next, dims) + step / 2);
    product = product * (step % 2 == 0 ? link : dagger(link));
    x = next;
  }
  return product;
}

Array stout_links(const Array& links, const Coord& dims, double rho) {
  std::vector<Array> smeared;
  for (std::int64_t link = 0; link < 4 * volume(dims); ++link) {
    const int ahead = static_cast<int>(2 * (link % 4));
    Dense loops(3);
    for (int side = 0; side < 8; ++side)
      if (side / 2 != ahead / 2)
        loops = loops +
                link_product(links, dims, lexical_coord(link / 4, dims), {side, ahead, side ^ 1, ahead + 1});
    smeared.push_back((exponential_of(traceless_antihermitian(rho * loops)) * Dense(3, links, link)).entries);
  }
  return joined(smeared);
}

Dense CloverFormula::diagonal_term(const Array& links, const Coord& x) const {
  const Dense five = dirac_matrix(0) * dirac_matrix(1) * dirac_matrix(2) * dirac_matrix(3);
  Dense term = Dense(12, 1) + Complex(0, 2 * kappa * mu) * spin_times_colour(five, Dense(3, 1));
  for (int a = 0; a < 8; a += 2)
    for (int b = a + 2; b < 8; b += 2) {
      const Dense q = link_product(links, dims, x, {a, b, a + 1, b + 1}) +
                      link_product(links, dims, x, {b, a + 1, b + 1, a}) +
                      link_product(links, dims, x, {a + 1, b + 1, a, b}) +
                      link_product(links, dims, x, {b + 1, a, b, a + 1});
      term = term + -kappa * csw / 8 *
                        spin_times_colour(dirac_matrix(a / 2) * dirac_matrix(b / 2), q + -1.0 * dagger(q));
    }
  return term;
}

Array CloverFormula::apply(const Array& links, const Array& spinor) const {
  Array result(spinor.size());
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    const Coord x = lexical_coord(site, dims);
    const auto add = [&](const Dense& matrix, const Coord& from) {
      for (int r = 0; r < 12; ++r)
        for (int c = 0; c < 12; ++c)
          result[12 * site + r] += matrix(r, c) * spinor[12 * lexical_index(from, dims) + c];
    };
    add(diagonal_term(links, x), x);
    for (int step = 0; step < 8; ++step) {
      const Dense projector = Dense(4, 1) + (step % 2 == 0 ? -1.0 : 1.0) * dirac_matrix(step / 2);
      add(-kappa * weights[step] * spin_times_colour(projector, link_product(links, dims, x, {step})),
          stepped(x, step, dims));
    }
  }
  return result;
}

Array projected_by_blocks(const Array& spinor, const std::vector<Array>& vectors, const Coord& dims,
                          const Coord& block) {
  const Coord blocks = image_of(dims, block);
  Array result(spinor.size());
  for (std::int64_t piece = 0; piece < 2 * volume(blocks); ++piece) {
    std::vector<Array> basis;
    for (Array v : vectors) {
      for (std::int64_t k = 0; k < std::ssize(v); ++k)
        if (2 * lexical_index(image_of(lexical_coord(k / 12, dims), block), blocks) + k % 12 / 6 != piece)
          v[k] = 0;
      for (const Array& earlier : basis) v = v + -dot(earlier, v) * earlier;
      basis.push_back(1 / length(v) * v);
      result = result + dot(basis.back(), spinor) * basis.back();
    }
  }
  return result;
}

}  // namespace ql::test
