#include "solvers/eigen/slice_modes.hpp"

#include <Eigen/Cholesky>

#include "lattice/blas/slice_algebra.hpp"
#include "lattice/blas/time_slices.hpp"
#include "solvers/eigen/spectrum.hpp"

namespace ql {
namespace {

class SubspaceIteration {
 public:
  SubspaceIteration(LinearMap matrix, Lattice& lattice, const LanczosSettings& settings)
      : matrix_(matrix),
        lattice_(lattice),
        settings_(settings),
        size_(static_cast<int>(
            std::min<std::int64_t>(settings.count + settings.count / 4 + 8, settings.dimension))),
        algebra_(lattice),
        workspace_(lattice),
        modes_{Field(lattice, {.components = abi::colours, .sources = size_})} {
    const auto noise = workspace_.borrow(modes_.vectors.shape().with_sources(1));
    start_noise(noise, size_);
    high_ = SpectrumEstimate(matrix, noise, workspace_).bound();
  }

  SliceModes run() && {
    constexpr int most_idle_cycles = 30;
    start_noise(modes_.vectors, 0);
    rayleigh_ritz();
    double best = HUGE_VAL;
    for (int idle = 0; idle < most_idle_cycles && applications_ < settings_.max_applications; ++idle) {
      filter();
      rayleigh_ritz();
      const double worst = measure_residuals();
      lattice_.log()(LogLevel::progress, "modes of the slices: residual {:.1e}", worst);
      if (worst <= settings_.tolerance) break;
      if (worst > best / 2) continue;
      best = worst;
      idle = 0;
    }
    // Vectors that are already nearly orthonormal become so to rounding.
    rayleigh_ritz();
    measure_residuals();
    modes_.values = Eigen::MatrixXd(modes_.values.leftCols(settings_.count));
    return std::move(modes_);
  }

 private:
  /// Damps the spectrum above the subspace, with one polynomial for all slices.
  void filter() {
    const Geometry& geometry = lattice_.geometry();
    const auto inner = modes_.values.middleRows(geometry.first_inner_slice(),
                                                geometry.far_slice() - geometry.first_inner_slice());
    // The margin keeps the wanted modes out of the damped interval, even if their multiplet fills the subspace.
    const double margin = 0.003 * high_;
    const double low =
        std::min(std::max(inner.maxCoeff(), inner.col(settings_.count - 1).maxCoeff() + margin), 0.9 * high_);
    // The condition number of the Gram matrix grows by exp(2 gain), if the lowest mode has already been found.
    constexpr double gain = 7;
    const double lowest = has_filtered_ ? std::min(inner.minCoeff(), low - margin) : 0;
    const int degree = chebyshev_degree({low - lowest, high_ - lowest}, gain);
    chebyshev_filter(matrix_, {low, high_}, degree, modes_.vectors, workspace_);
    applications_ += std::int64_t{degree} * settings_.count;
    has_filtered_ = true;
  }

  /// Turns any basis of each slice's subspace into its Ritz vectors.
  void rayleigh_ritz() {
    const Geometry& geometry = lattice_.geometry();
    const auto other = workspace_.borrow(modes_.vectors.shape());
    matrix_(other, modes_.vectors, {});
    const std::vector<Eigen::MatrixXcd> gram = algebra_.hermitian_products(modes_.vectors, modes_.vectors);
    std::vector<Eigen::MatrixXcd> matrices = algebra_.hermitian_products(modes_.vectors, other);
    modes_.values = Eigen::MatrixXd::Constant(geometry.global[time_axis], size_, -HUGE_VAL);
    lattice_.comm().together([&] {
      const Team team = lattice_.cpu_team();
      team.for_each_part([&](int part) {
        for (auto [t, end] = team.share(std::ssize(matrices), part); t < end; ++t)
          diagonalise(matrices[t], gram[t], geometry.origin[time_axis] + static_cast<int>(t));
      });
    });
    lattice_.comm().maximum(std::span(modes_.values.data(), modes_.values.size()));
    algebra_.mix(other, modes_.vectors, matrices);
    copy(modes_.vectors, other);
  }

  /// Replaces the projected matrix of a slice by the rotation to its Ritz vectors, and keeps their values.
  void diagonalise(Eigen::MatrixXcd& projected, const Eigen::MatrixXcd& gram, int t) {
    if (!lattice_.geometry().is_inner_slice(t)) {
      modes_.values.row(t).setZero();
      return;
    }
    const Eigen::LLT<Eigen::MatrixXcd> factors(gram);
    if (factors.info() != Eigen::Success || !gram.allFinite())
      fail(Status::singular, "the vectors on slice {} are no longer finite and independent", t);
    const Eigen::MatrixXcd inverse = factors.matrixU().solve(Eigen::MatrixXcd::Identity(size_, size_));
    const SmallModes small = modes_of(inverse.adjoint() * Eigen::MatrixXcd(projected * inverse));
    modes_.values.row(t) = small.values;
    projected = inverse * small.vectors;
  }

  /// Returns the largest residual of the wanted modes.
  double measure_residuals() {
    const auto expected = workspace_.borrow(modes_.vectors.shape());
    const auto found = workspace_.borrow(expected.shape());
    SliceTable values(expected);
    Eigen::MatrixXd::Map(values.values().data(), values.times(), size_) = modes_.values;
    copy(expected, modes_.vectors);
    scale_slices(expected, values);
    matrix_(found, modes_.vectors, {.then = FusedBlas().set(expected, {{1.0, expected}, {-1.0, found}})});
    const SliceTable squares = slice_squares(expected);
    // SpectrumEstimate adds a tenth to the largest eigenvalue that it has seen.
    modes_.residuals =
        Eigen::VectorXd(Eigen::MatrixXd::Map(squares.values().data(), values.times(), settings_.count)
                            .colwise()
                            .maxCoeff()
                            .cwiseSqrt() /
                        (high_ / 1.1));
    return modes_.residuals.maxCoeff();
  }

  LinearMap matrix_;
  Lattice& lattice_;
  LanczosSettings settings_;
  /// The vectors of the subspace. Those beyond the wanted ones widen the gap that the filter works on.
  int size_;
  SliceAlgebra algebra_;
  Workspace workspace_;
  SliceModes modes_;
  double high_ = 0;
  bool has_filtered_ = false;
  std::int64_t applications_ = 0;
};

}  // namespace

SliceModes lowest_slice_modes(LinearMap matrix, Lattice& lattice, const LanczosSettings& settings) {
  if (settings.count > settings.dimension / 2)
    refuse("{} eigenvectors are too many for time slices of dimension {}: at most half can be found",
           settings.count, settings.dimension);
  return SubspaceIteration(matrix, lattice, settings).run();
}

}  // namespace ql
