#include "tests/support/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numbers>

namespace ql::test {
namespace {

constexpr double half_turn = std::numbers::pi;
constexpr std::array<int, 6> some_momenta{0, 0, 0, 1, -1, 2};

Dense numbered_gamma(int n) {
  Dense product(4, 1);
  for (int mu = 0; mu < axes; ++mu)
    if ((n >> mu & 1) != 0) product = product * dirac_matrix(mu);
  return product;
}

/// This rank's part of several whole fields.
Array local_fields(const Host& host, const Array& fields, int count) {
  std::vector<Array> parts(count);
  for (int i = 0; i < count; ++i) parts[i] = host.local(column(fields, i, count));
  return joined(parts);
}

Handle<ql_field> resident(const Host& host, const Array& local, int count) {
  Handle<ql_field> field = host.field(fmt::format("count={}", count));
  ok(ql_field_import(field.get(), nullptr, local.data()));
  return field;
}

/// Compares a linear map on two spinors with its formula.
double map_error(const Host& host, const std::function<Array(const Array&)>& formula_of,
                 const std::function<int(void*, const void*)>& on_arrays,
                 const std::function<int(ql_field*, const ql_field*)>& on_fields) {
  const Array in = formula_spinor(2, host.dims, 2);
  const Array expected =
      local_fields(host, joined({formula_of(column(in, 0, 2)), formula_of(column(in, 1, 2))}), 2);
  Array array = local_fields(host, in, 2);
  const Handle<ql_field> field = resident(host, array, 2);
  ok(on_arrays(array.data(), array.data()));
  const double error = distance(array, expected);
  ok(on_fields(field.get(), field.get()));
  ok(ql_field_export(field.get(), nullptr, array.data()));
  return std::max(error, distance(array, expected));
}

/// Sums the terms of each site with the two momenta, and returns them as [outer][momentum][inner][t].
Array summed_by_slice(const Coord& dims, int outer, const std::function<Array(std::int64_t site)>& terms_at) {
  Array sums;
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    const Coord x = lexical_coord(site, dims);
    const Array terms = terms_at(site);
    const auto inner = std::ssize(terms) / outer;
    sums.resize(terms.size() * 2 * dims[3]);
    for (int p = 0; p < 2; ++p) {
      double angle = 0;
      for (int axis = 0; axis < 3; ++axis)
        angle -= 2 * half_turn * some_momenta[3 * p + axis] * x[axis] / dims[axis];
      for (int k = 0; k < std::ssize(terms); ++k)
        sums[((k / inner * 2 + p) * inner + k % inner) * dims[3] + x[3]] += std::polar(1.0, angle) * terms[k];
    }
  }
  return sums;
}

using ArraySums = std::function<int(const void*, const void*, int, const int*, double*)>;
using FieldSums = int (*)(const ql_field*, const ql_field*, int, const int*, double*);

double sum_error(const Host& host, const Array& x, const Array& y, int count, const Array& expected,
                 const ArraySums& on_arrays, FieldSums on_fields) {
  const Array own_x = local_fields(host, x, count);
  const Array own_y = local_fields(host, y, count);
  Array of_arrays(expected.size());
  Array of_fields(expected.size());
  ok(on_arrays(own_x.data(), own_y.data(), 2, some_momenta.data(),
               reinterpret_cast<double*>(of_arrays.data())));
  ok(on_fields(resident(host, own_x, count).get(), resident(host, own_y, count).get(), 2, some_momenta.data(),
               reinterpret_cast<double*>(of_fields.data())));
  return std::max(distance(of_arrays, expected), distance(of_fields, expected));
}

/// The spin matrix between two colours of a propagator at one site.
Dense spin_block(const Array& propagator, std::int64_t site, int sink_colour, int source_colour) {
  Dense block(4);
  for (int sink = 0; sink < 4; ++sink)
    for (int source = 0; source < 4; ++source)
      block(sink, source) = propagator[(3 * source + source_colour) * (std::ssize(propagator) / 12) +
                                       12 * site + 3 * sink + sink_colour];
  return block;
}

Dense transposed(const Dense& a) {
  Dense result = dagger(a);
  for (Complex& entry : result.entries) entry = std::conj(entry);
  return result;
}

/// Wick's contractions, with Q = (D g)^T g U': direct tr(Q) U + exchange U Q.
Dense baryon_matrix(const Array& up, const Array& down, std::int64_t site, const Dense& g, double direct,
                    double exchange) {
  constexpr std::array<std::array<int, 4>, 6> epsilon{
      {{0, 1, 2, 1}, {1, 2, 0, 1}, {2, 0, 1, 1}, {1, 0, 2, -1}, {2, 1, 0, -1}, {0, 2, 1, -1}}};
  Dense sum(4);
  for (const auto& [i, j, k, sink_sign] : epsilon)
    for (const auto& [l, m, n, source_sign] : epsilon) {
      const Dense q = transposed(spin_block(down, site, i, l) * g) * g * spin_block(up, site, j, m);
      sum = sum + 1.0 * sink_sign * source_sign * spin_block(up, site, k, n) *
                      (Dense(4, direct * trace_of(q)) + exchange * q);
    }
  return sum;
}

}  // namespace

