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
    SpectrumEstimate spectrum(matrix, noise, workspace_);
    high_ = spectrum.bound();
    lowest_ = spectrum.lowest();
  }

  SliceModes run() && {
    constexpr int most_idle_cycles = 6;
    start_noise(modes_.vectors, 0);
    rayleigh_ritz();
    double best = HUGE_VAL;
    for (int idle = 0; applications_ < settings_.max_applications; ++idle) {
      if (idle == most_idle_cycles) {
        if (best < rounding || size_ == settings_.dimension) break;
        widen();
        idle = 0;
      }
      filter();
      const double worst = improve();
      lattice_.log()(LogLevel::progress, "modes of the slices: residual {:.1e}", worst);
      // Vectors that are already nearly orthonormal become so to rounding in a second pass.
      if (worst <= settings_.tolerance && improve() <= settings_.tolerance) break;
      if (worst > best / 2) continue;
      best = worst;
      idle = 0;
    }
    if (applications_ == 0) measure_residuals();
    modes_.values = Eigen::MatrixXd(modes_.values.leftCols(settings_.count));
    return std::move(modes_);
  }

 private:
  /// No wider subspace helps with residuals below this.
  static constexpr double rounding = 1e-14;

  /// Damps the spectrum above the subspace, with one polynomial for all slices.
  void filter() {
    const Geometry& geometry = lattice_.geometry();
    const auto inner = modes_.values.middleRows(geometry.first_inner_slice(),
                                                geometry.far_slice() - geometry.first_inner_slice());
    lowest_ = std::min(lowest_, inner.minCoeff());
    const double width = high_ - lowest_;
    // The margin keeps the wanted modes out of the damped interval, even if their multiplet fills the subspace.
    const double above_wanted = inner.col(settings_.count - 1).maxCoeff() + 0.003 * width;
    const double low = std::min(std::max(inner.maxCoeff(), above_wanted), lowest_ + 0.9 * width);
    // The condition number of the Gram matrix grows by exp(2 gain).
    constexpr double gain = 7;
    const int degree = chebyshev_degree({low - lowest_, width}, gain);
    chebyshev_filter(matrix_, {low, high_}, degree, modes_.vectors, workspace_);
    applications_ += std::int64_t{degree} * settings_.count;
  }

  /// Doubles the subspace. The filter cannot tell apart a cluster of eigenvalues that reaches beyond it.
  void widen() {
    const int old_size = size_;
    size_ = static_cast<int>(std::min<std::int64_t>(std::int64_t{2} * size_, settings_.dimension));
    Field wider(lattice_, modes_.vectors.shape().with_sources(size_));
    start_noise(wider, size_);
    copy_sources(wider, 0, modes_.vectors, 0, old_size);
    modes_.vectors = std::move(wider);
    rayleigh_ritz();
  }

  double improve() {
    rayleigh_ritz();
    return measure_residuals();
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
    // The bound is less than a tenth above the largest eigenvalue.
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
  /// A bound on the spectrum from above, and the least estimate so far of its lowest eigenvalue.
  double high_ = 0, lowest_ = 0;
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
