#include "solvers/multigrid/near_null.hpp"

#include <array>

#include "lattice/field/batches.hpp"
#include "solvers/eigen/lanczos.hpp"
#include "solvers/eigen/spectrum.hpp"
#include "solvers/krylov/chebyshev.hpp"
#include "solvers/krylov/descent.hpp"
#include "solvers/krylov/multishift_cg.hpp"
#include "solvers/multigrid/finest_level.hpp"

namespace ql {
namespace {

/// Calls work(out, in) on a few vectors at a time, replaces them by the results, and orthonormalises those.
void transform_vectors(VectorSet& vectors, const FineMatrix& matrix, std::string_view stage,
                       FunctionRef<void(FieldSpan out, FieldSpan in)> work) {
  const bool alone = FineMatrix::is_faster_by_source(vectors.shape().with_sources(multigrid_batch));
  const std::vector<Batch> batches = even_batches(vectors.size(), alone ? 1 : multigrid_batch);
  const auto in = matrix.workspace.borrow(vectors.shape().with_sources(batches.front().count));
  const auto out = matrix.workspace.borrow(in.shape());
  for (const Batch batch : batches) {
    vectors.lattice().log()(LogLevel::progress, "multigrid: {}, vector {} of {}", stage, batch.first + 1,
                            vectors.size());
    for (int i = 0; i < batch.count; ++i) copy_sources(in, i, vectors[batch.first + i], 0, 1);
    work(out, in);
    for (int i = 0; i < batch.count; ++i) copy_sources(vectors[batch.first + i], 0, out, i, 1);
  }
  vectors.orthonormalise_all();
}

Precision fastest_for(const FineMatrix& matrix) {
  return matrix.root.dirac.fastest_precision(matrix.shape(Precision::f32));
}

/// Applies a multiple of the product of 1 / (H + shift) over four shifts, where H is the matrix. The product is
/// computed as a sum of partial fractions.
void rational_filter(const FineMatrix& matrix, double low, FieldSpan out, FieldView in) {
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
  for (int source = 0; source < in.shape().sources; ++source) {
    copy_sources(b, 0, in, source, 1);
    multishift_cg(matrix.root, systems, b, Precision::f32, 10000, matrix.workspace);
    FusedBlas sum;
    for (std::size_t j = 0; j < weights.size(); ++j)
      sum.set(b, {{j > 0 ? 1.0 : 0.0, b}, {low * weights[j], solutions[j]}});
    sum.run();
    copy_sources(out, source, b, 0, 1);
  }
}

/// The last round damps all but about twice as many modes as there are vectors. A stronger filter would press
/// the vectors onto the lowest few modes. Earlier rounds start to damp higher up in the spectrum, where a
/// polynomial needs far fewer terms.
void filter_vectors(VectorSet& vectors, const FineMatrix& matrix, SetupMethod method, int rounds) {
  constexpr double gain = 5;
  const auto noise = matrix.workspace.borrow(vectors.shape());
  start_noise(noise, 0);
  SpectrumEstimate spectrum(matrix, noise, matrix.workspace);
  const double share = 2.0 * vectors.size() / static_cast<double>(matrix.dimension());
  // The lower limit of 1e-6 bounds the cost on a singular matrix.
  const double last = std::clamp(spectrum.quantile(share) / spectrum.bound(), 1e-6, 0.25);
  const double first = std::max(last, 0.02);
  const Precision precision = fastest_for(matrix);
  for (int round = 1; round <= rounds; ++round) {
    const double low =
        last * std::pow(first / last, static_cast<double>(rounds - round) / std::max(rounds - 1, 1));
    const Interval damped{low * spectrum.bound(), spectrum.bound()};
    vectors.lattice().log()(LogLevel::info, "multigrid: a filter damps the spectrum from {:.3g} to {:.3g}",
                            damped.low, damped.high);
    const int degree = chebyshev_degree(damped, round == 1 ? 2 * gain : gain);
    const auto filter = [&](FieldSpan out, FieldSpan in) {
      if (method == SetupMethod::rational) return rational_filter(matrix, damped.low, out, in);
      matrix.on_copies(precision, out, in, [&](FieldSpan filtered, FieldSpan v) {
        copy(filtered, v);
        chebyshev_filter(matrix, damped, degree, filtered, matrix.workspace);
      });
    };
    transform_vectors(vectors, matrix, fmt::format("filter {} of {}", round, rounds), filter);
  }
}

/// Replaces each vector by what is left of it after a few steps of solving A v = 0, starting from that vector.
void relax_vectors(VectorSet& vectors, const FineMatrix& matrix) {
  constexpr int steps = 20;
  transform_vectors(vectors, matrix, "smoothing", [&](FieldSpan out, FieldSpan r) {
    copy(out, r);
    matrix(r, out, {.then = FusedBlas().set(r, {{-1.0, r}})});
    Descent(matrix, {Descent::Norm::residual, 1}, out, r, matrix.workspace).solve(1e-4, steps);
  });
}

/// Improves the vectors by inverse iteration. The approximate inverse is the multigrid cycle that is built from
/// the vectors themselves.
void adapt_vectors(VectorSet& vectors, const FineMatrix& matrix, const MultigridSettings& settings) {
  const int rounds = settings.basis.rounds;
  for (int round = 1; round <= rounds; ++round) {
    FirstCoarsening level(matrix, std::move(vectors), settings.basis.block);
    vectors = level.vectors();
    level.follow(matrix, settings.coarse);
    const auto cycle = finest_level(matrix, level, settings.smoother, fastest_for(matrix));
    transform_vectors(vectors, matrix, fmt::format("round {} of {}", round, rounds),
                      [&](FieldSpan out, FieldSpan in) { cycle->apply(out, in); });
  }
}

}  // namespace

VectorSet near_null_vectors(const FineMatrix& matrix, const MultigridSettings& settings) {
  Lattice& lattice = matrix.root.dirac.lattice();
  const BasisSettings& basis = settings.basis;
  const FieldShape shape = matrix.shape(Precision::f32);
  if (basis.method == SetupMethod::lanczos)
    return lowest_modes(matrix, lattice, shape,
                        {basis.vectors, matrix.dimension(), 1e-5, 100000, LanczosSettings::Repeated::as_found})
        .vectors;
  VectorSet vectors(lattice, shape);
  vectors.resize(basis.vectors);
  for (int i = 0; i < vectors.size(); ++i) start_noise(vectors[i], i + 1);
  vectors.orthonormalise_all();
  if (matrix.squared) {
    filter_vectors(vectors, matrix, basis.method, basis.rounds);
  } else {
    relax_vectors(vectors, matrix);
    adapt_vectors(vectors, matrix, settings);
  }
  return vectors;
}

void refresh_vectors(VectorSet& vectors, const FineMatrix& matrix) {
  if (matrix.squared) return filter_vectors(vectors, matrix, SetupMethod::chebyshev, 2);
  relax_vectors(vectors, matrix);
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
  start_noise(noise, 0);
  return sum / vectors.size() / quotient(noise);
}

}  // namespace ql