Array shifted(const Coord& dims, const Array& field, int size, int direction, int distance) {
  const std::array<Complex, axes> boundary{-std::polar(1.0, 0.3 * half_turn), 1,
                                           std::polar(1.0, -0.2 * half_turn),
                                           -std::polar(1.0, 0.1 * half_turn)};
  const Array links = formula_links(dims);
  const int axis = direction / 2;
  Array result(field.size());
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    Coord x = lexical_coord(site, dims);
    Dense link = link_product(links, dims, x, std::vector(distance, direction));
    x[axis] += direction % 2 == 0 ? distance : -distance;
    if (x[axis] >= dims[axis]) link = boundary[axis] * link;
    if (x[axis] < 0) link = std::conj(boundary[axis]) * link;
    const std::int64_t from = lexical_index(wrapped(x, dims), dims);
    for (int k = 0; k < size; ++k)
      for (int c = 0; c < 3; ++c)
        result[site * size + k] += link(k % 3, c) * field[from * size + k / 3 * 3 + c];
  }
  return result;
}

Array laplacian_of(const Coord& dims, const Array& field, int size, const std::array<double, 3>& k,
                   int distance) {
  Array result = -6.0 * field;
  for (int axis = 0; axis < 3; ++axis) {
    const Complex phase = std::polar(1.0, -2 * half_turn * k[axis] * distance / dims[axis]);
    result = result + phase * shifted(dims, field, size, 2 * axis, distance) +
             std::conj(phase) * shifted(dims, field, size, 2 * axis + 1, distance);
  }
  return result;
}

double shift_error(const Host& host) {
  double worst = 0;
  for (int direction = 0; direction < 2 * axes; ++direction) {
    const int way = direction % 2 == 0 ? QL_FORWARD : QL_BACKWARD;
    worst = std::max(worst, map_error(
                                host, [&](const Array& psi) { return shifted(host.dims, psi, 12, direction); },
                                [&](void* out, const void* in) {
                                  return ql_shift(host.op.get(), direction / 2, way, nullptr, 2, out, in);
                                },
                                [&](ql_field* out, const ql_field* in) {
                                  return ql_field_shift(host.op.get(), direction / 2, way, out, in);
                                }));
  }
  return worst;
}

