#include "solvers/multigrid/near_null.hpp"

#include <array>

#include "lattice/field/batches.hpp"
#include "operators/iteration_gauge.hpp"
#include "solvers/eigen/lanczos.hpp"
#include "solvers/eigen/spectrum.hpp"
#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/multishift_cg.hpp"
#include "solvers/multigrid/finest_level.hpp"
#include "solvers/multigrid/schur_smoother.hpp"

namespace ql {
namespace {

constexpr int steps_on_noise = 14, steps_to_refresh = 6;

/// Calls work(out, in) on a batch of vectors at a time, and replaces them by the results.
void transform_vectors(VectorSet& vectors, const FineMatrix& matrix, std::string_view stage,
                       FunctionRef<void(FieldSpan out, FieldSpan in)> work) {
  const std::vector<Batch> batches = even_batches(vectors.size(), direct_multigrid_batch);
  const auto in = matrix.workspace.borrow(vectors.shape().with_sources(batches.front().count));
  const auto out = matrix.workspace.borrow(in.shape());
  for (const Batch batch : batches) {
    vectors.lattice().allow_interrupt();
    vectors.lattice().log()(LogLevel::progress, "multigrid: {}, vector {} of {}", stage, batch.first + 1,
                            vectors.size());
    for (int i = 0; i < batch.count; ++i) copy_sources(in, i, vectors[batch.first + i], 0, 1);
    work(out, in);
    for (int i = 0; i < batch.count; ++i) copy_sources(vectors[batch.first + i], 0, out, i, 1);
  }
}

Precision fastest_for(const FineMatrix& matrix) {
  return matrix.root.dirac.fastest_precision(matrix.shape(Precision::f32));
}

/// Applies a multiple of the product of 1 / (H + shift) over four shifts, where H is the matrix. The product is
/// computed as a sum of partial fractions.
void rational_filter(const FineMatrix& matrix, double low, FieldSpan out, FieldSpan in) {
  constexpr std::array weights{1.0, -3.0, 3.0, -1.0};
  // The partial fractions largely cancel, so each must be solved for accurately.
  constexpr double tolerance = 1e-5;
  const FieldShape wide = matrix.shape(Precision::f64);
  const auto b = matrix.workspace.borrow(wide);
  std::vector<Workspace::Loan> solutions;
  std::vector<ShiftedSystem> systems;
  systems.reserve(weights.size());
  for (std::size_t j = 0; j < weights.size(); ++j)
    systems.push_back({low / 9 * static_cast<double>(3 + j), tolerance,
                       solutions.emplace_back(matrix.workspace.borrow(wide))});
  // In 64 bits the matrix is in the given gauge.
  const IterationGauge gauge(matrix.root.dirac);
  gauge.leave(in);
  copy(b, in);
  multishift_cg(matrix.root, systems, b, Precision::f32, 10000, matrix.workspace);
  FusedBlas sum;
  for (std::size_t j = 0; j < weights.size(); ++j)
    sum.set(b, {{j > 0 ? 1.0 : 0.0, b}, {low * weights[j], solutions[j]}});
  sum.run();
  copy(out, b);
  gauge.enter(out);
}

/// Filters the vectors from `first` on. The filter damps the interval by about exp(gain) against zero.
void apply_filter(VectorSet& vectors, int first, const FineMatrix& matrix, SetupMethod method, Interval damped,
                  double gain) {
  const Log& log = vectors.lattice().log();
  log(LogLevel::info, "multigrid: a filter damps the spectrum from {:.3g} to {:.3g}", damped.low, damped.high);
  const auto polynomial = [&](FieldSpan filtered, FieldSpan v) {
    copy(filtered, v);
    chebyshev_filter(matrix, damped, chebyshev_degree(damped, gain), filtered, matrix.workspace);
  };
  for (int i = first; i < vectors.size(); ++i) {
    log(LogLevel::progress, "multigrid: filtering, vector {} of {}", i + 1, vectors.size());
    if (method == SetupMethod::rational) {
      rational_filter(matrix, damped.low, vectors[i], vectors[i]);
    } else {
      matrix.on_copies(fastest_for(matrix), vectors[i], vectors[i], polynomial, {});
    }
    vectors.orthonormalise(i);
  }
}

/// The last round damps all but about twice as many modes as there are vectors. A stronger filter would press
/// the vectors onto the lowest few modes. Earlier rounds start to damp higher up in the spectrum, where a
/// polynomial needs far fewer terms.
///
/// The low modes of a domain wall lie on one wall or the other. The part of a filtered vector that lies on one
/// wall is therefore another near-null vector, and needs only a short filter to heal the cut. Half of the
/// vectors are made in this way.
void filter_vectors(VectorSet& vectors, const FineMatrix& matrix, SetupMethod method, int rounds) {
  constexpr double gain = 5;
  constexpr double healed_from = 0.01;
  const auto noise = matrix.workspace.borrow(vectors.shape());
  start_noise(noise, 0);
  SpectrumEstimate spectrum(matrix, noise, matrix.workspace);
  const auto filter = [&](int first, double low, double strength) {
    apply_filter(vectors, first, matrix, method, {low * spectrum.bound(), spectrum.bound()}, strength);
  };
  const int count = vectors.size();
  const double share = 2.0 * count / static_cast<double>(matrix.dimension());
  // The lower limit of 1e-6 bounds the cost on a singular matrix.
  const double last = std::clamp(spectrum.rough_quantile(share) / spectrum.bound(), 1e-6, 0.25);
  const double first = std::max(last, 0.02);
  WallParts* const walls = matrix.root.dirac.wall_parts();
  const int filtered = walls != nullptr ? count - count / 2 : count;
  vectors.resize(filtered);
  for (int round = 1; round <= rounds; ++round)
    filter(0, last * std::pow(first / last, static_cast<double>(rounds - round) / std::max(rounds - 1, 1)),
           round == 1 ? 2 * gain : gain);
  if (filtered == count) return;
  vectors.resize(count);
  for (int i = filtered; i < count; ++i) walls->first_wall_half(vectors[i], vectors[i - filtered]);
  filter(filtered, std::max(last, healed_from), gain);
}

/// Replaces each vector by what is left of it after some steps of the smoother for A v = 0, starting from that
/// vector.
void relax_vectors(VectorSet& vectors, const FineMatrix& matrix, SmootherSettings smoother, int steps) {
  smoother.steps = steps;
  // The faces of blocks would leave the vectors rough.
  if (smoother.method == SmootherMethod::sap) smoother.method = SmootherMethod::gauss_seidel;
  // This share of the vector acts as a source. It keeps the result from vanishing where the quarks are heavy.
  constexpr double kept = 1e-4;
  const Precision precision = fastest_for(matrix);
  transform_vectors(vectors, matrix, "smoothing", [&](FieldSpan out, FieldSpan in) {
    matrix.on_copies(precision, out, in,
                     [&](FieldSpan v, FieldSpan source) {
                       const Complexes scale = as_complex(1.0 / std::sqrt(norm2(source)));
                       FusedBlas().set(v, {{scale, source}}).set(source, {{kept, v}}).run();
                       smooth_schur(matrix, smoother, v, source);
                     },
                     {});
  });
}

/// Improves the vectors by inverse iteration. The approximate inverse is the multigrid cycle that is built from
/// the vectors themselves.
void adapt_vectors(VectorSet& vectors, FirstCoarsening& coarsening, const FineMatrix& matrix,
                   MultigridSettings settings) {
  const int rounds = settings.basis.rounds;
  // These sources are the hardest for the coarse solver, and a closer solution gives no better vectors.
  settings.coarse.tolerance = std::max(settings.coarse.tolerance, 0.3);
  for (int round = 1; round <= rounds; ++round) {
    coarsening.recall(vectors);
    const auto cycle = finest_level(matrix, coarsening, settings, fastest_for(matrix));
    transform_vectors(vectors, matrix, fmt::format("round {} of {}", round, rounds),
                      [&](FieldSpan out, FieldSpan in) { cycle->apply(out, in); });
    coarsening.renew(matrix, vectors);
  }
}

VectorSet first_vectors(const FineMatrix& matrix, const MultigridSettings& settings) {
  const BasisSettings& basis = settings.basis;
  Lattice& lattice = matrix.root.dirac.lattice();
  const FieldShape shape = matrix.shape(Precision::f32);
  if (basis.method == SetupMethod::lanczos)
    return lowest_modes(matrix, lattice, shape,
                        {basis.vectors, matrix.dimension(), 1e-5, 100000, LanczosSettings::Repeated::as_found})
        .vectors;
  VectorSet vectors(lattice, shape);
  vectors.resize(basis.vectors);
  for (int i = 0; i < vectors.size(); ++i)
    fill_uniform(vectors[i], random_stream(i + 1, RandomUse::start_vector));
  if (matrix.squared) {
    filter_vectors(vectors, matrix, basis.method, basis.rounds);
  } else {
    relax_vectors(vectors, matrix, settings.smoother, steps_on_noise);
  }
  return vectors;
}

}  // namespace

std::unique_ptr<FirstCoarsening> new_coarsening(const FineMatrix& matrix, const MultigridSettings& settings) {
  VectorSet vectors = first_vectors(matrix, settings);
  auto coarsening = std::make_unique<FirstCoarsening>(matrix, vectors, settings.basis.block);
  if (!matrix.squared) adapt_vectors(vectors, *coarsening, matrix, settings);
  return coarsening;
}

void refresh_vectors(VectorSet& vectors, const FineMatrix& matrix, const SmootherSettings& smoother) {
  if (matrix.squared) return filter_vectors(vectors, matrix, SetupMethod::chebyshev, 2);
  relax_vectors(vectors, matrix, smoother, steps_to_refresh);
}

double roughness(const VectorSet& vectors, const FineMatrix& matrix) {
  const auto noise = matrix.workspace.borrow(vectors.shape());
  const auto w = matrix.workspace.borrow(vectors.shape());
  const auto quotient = [&](FieldView v) {
    const Sums sums = matrix.root.apply(w, v, {.then = FusedBlas().dot(w, w).dot(v, v)});
    return sums(0, 0).real() / sums(1, 0).real();
  };
  double sum = 0;
  for (int i = 0; i < vectors.size(); ++i) sum += quotient(vectors[i]);
  fill_uniform(noise, random_stream(0, RandomUse::start_vector));
  return sum / vectors.size() / quotient(noise);
}

}  // namespace ql
