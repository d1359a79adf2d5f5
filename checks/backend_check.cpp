#include "checks/backend_check.hpp"

#include <mutex>
#include <set>

#include "gauge/observables/observables.hpp"
#include "gauge/smearing/fattening.hpp"
#include "gauge/smearing/stout_map.hpp"
#include "lattice/blas/block_blas.hpp"
#include "lattice/field/random.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "measure/contractions.hpp"
#include "measure/quark_smearing.hpp"
#include "operators/configured_operator.hpp"
#include "operators/registry.hpp"
#include "operators/wilson/wilson_operator.hpp"
#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/galerkin.hpp"

namespace ql {
namespace {

/// The fields and sums that a computation gives, each of which is compared on its own scale.
using Results = std::vector<std::vector<Complex>>;

/// Kernels treat one source differently from several, which share the links, so both cases are checked.
constexpr int several_sources = 3;

/// A lattice with random links, and the computations that are compared.
class Trial {
 public:
  Trial(const Coord& dims, const LatticeSettings& settings)
      : lattice_(dims, settings), gauge_(std::make_shared<GaugeField>(lattice_)) {
    gauge_->set_random(1);
  }

  /// Exercises smearing, loops and block BLAS.
  Results common() {
    GaugeField stout(lattice_);
    GaugeField ape(lattice_);
    smear(stout, *gauge_, {Smearing::Kind::stout, 1, 0.1, axes});
    smear(ape, stout, {Smearing::Kind::ape, 1, 0.2, axes});
    const Field x = noise({.sources = several_sources});
    const SourceMatrix gram = BlockBlas().gram(x, x);
    BlockBlas().set(x, {}, x, gram).run();
    return {plain_numbers(ape.links()), {1 + plaquette(ape.links())}, plain_numbers(x)};
  }

  ConfiguredOperator operator_of(const std::string& action) {
    return {gauge_, Options(options::dirac(), action)};
  }

  /// Applies M and then S^dagger S, or M^dagger M if there is no Schur operator S, with an inner product inside
  /// the sweep. The results are listed source by source.
  Results square(ConfiguredOperator& op, Precision precision, int sources) {
    DiracOperator& dirac = op.ready();
    const LinearOperator matrix{dirac,
                                full_or_schur(dirac.even_odd_parts() != nullptr ? Sites::odd : Sites::all)};
    const Field start = noise(dirac.shape(precision, Sites::all, sources));
    const Field whole(lattice_, start.shape());
    dirac.full(whole, start, Dagger::no, {});
    const FieldSpan x = whole[matrix.sites()];
    const FieldSpan y = start[matrix.sites()];
    matrix.apply(y, x);
    const Complexes squares = matrix.adjoint().apply(x, y, {.then = FusedBlas().dot(x, x)})[0];
    const std::vector<Complex> all = plain_numbers(whole);
    const auto size = std::ssize(all) / sources;
    Results results;
    for (int i = 0; i < sources; ++i) {
      results.emplace_back(all.begin() + i * size, all.begin() + (i + 1) * size);
      results.push_back({squares[i]});
    }
    return results;
  }

  /// Computes a clover force with that of its determinant, and pulls it back through a field transformation.
  Results forces() {
    WilsonOperator dirac(gauge_, {.diagonal = 1, .hopping = 0.1, .csw = {1, 1}, .boundary = periodic});
    const Field x = noise({});
    QuarkForce sum(lattice_);
    sum.add(1, x, {dirac, FullOperator{}}, x);
    dirac.add_log_det_force(sum, 1, Sites::even);
    const MatrixField force(lattice_, matrix_shape(axes));
    sum.finish(force, gauge_->links());
    StoutMap map(lattice_, {Smearing::Kind::stout, 1, 0.01, axes}, StoutMap::Order::at_once);
    map.apply(gauge_->links());
    map.pull_back(force);
    const MatrixField moved(lattice_, force.shape());
    copy(moved, gauge_->links());
    move_links(moved, force, 0.1);
    return {plain_numbers(force), plain_numbers(moved), {dirac.log_det(Sites::even)}};
  }

  /// Projects fat links that are far from singular. It then takes that projection's gradient, and the
  /// force of asqtad.
  Results fattening() {
    Workspace workspace(lattice_);
    const MatrixField fat(lattice_, matrix_shape(axes));
    const MatrixField result(lattice_, fat.shape());
    fatten(fat, gauge_->links(), {4, 0.1, 0.03, 0.01, -0.05}, workspace);
    unitarise(result, fat);
    Results results{plain_numbers(result)};
    ConfiguredOperator op = operator_of("action=asqtad mass=0.1");
    const Field x = noise(op.ready().shape(Precision::f64, Sites::all, 1));
    const Field y(lattice_, x.shape());
    op.ready().full(y, x, Dagger::no, {});
    QuarkForce sum(lattice_);
    sum.add(1, y, {op.ready(), FullOperator{}}, x);
    sum.finish(result, gauge_->links());
    pull_back_unitarisation(result, fat, 0);
    results.push_back(plain_numbers(result));
    return results;
  }

  /// Exercises restriction, the Galerkin product, a coarse solve with matrices in this precision, and
  /// prolongation.
  Results matrices(Precision precision) {
    const Aggregates aggregates(lattice_, {2, 2, 2, 2});
    Prolongator prolongator(aggregates, noise({.precision = Precision::f32, .sources = 2}),
                            Prolongator::Chirality::split);
    WilsonOperator dirac(gauge_, WilsonParameters::from_kappa(0.12, 1, {1, 1, 1, -1}));
    Correction correction(
        prolongator,
        even_odd_solver(galerkin_of_dirac(prolongator, dirac),
                        {.method = CoarseMethod::gcr, .tolerance = 1e-6, .modes = 0, .precision = precision}));
    const Field x = noise(prolongator.fine_shape(several_sources));
    correction.apply(x, x, Result::overwritten);
    return {plain_numbers(x)};
  }