double smearing_error(const Host& host) {
  double worst = 0;
  for (const auto& choice : {std::pair{2, -1}, std::pair{3, -1}, std::pair{3, host.dims[3] - 1}}) {
    const int steps = choice.first;
    const int slice = choice.second;
    const std::string options = fmt::format("width=1 steps={} momentum_x=0.4 momentum_z=-1 {}", steps,
                                            slice >= 0 ? fmt::format("slice={}", slice) : "");
    const auto smeared = [&](const Array& start) {
      Array psi = start;
      for (int step = 0; step < steps; ++step)
        psi = psi + 0.25 / steps * laplacian_of(host.dims, psi, 12, {0.4, 0, -1});
      if (slice >= 0) std::copy_n(start.begin(), std::ssize(start) / host.dims[3] * slice, psi.begin());
      return psi;
    };
    worst = std::max(worst, map_error(
                                host, smeared,
                                [&](void* out, const void* in) {
                                  return ql_smear(host.op.get(), options.c_str(), nullptr, 2, out, in);
                                },
                                [&](ql_field* out, const ql_field* in) {
                                  return ql_field_smear(host.op.get(), options.c_str(), out, in);
                                }));
  }
  return worst;
}

double bilinear_error(const Host& host) {
  const Array x = formula_spinor(2, host.dims, 2);
  const Array y = formula_spinor(3, host.dims, 2);
  const Array expected = summed_by_slice(host.dims, 2, [&](std::int64_t site) {
    Array terms(32);
    for (int k = 0; k < 32; ++k) {
      const Dense gamma = numbered_gamma(k % 16);
      const std::int64_t first = 12 * (k / 16 * volume(host.dims) + site);
      for (int a = 0; a < 12; ++a)
        for (int b = 0; b < 4; ++b)
          terms[k] += std::conj(x[first + a]) * gamma(a / 3, b) * y[first + 3 * b + a % 3];
    }
    return terms;
  });
  return sum_error(
      host, x, y, 2, expected, [&](auto... rest) { return ql_contract(host.op.get(), nullptr, 2, rest...); },
      ql_field_contract);
}

double meson_error(const Host& host) {
  const Array a = formula_spinor(2, host.dims, 12);
  const Array b = formula_spinor(3, host.dims, 12);
  std::vector<Dense> gammas;
  gammas.reserve(16);
  for (int n = 0; n < 16; ++n) gammas.push_back(numbered_gamma(n));
  const Array expected = summed_by_slice(host.dims, 1, [&](std::int64_t site) {
    Array terms(256);
    for (int m = 0; m < 16; ++m) {
      Dense open(4);
      for (int colours = 0; colours < 9; ++colours)
        open = open + gammas[15] * dagger(spin_block(a, site, colours / 3, colours % 3)) * gammas[15] *
                          gammas[m] * spin_block(b, site, colours / 3, colours % 3);
      for (int n = 0; n < 16; ++n) terms[16 * m + n] = trace_of(open * gammas[n]);
    }
    return terms;
  });
  return sum_error(
      host, a, b, 12, expected, [&](auto... rest) { return ql_mesons(host.lattice.get(), nullptr, rest...); },
      ql_field_mesons);
}

double baryon_error(const Host& host) {
  const Array up = formula_spinor(2, host.dims, 12);
  const Array down = formula_spinor(3, host.dims, 12);
  const Dense of_delta =
      0.5 * dirac_matrix(1) * dirac_matrix(3) * (dirac_matrix(1) + Complex(0, 1) * dirac_matrix(0));
  const Array expected = summed_by_slice(host.dims, 2, [&](std::int64_t site) {
    Array terms;
    for (const Dense& open : {baryon_matrix(up, down, site, dirac_matrix(0) * dirac_matrix(2), 1, 1),
                              baryon_matrix(up, up, site, of_delta, 3, 6)})
      for (int n = 0; n < 16; ++n) terms.push_back(trace_of(numbered_gamma(n) * open));
    return terms;
  });
  return sum_error(
      host, up, down, 12, expected,
      [&](auto... rest) { return ql_baryons(host.lattice.get(), nullptr, rest...); }, ql_field_baryons);
}

}  // namespace ql::test
