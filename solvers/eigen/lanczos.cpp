#include "solvers/eigen/lanczos.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/eigen/spectrum.hpp"

namespace ql {
namespace {

class Lanczos {
 public:
  Lanczos(LinearMap matrix, Lattice& lattice, const FieldShape& shape, const LanczosSettings& settings,
          Noise noise)
      : matrix_(matrix),
        settings_(settings),
        noise_(noise),
        workspace_(lattice),
        basis_(lattice, shape),
        steps_(static_cast<int>(
            std::min<std::int64_t>(settings.count + settings.count / 2 + 24, settings.dimension - 1))) {
    basis_.resize(steps_ + 1);
    noise_(basis_[0], noises_++);
    SpectrumEstimate spectrum(matrix, basis_[0], workspace_);
    interval_.high = spectrum.bound();
    damp_from(spectrum.quantile(static_cast<double>(steps_) / static_cast<double>(settings.dimension)));
  }

  Eigenpairs run() && {
    start_from_noise(0);
    bool converged = converge(settings_.count);
    while (converged && settings_.repeated == LanczosSettings::Repeated::all) {
      // Fresh noise contains any eigenvectors that the earlier start missed. They have appeared by the time
      // that one more eigenpair has converged.
      const Eigen::VectorXd before = values_.head(settings_.count);
      start_from_noise(settings_.count);
      converged = converge(settings_.count + 1);
      if ((before - values_.head(settings_.count)).maxCoeff() <= 2 * settings_.tolerance * largest()) break;
    }
    basis_.resize(settings_.count);
    Eigenpairs pairs{.vectors = std::move(basis_), .converged = converged};
    pairs.values = pairs.vectors.rayleigh_ritz(matrix_);
    pairs.residuals.resize(settings_.count);
    for (int i = 0; i < settings_.count; ++i) pairs.residuals[i] = measure(pairs.vectors[i]).residual;
    return pairs;
  }

 private:
  struct Measured {
    double value, residual;
  };

  /// A lower bound on the largest eigenvalue.
  double largest() const { return interval_.high / 1.1; }

  Measured measure(FieldView v) {
    ++applications_;
    const auto w = workspace_.borrow(v.shape());
    const double value = matrix_(w, v, {.then = FusedBlas().dot(v, w)}).real(0)[0];
    const double square = FusedBlas().set(w, {{1.0, w}, {-value, v}}).dot(w, w).run().real(0)[0];
    return {value, std::sqrt(square) / largest()};
  }

  void damp_from(double low) {
    // With a larger gain, the highest of the wanted modes would be lost in the rounding error of the lowest.
    constexpr double gain = 4;
    interval_.low = std::clamp(low, 1e-7 * interval_.high, interval_.high / 2);
    degree_ = low < interval_.high / 2 ? chebyshev_degree(interval_, gain) : 1;
    basis_.lattice().log()(LogLevel::info,
                           "Lanczos: a polynomial of degree {} damps the spectrum from {:.3g} to {:.3g}",
                           degree_, interval_.low, interval_.high);
  }

  /// Restarts from noise, and keeps the first `kept` vectors, which have converged.
  void start_from_noise(int kept) {
    kept_ = kept;
    // Avoid resize here: if it runs out of memory, Eigen 3.4 frees the old block twice.
    filtered_ = Eigen::VectorXd(kept);
    for (int i = 0; i < kept; ++i) filtered_[i] = chebyshev_value(interval_, degree_, values_[i]);
    noise_(basis_[kept], noises_++);
    basis_.orthonormalise(kept, noise_);
  }

  /// Fills the basis by Lanczos steps. It then keeps the `keep` Ritz vectors on which the polynomial is
  /// largest, followed by the residual vector.
  void cycle(int keep) {
    Eigen::MatrixXcd projected = Eigen::MatrixXcd::Zero(steps_, steps_);
    projected.diagonal().head(kept_) = filtered_.head(kept_);
    for (int j = kept_; j < steps_; ++j) {
      copy(basis_[j + 1], basis_[j]);
      chebyshev_filter(matrix_, interval_, degree_, basis_[j + 1], workspace_);
      projected.col(j).head(j + 1) = basis_.orthonormalise(j + 1, noise_);
      applications_ += degree_;
    }
    const SmallModes modes = modes_of(projected);
    kept_ = keep;
    filtered_ = Eigen::VectorXd(modes.values.reverse());
    basis_.rotate(modes.vectors.rightCols(keep).rowwise().reverse());
    copy(basis_[keep], basis_[steps_]);
  }

  /// Runs cycles until the first `count` vectors meet the tolerance. Returns false if it has to give up.
  bool converge(int count) {
    // Residuals can rise for a while, as an eigenvector that was missed enters the basis.
    constexpr int most_idle_cycles = 30;
    constexpr int most_starved_cycles = 3;
    double best = HUGE_VAL;
    Eigen::Index emerged = 0;
    values_.conservativeResize(count);
    for (int idle = 0, starved = 0; idle < most_idle_cycles && applications_ < settings_.max_applications;
         ++idle) {
      cycle((count + steps_) / 2);
      double worst = 0;
      int done = 0;
      for (int i = 0; i < count; ++i) {
        const Measured pair = measure(basis_[i]);
        values_[i] = pair.value;
        worst = std::max(worst, pair.residual);
        if (worst <= settings_.tolerance) ++done;
      }
      basis_.lattice().log()(LogLevel::progress, "Lanczos: {} of {} eigenvectors",
                             std::min(done, settings_.count), settings_.count);
      // Within its interval the polynomial does not keep the order of the eigenvalues, unless it has degree 1.
      const Eigen::Index below = degree_ > 1 ? (filtered_.array() > 1.2).count() : count;
      if (done == count && below >= count) return true;
      if (worst < best / 2 || below > emerged) {
        best = worst;
        idle = 0;
      }
      starved = below < count && below <= emerged ? starved + 1 : 0;
      emerged = below;
      if (starved < most_starved_cycles) continue;
      damp_from(2 * interval_.low);
      start_from_noise(std::min(done, static_cast<int>(below)));
      idle = starved = 0;
      emerged = 0;
    }
    return false;
  }

  LinearMap matrix_;
  LanczosSettings settings_;
  Noise noise_;
  Workspace workspace_;
  VectorSet basis_;
  int steps_, kept_ = 0, degree_ = 1;
  Interval interval_{};
  /// The Ritz values of the polynomial, and of the matrix itself.
  Eigen::VectorXd filtered_, values_;
  std::int64_t applications_ = 0;
  std::uint64_t noises_ = 0;
};

}  // namespace

Eigenpairs lowest_modes(LinearMap matrix, Lattice& lattice, const FieldShape& shape,
                        const LanczosSettings& settings, Noise noise) {
  if (settings.count > std::min(settings.dimension / 2, settings.dimension - 4))
    refuse(
        "{} eigenvectors are too many for a matrix of dimension {}: Lanczos finds at most half, and leaves at "
        "least four",
        settings.count, settings.dimension);
  return Lanczos(matrix, lattice, shape, settings, noise).run();
}

}  // namespace ql
