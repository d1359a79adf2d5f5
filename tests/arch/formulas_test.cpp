// The kernels that `scalar` shares with the other back ends, each against a formula that shares no code with
// it.
#include "tests/support/formulas.hpp"

#include "gauge/paths.hpp"
#include "lattice/blas/block_blas.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "solvers/multigrid/galerkin.hpp"
#include "solvers/multigrid/prolongator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace formulas_test {
namespace {

constexpr Coord dims{4, 2, 2, 4};
constexpr CloverFormula clover{dims, 0.11, 1.3, 0.4};

LatticeSettings on(const std::string& backend) {
  return lattice_with("threads=2 partition=0,0,0,1 backend=" + backend);
}

template <class Formula>
Array on_every_link(const Formula& formula_at) {
  std::vector<Array> matrices;
  matrices.reserve(4 * volume(dims));
  for (std::int64_t link = 0; link < 4 * volume(dims); ++link) matrices.push_back(formula_at(link).entries);
  return joined(matrices);
}

/// The library's operator with the parameters of `clover`, on the formula links.
std::unique_ptr<DiracOperator> clover_operator(Lattice& lattice) {
  const auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->adopt(imported_links(lattice, formula_links(dims)));
  return Quarks(Options(options::dirac(), fmt::format("action=clover kappa={} csw={} mu={} boundary=1,1,1,1",
                                                      clover.kappa, clover.csw, clover.mu)))
      .operator_on(gauge);
}

}  // namespace

TEST_CASE("block BLAS mixes sources and takes their Gram matrix as plain sums do", "[arch][gpu]") {
  Lattice lattice(dims, on(GENERATE(from_range(backend_names()))));
  const Precision precision = GENERATE(Precision::f64, Precision::f32);
  constexpr int count = 5;
  const Array a = formula_spinor(1, dims, count);
  const Array b = formula_spinor(2, dims, count);
  const Array weights = formula(3, count * count);
  const Field x = imported(lattice, {.precision = precision, .sources = count}, a);
  const Field y = imported(lattice, x.shape(), b);
  const SourceMatrix gram =
      BlockBlas().set(y, y, x, Eigen::Map<const SourceMatrix>(weights.data(), count, count)).gram(x, y);

  std::vector<Array> mixed;
  Array products;
  for (int j = 0; j < count; ++j) {
    Array sum = column(b, j, count);
    for (int i = 0; i < count; ++i) sum = sum + weights[j * count + i] * column(a, i, count);
    for (int i = 0; i < count; ++i) products.push_back(dot(column(a, i, count), sum));
    mixed.push_back(sum);
  }
  const double rounding = precision == Precision::f64 ? 1e-14 : 1e-6;
  CHECK(distance(plain_numbers(y), joined(mixed)) < rounding);
  CHECK(distance(Array(gram.data(), gram.data() + gram.size()), products) < rounding);
}

TEST_CASE("the link kernels give the exponential, the polar projection and the algebra's part of a loop",
          "[arch][gpu]") {
  Lattice lattice(dims, on(GENERATE(from_range(backend_names()))));
  const Array u = formula_links(dims);
  const Array w = formula(4, std::ssize(u));
  const MatrixField sums = imported_links(lattice, w);

  // The smaller exponents lie on both sides of the norm above which they are halved.
  for (const double scale : {0.0, 0.1, 0.7}) {
    const Array expected = on_every_link([&](std::int64_t k) {
      return exponential_of(scale * traceless_antihermitian(Dense(3, w, k))) * Dense(3, u, k);
    });
    const MatrixField rotated = imported_links(lattice, u);
    exponentiate_onto(rotated, sums, scale);
    CHECK(distance(plain_numbers(rotated), expected) < 1e-14);
    const MatrixField moved = imported_links(lattice, u);
    move_links(moved, sums, scale);
    CHECK(distance(plain_numbers(moved), expected) < 1e-14);
  }

  const MatrixField projected = imported_links(lattice, u);
  project_onto(projected, sums, 3);
  CHECK(distance(plain_numbers(projected), on_every_link([&](std::int64_t k) {
                   return projected_to_group(Dense(3, 3) + Dense(3, w, k)) * Dense(3, u, k);
                 })) < 1e-14);

  const std::vector<PathSum> loops(axes, {Path{.steps = {0, 6, 1, 7}, .weight = 0.3}});
  add_antihermitian(sums, imported_links(lattice, u), loops);
  CHECK(distance(plain_numbers(sums), on_every_link([&](std::int64_t k) {
                   return Dense(3, w, k) + 0.3 * traceless_antihermitian(link_product(
                                                     u, dims, lexical_coord(k / 4, dims), {0, 6, 1, 7}));
                 })) < 1e-14);
}

