#include "tests/support/coarse_checks.hpp"

#include "gauge/application_links.hpp"
#include "operators/mobius/mobius_operator.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "solvers/eigen/vector_set.hpp"
#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/coarsening.hpp"
#include "solvers/multigrid/galerkin.hpp"
#include "tests/support/catch.hpp"

namespace ql::test {
namespace {

/// Of a few thousand terms in 32 bits.
constexpr double coarse_rounding = 2e-5;

std::shared_ptr<GaugeField> formula_gauge(Lattice& lattice) {
  const Geometry& geometry = lattice.geometry();
  const Array links =
      part_of(formula_links(geometry.global), geometry.global, Sites::all, geometry.origin, geometry.local);
  auto gauge = std::make_shared<GaugeField>(lattice);
  ApplicationLinks(lattice, {}, links.data()).import_to(*gauge);
  return gauge;
}

Field noise_like(Lattice& lattice, const FieldShape& shape, int seed) {
  Field field(lattice, shape);
  fill_gaussian(field, seed);
  return field;
}

/// The largest over the sources, or NaN.
double field_distance(FieldView a, FieldView b) {
  const Field difference(a.lattice(), a.shape());
  const Reals ratios =
      FusedBlas().set(difference, {{1.0, a}, {-1.0, b}}).dot(difference, difference).run().real(0) / norm2(b);
  return std::isnan(ratios.sum()) ? ratios.sum() : std::sqrt(ratios.max());
}

class CoarseBench {
 public:
  CoarseBench(const FineMatrix& fine, const Coord& block, int vectors, int sources = usual_sources)
      : lattice(fine.root.dirac.lattice()),
        matrix(fine),
        prolongator(Aggregates(lattice, block), noise_like(lattice, fine.shape(Precision::f32, vectors), 1),
                    fine.squared ? Prolongator::Chirality::joint : Prolongator::Chirality::split),
        coarse(fine.squared ? galerkin_by_waves(prolongator, fine, coarsened_reach(fine))
                            : galerkin_of_dirac(prolongator, *fine.root.dirac.multigrid_parts())),
        a(restricted(noise_like(lattice, prolongator.fine_shape(sources), 2))),
        b(restricted(noise_like(lattice, prolongator.fine_shape(sources), 3))) {
    CHECK(field_distance(restricted(prolonged(a)), a) < coarse_rounding);
    const Field given = noise_like(lattice, prolongator.fine_shape(vectors), 1);
    CHECK(field_distance(prolonged(restricted(given)), given) < coarse_rounding);
    check_recalled(given);
    CHECK(field_distance(applied(a), galerkin(a)) < coarse_rounding);
  }

  /// The recalled vectors are those that Gram and Schmidt's method makes of the given ones.
  void check_recalled(FieldView given) {
    VectorSet expected(lattice, prolongator.fine_shape(1));
    expected.resize(given.shape().sources);
    for (int i = 0; i < expected.size(); ++i) copy_sources(expected[i], 0, given, i, 1);
    expected.orthonormalise_all();
    const Field recalled(lattice, expected.shape());
    prolongator.recall(recalled, expected.size() - 1);
    CHECK(field_distance(recalled, expected[expected.size() - 1]) < coarse_rounding);
  }

  Field restricted(FieldView fine) {
    Field result(lattice, prolongator.coarse_shape(fine.shape().sources));
    prolongator.restrict_to_coarse(result, fine);
    return result;
  }
  Field prolonged(FieldView c) {
    Field result(lattice, prolongator.fine_shape(c.shape().sources));
    prolongator.prolong(result, c, Result::overwritten);
    return result;
  }
  Field applied(FieldView c) {
    Field result(lattice, c.shape());
    coarse.apply(result, c);
    return result;
  }
  Field galerkin(FieldView c) {
    const Field image(lattice, prolongator.fine_shape(c.shape().sources));
    matrix(image, prolonged(c));
    return restricted(image);
  }
  Field solved(CoarseSolver& solver, FieldView c) {
    const Field source(lattice, c.shape());
    copy(source, c);
    Field result(lattice, c.shape());
    solver.solve(result, source);
    return result;
  }

  /// Of a^dagger (A b) and (A a)^dagger b, given A a and A b.
  void check_hermitian(FieldView image_of_a, FieldView image_of_b) const {
    const Sums sums =
        FusedBlas().dot(a, image_of_b).dot(image_of_a, b).dot(a, a).dot(image_of_b, image_of_b).run();
    for (int i = 0; i < a.shape().sources; ++i)
      CHECK(std::abs(sums(0, i) - sums(1, i)) < coarse_rounding * std::sqrt(std::abs(sums(2, i) * sums(3, i))));
  }