  /// Smears a propagator, contracts it, and mixes colour vectors slice by slice.
  Results measurements() {
    const Field propagator = noise({.sources = abi::spinor_size});
    QuarkSmearer smearer(*gauge_, periodic, {.width = 1, .steps = 2, .momentum = {0.5, 0, 0}});
    smearer.apply(propagator, 1);
    const std::array<Momentum, 1> moving{{{1, 1, 0}}};
    const Field x = noise({.components = abi::colours, .sources = several_sources + 1});
    const Field y(lattice_, x.shape());
    const SliceAlgebra algebra(lattice_);
    algebra.mix(y, x, algebra.hermitian_products(x, x));
    Results results{mesons(propagator, propagator, moving), plain_numbers(y)};
    if (abi::colours == 3) results.push_back(nucleon(propagator, propagator, moving));
    return results;
  }

  /// Shifts a spinor in 32 bits, which takes a kernel of its own.
  Results narrow_shift() {
    const Field x = noise({.precision = Precision::f32});
    const Field y(lattice_, x.shape());
    CovariantHops(gauge_->links(), {{backward(time_axis)}}, periodic).apply(y, x);
    return {plain_numbers(y)};
  }

 private:
  Field noise(const FieldShape& shape) {
    const Field wide(lattice_, shape.in(Precision::f64));
    fill_gaussian(wide, 2);
    Field field(lattice_, shape);
    copy(field, wide);
    return field;
  }

  Lattice lattice_;
  std::shared_ptr<GaugeField> gauge_;
};

/// Compares each result in `found` with the one in `expected`, which may hold further results.
void compare(const abi::Backend& backend, const Results& found, const Results& expected, Precision precision,
             std::string_view what) {
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto ours = Eigen::VectorXcd::Map(found[i].data(), std::ssize(found[i]));
    const auto exact = Eigen::VectorXcd::Map(expected[i].data(), ours.size());
    if (const double difference = (ours - exact).norm() / exact.norm();
        !(difference < std::array{1e-13, 1e-5, 1e-3}[index_of(precision)]))
      fail(Status::internal_error,
           "backend={} differs from scalar by {:.1e} in {} bits, with {}; this build of it is wrong, so use "
           "another compiler or another back end",
           backend.name, difference, bits(precision), what);
  }
}

void compare_action(const abi::Backend& backend, Trial& trial, Trial& reference, const FermionAction& action) {
  // One source is enough for a domain wall, whose slices in s act as several sources, and for the Brillouin
  // kernel, which treats any number of sources alike.
  const int sources = action.has.walls || action.kernels == KernelFamily::brillouin ? 1 : several_sources;
  const std::string words = example_words(action, action.examples.trial, several_sources);
  ConfiguredOperator exact = reference.operator_of(words);
  const Results expected = reference.square(exact, Precision::f64, sources);
  for (const char* compression : {" compression=auto", " compression=off"}) {
    ConfiguredOperator op = trial.operator_of(words + compression);
    for (const Precision precision : all_precisions)
      for (const int count : std::set{1, sources})
        if (action.has.half_precision || precision != Precision::i16)
          compare(backend, trial.square(op, precision, count), expected, precision, words + compression);
    if (!action.has.compression) return;
  }
}

}  // namespace

void check_against_scalar(const Coord& dims, const LatticeSettings& settings, KernelFamily family) {
  const abi::Backend& backend = *settings.backend;
  LatticeSettings plain;
  plain.backend = &choose_backend("scalar");
  plain.placement.threads = 1;
  Trial reference(dims, plain);
  Trial trial(dims, settings);
  switch (family) {
    case KernelFamily::common:
      return compare(backend, trial.common(), reference.common(), Precision::f64,
                     "smearing and linear algebra");
    case KernelFamily::fattening:
      return compare(backend, trial.fattening(), reference.fattening(), Precision::f64, "fat links");
    case KernelFamily::forces:
      return compare(backend, trial.forces(), reference.forces(), Precision::f64, "forces");
    case KernelFamily::matrices: {
      const Results expected = reference.matrices(Precision::f32);
      for (const Precision precision : {Precision::f32, Precision::i16})
        compare(backend, trial.matrices(precision), expected, precision, "multigrid");
      return;
    }
    case KernelFamily::measurements:
      compare(backend, trial.measurements(), reference.measurements(), Precision::f64, "contractions");
      compare(backend, trial.narrow_shift(), reference.narrow_shift(), Precision::f32, "a covariant shift");
      [[fallthrough]];
    default:
      for (const FermionAction* action : fermion_actions())
        if (action->kernels == family && !action->examples.trial.empty())
          compare_action(backend, trial, reference, *action);
  }
}

void check_once(const abi::Backend& backend, KernelFamily family) {
  static std::mutex mutex;
  static std::set<std::pair<const abi::Backend*, KernelFamily>> passed;
  const std::scoped_lock lock(mutex);
  if (&backend == &choose_backend("scalar") || passed.contains({&backend, family})) return;
  LatticeSettings settings;
  settings.backend = &backend;
  settings.placement.threads = 1;
  settings.partition = {false, false, false, true};
  for (SweepTuning& sweep : settings.tuning.sweeps) sweep.fuse = true;
  // The Brillouin operator gets a smaller lattice, which still fills 16 lanes. Its 80 neighbours then take no
  // longer to check than the other actions do.
  check_against_scalar({4, family == KernelFamily::brillouin ? 2 : 4, 2, 2}, settings, family);
  passed.emplace(&backend, family);
}

}  // namespace ql