TEST_CASE("the force kernels give the slopes of the clover operator's formula and of its determinant",
          "[arch][gpu]") {
  Lattice lattice(dims, on(GENERATE(from_range(backend_names()))));
  const auto dirac = clover_operator(lattice);
  const MatrixField links = imported_links(lattice, formula_links(dims));
  const MatrixField force(lattice, links.shape());
  QuarkForce sum(lattice);

  const Array x = formula_spinor(1, dims);
  const Array y = formula_spinor(2, dims);
  sum.add(1, imported(lattice, {}, y), {*dirac, FullOperator{}}, imported(lattice, {}, x));
  sum.finish(force, links);
  CHECK(slope_error([&](FieldView u) { return dot(y, clover.apply(plain_numbers(u), x)).real(); }, links,
                    force) < 1e-7);

  const auto log_det = [](FieldView moved) {
    const Array u = plain_numbers(moved);
    double total = 0;
    for (std::int64_t site = 0; site < volume(dims); ++site)
      if (const Coord at = lexical_coord(site, dims); parity_of(at) == 0)
        total += std::log(std::abs(determinant_of(clover.diagonal_term(u, at))));
    return total;
  };
  CHECK(std::abs(dirac->diagonal_parts()->log_det(Sites::even) - log_det(links)) < 1e-12);
  dirac->diagonal_parts()->add_log_det_force(sum, 1, Sites::even);
  sum.finish(force, links);
  CHECK(slope_error(log_det, links, force) < 1e-7);
}

TEST_CASE("eight different weights hold in the operator, its adjoint, the fused sweep and the force",
          "[arch][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const std::string options = GENERATE("fuse=on threads=1", "fuse=on threads=2 partition=0,0,0,1");
  CAPTURE(backend, options);
  Lattice lattice(dims, lattice_with(options + " backend=" + backend));
  constexpr CloverFormula weighted{dims, 0.11, 0, 0, {0.9, 0.7, 0.9, 1.3, -0.5, 0, 1.2, 0.8}};
  const Array u = formula_links(dims);
  const auto gauge = std::make_shared<GaugeField>(lattice);
  gauge->adopt(imported_links(lattice, u));
  WilsonOperator dirac(
      gauge,
      {.diagonal = 1, .hopping = weighted.kappa, .csw = {}, .boundary = periodic, .weights = weighted.weights});
  CHECK(dirac.multigrid_parts() == nullptr);

  const Array x = formula_spinor(1, dims);
  const Array y = formula_spinor(2, dims);
  const auto applied = [&](const LinearOperator& matrix, const Array& to) {
    const Field in = imported(lattice, {}, to);
    const Field out(lattice, {});
    matrix.apply(out[matrix.sites()], in[matrix.sites()]);
    return plain_numbers(out);
  };
  const LinearOperator full{dirac, FullOperator{}};
  const LinearOperator schur{dirac, SchurOperator{Sites::odd, SchurForm::asymmetric}};
  CHECK(distance(applied(full, x), weighted.apply(u, x)) < 1e-14);
  for (const LinearOperator& matrix : {full, schur})
    CHECK(std::abs(dot(applied(matrix.adjoint(), y), x) / dot(y, applied(matrix, x)) - 1.0) < 1e-12);

  // With M = 1 - K, the Schur operator is the odd part of (1 - K)(1 + K).
  const Field odd = imported(lattice, {}, x);
  zero(odd[Sites::even]);
  const Array z = plain_numbers(odd);
  CHECK(distance(applied(schur, z), weighted.apply(u, 2.0 * z + -1.0 * weighted.apply(u, z))) < 1e-14);

  const MatrixField force(lattice, matrix_shape(axes));
  QuarkForce sum(lattice);
  sum.add(1, imported(lattice, {}, y), full, imported(lattice, {}, x));
  sum.finish(force, gauge->links());
  CHECK(slope_error([&](FieldView v) { return dot(y, weighted.apply(plain_numbers(v), x)).real(); },
                    gauge->links(), force) < 1e-7);
}