  Lattice& lattice;
  FineMatrix matrix;
  Prolongator prolongator;
  CoarseOperator coarse;
  Field a, b;
};

}  // namespace

void check_coarse_clover(Lattice& lattice, const Coord& block, int vectors, int sources) {
  WilsonParameters parameters =
      WilsonParameters::from_kappa(0.12, 1.2, boundary_phases({1, -1, 1, -1}, {0.3, 0, 0, 0}));
  WilsonOperator dirac(formula_gauge(lattice), parameters);
  Workspace workspace(lattice);
  CoarseBench bench({{dirac, FullOperator{}}, false, workspace}, block, vectors, sources);

  const auto gamma5_applied = [&](FieldView c) {
    Field image = bench.applied(c);
    bench.coarse.aggregates().for_each([&](const Coord&, int slot) {
      Eigen::MatrixXcd columns = read_columns(image, slot, 2 * vectors, 0, sources);
      columns.bottomRows(vectors) *= -1;
      write_columns(image, slot, 0, columns);
    });
    return image;
  };
  bench.check_hermitian(gamma5_applied(bench.a), gamma5_applied(bench.b));

  // The near-null vectors are deflated, so one step of the coarsest solve finds them.
  const FieldView near_null = bench.prolongator.coarse_vectors();
  const Field source(lattice, near_null.shape());
  const Field found(lattice, near_null.shape());
  bench.coarse.apply(source, near_null);
  coarsest_solver(bench.coarse, bench.prolongator,
                  {.method = CoarseMethod::gcr, .tolerance = 1e-6, .modes = 0, .most_steps = 1})
      ->solve(found, source);
  CHECK(field_distance(found, near_null) < coarse_rounding);

  // The Galerkin product also holds with unequal weights, a twisted mass and whole links.
  WilsonParameters twisted = parameters;
  twisted.twisted_mass = {0.2, 0.2};
  twisted.weights = anisotropy(0.7);
  WilsonOperator other(formula_gauge(lattice), twisted, Compression::off);
  const CoarseBench checked({{other, FullOperator{}}, false, workspace}, block, vectors, sources);

  // The solver has only the old coarse operator, and the Galerkin product only the new fine one.
  const Identity built = dirac.identity();
  WilsonParameters other_csw = parameters;
  other_csw.csw.spatial += 0.1;
  dirac.set_parameters(other_csw);
  CHECK(!dirac.shift_since(built));
  parameters.diagonal = 4.5;
  parameters.twisted_mass = {0.7, 0.7};
  parameters.hopping = 0.5;
  dirac.set_parameters(parameters);
  CoarseSettings settings{CoarseMethod::gcr, 1e-6, 0};
  settings.shift = dirac.shift_since(built).value_or(MassShift{});
  const Field solution = bench.solved(*even_odd_solver(bench.coarse, settings), bench.a);
  CHECK(field_distance(bench.galerkin(solution), bench.a) < coarse_rounding);
  CoarseSettings narrow = settings;
  narrow.precision = Precision::i16;
  constexpr double rounding_to_16_bits = 1e-4;
  CHECK(field_distance(bench.solved(*even_odd_solver(bench.coarse, narrow), bench.a), solution) <
        rounding_to_16_bits);

  // The same holds one grid further down.
  CoarseTransfer next(bench.prolongator, next_block(bench.coarse.aggregates().geometry()));
  CoarseOperator coarser = galerkin_of_coarse(next, bench.coarse);
  const Field c(lattice, next.coarse_shape(sources));
  const Field image(lattice, c.shape());
  const Field galerkin(lattice, c.shape());
  const Field prolonged(lattice, bench.a.shape());
  next.restrict_to_coarse(c, bench.a);
  next.prolong(prolonged, c, Result::overwritten);
  next.restrict_to_coarse(image, prolonged);
  CHECK(field_distance(image, c) < coarse_rounding);
  next.restrict_to_coarse(galerkin, bench.applied(prolonged));
  coarser.apply(image, c);
  CHECK(field_distance(image, galerkin) < coarse_rounding);
  const Field spanned(lattice, next.fine_shape(vectors));
  next.prolong(spanned, next.coarse_vectors(), Result::overwritten);
  CHECK(field_distance(spanned, bench.prolongator.coarse_vectors()) < coarse_rounding);

  // With blocks of one site the next grid loses nothing, so a single step with its correction is exact.
  if (volume(next.aggregates().block()) > 1) return;
  Coarsening below(next, std::move(coarser));
  CoarseSettings loose = settings;
  loose.tolerance = 0.99;
  const auto one_step = even_odd_solver(bench.coarse, loose, below.correction(settings));
  CHECK(field_distance(bench.galerkin(bench.solved(*one_step, bench.a)), bench.a) < coarse_rounding);
}

void check_coarse_mobius(Lattice& lattice, const Coord& block, int vectors) {
  MobiusOperator dirac(formula_gauge(lattice),
                       {.mass = 0.1, .m5 = 1.8, .b = 1.5, .c = 0.5, .ls = 2, .boundary = {1, 1, 1, -1}});
  Workspace workspace(lattice);
  CoarseBench bench({{dirac, SchurOperator{Sites::odd, SchurForm::right_preconditioned}}, true, workspace},
                    block, vectors);
  bench.check_hermitian(bench.applied(bench.a), bench.applied(bench.b));
  CHECK(field_distance(bench.applied(bench.solved(*dense_solver(bench.coarse), bench.a)), bench.a) <
        coarse_rounding);
  if (bench.coarse.dimension() < 8) return;

  constexpr double tolerance = 1e-3;
  for (const CoarseMethod method : {CoarseMethod::cg, CoarseMethod::chebyshev}) {
    const auto solver = deflated_solver(bench.coarse, bench.prolongator, {method, tolerance, 2});
    const Field x = bench.solved(*solver, bench.a);
    CHECK(field_distance(bench.applied(x), bench.a) < tolerance + coarse_rounding);
    if (method == CoarseMethod::chebyshev) bench.check_hermitian(x, bench.solved(*solver, bench.b));
  }
}

}  // namespace ql::test