TEST_CASE("a force that is pulled back through stout smearing is the slope of the smearing's formula",
          "[arch][gpu]") {
  Lattice lattice(dims, on(GENERATE(from_range(backend_names()))));
  constexpr double rho = 0.12;
  const MatrixField links = imported_links(lattice, formula_links(dims));
  const Array smeared = stout_links(formula_links(dims), dims, rho);
  // The action is Re tr(G^dagger U'), whose force on the smeared links U' is -TA(U' G^dagger) / 2.
  const Array g = formula(5, std::ssize(smeared));
  const MatrixField force =
      imported_links(lattice, on_every_link([&](std::int64_t k) {
                       return -0.5 * traceless_antihermitian(Dense(3, smeared, k) * dagger(Dense(3, g, k)));
                     }));
  StoutMap map(lattice, {.steps = 1, .weight = rho}, StoutMap::Order::at_once);
  CHECK(distance(plain_numbers(map.apply(links)), smeared) < 1e-14);
  map.pull_back(force);
  CHECK(slope_error([&](FieldView u) { return dot(g, stout_links(plain_numbers(u), dims, rho)).real(); }, links,
                    force) < 1e-7);
}

TEST_CASE("the Jacobian of a masked stout step is that of its formula, link by link", "[arch][gpu]") {
  constexpr double rho = 0.1;
  std::vector<Dense> basis;
  const auto component = [](const Dense& along, const Dense& x) { return trace_of(dagger(along) * x).real(); };
  for (int a = 0; a < 8; ++a) {
    Dense x = traceless_antihermitian(Dense(3, formula(6 + a, 9), 0));
    for (const Dense& earlier : basis) x = x + -component(earlier, x) * earlier;
    basis.push_back(1 / std::sqrt(component(x, x)) * x);
  }

  Array u = formula_links(dims);
  double log_det = 0;
  for (int layer = 0; layer < 8; ++layer)
    for (std::int64_t site = 0; site < volume(dims); ++site) {
      const int mu = layer / 2;
      const Coord x = lexical_coord(site, dims);
      if (parity_of(x) != layer % 2) continue;
      Dense staples(3);
      for (int step = 0; step < 8; ++step)
        if (step / 2 != mu)
          staples = staples + link_product(u, dims, wrapped(x + along(mu), dims), {step, 2 * mu + 1, step ^ 1});
      const auto smeared = [&](const Dense& link) {
        return exponential_of(-rho * traceless_antihermitian(link * staples)) * link;
      };
      const Dense link(3, u, 4 * site + mu);
      Dense jacobian(8);
      for (int b = 0; b < 8; ++b) {
        constexpr double step = 1e-5;
        const Dense change = smeared(exponential_of(step * basis[b]) * link) +
                             -1.0 * smeared(exponential_of(-step * basis[b]) * link);
        for (int a = 0; a < 8; ++a)
          jacobian(a, b) = component(basis[a], change * dagger(smeared(link))) / (2 * step);
      }
      log_det += std::log(std::abs(determinant_of(jacobian)));
      std::ranges::copy(smeared(link).entries, u.begin() + 9 * (4 * site + mu));
    }

  for (const std::string& backend : backend_names()) {
    Lattice lattice(dims, on(backend));
    StoutMap map(lattice, {.steps = 1, .weight = rho}, StoutMap::Order::masked);
    CHECK(distance(plain_numbers(map.apply(imported_links(lattice, formula_links(dims)))), u) < 1e-14);
    CHECK(std::abs(map.log_jacobian() / log_det - 1) < 1e-8);
  }
}

TEST_CASE("restriction, the coarse operator and prolongation give the projected clover formula",
          "[arch][gpu]") {
  Lattice lattice(dims, on(GENERATE(from_range(backend_names()))));
  constexpr Coord block{2, 2, 1, 2};
  const std::vector<Array> vectors{formula_spinor(1, dims), formula_spinor(2, dims), formula_spinor(3, dims)};
  Prolongator prolongator(Aggregates(lattice, block),
                          imported(lattice, {.precision = Precision::f32, .sources = 3}, joined(vectors)),
                          Prolongator::Chirality::split);
  const auto dirac = clover_operator(lattice);
  CoarseOperator coarse = galerkin_of_dirac(prolongator, *dirac->multigrid_parts());

  const Array x = formula_spinor(4, dims);
  const Field fine = imported(lattice, prolongator.fine_shape(1), x);
  const Field restricted(lattice, prolongator.coarse_shape(1));
  const Field applied(lattice, restricted.shape());
  prolongator.restrict_to_coarse(restricted, fine);
  prolongator.prolong(fine, restricted, Result::overwritten);
  const Array expected = projected_by_blocks(x, vectors, dims, block);
  CHECK(distance(plain_numbers(fine), expected) < 2e-6);
  coarse.apply(applied, restricted);
  prolongator.prolong(fine, applied, Result::overwritten);
  CHECK(distance(plain_numbers(fine), projected_by_blocks(clover.apply(formula_links(dims), expected), vectors,
                                                          dims, block)) < 2e-6);
}

}  // namespace formulas_test
