#include "api/backend_check.hpp"

#include <atomic>

#include "api/operator_state.hpp"
#include "lattice/host_spinors.hpp"
#include "lattice/random.hpp"

namespace ql {
namespace {

constexpr std::string_view checked_actions[] = {
    "action=clover kappa=0.12 csw=1.2 mu=0.1 stout_steps=1 rho=0.1",
    "action=clover kappa=0.12 csw=1.2 compression=off",
    "action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5 ls=3",
    "action=staggered mass=0.5 c1=1.125 c3=-0.04",
    "action=brillouin mass=0.1",
};

/// S^dagger S, or M^dagger M where there is no S, on two Gaussian fields.
class Trial {
 public:
  Trial(const Coord& dims, const LatticeSettings& settings)
      : lattice_(dims, settings), gauge_(std::make_shared<GaugeField>(lattice_)) {
    gauge_->set_random(1);
  }

  struct Result {
    std::vector<Complex> field;
    Reals squares;
  };

  Result of(std::string_view action, Precision precision) {
    api::OperatorState op(gauge_, Options(options::dirac, action));
    DiracOperator& dirac = op.ready();
    const LinearOperator matrix{dirac, dirac.has_even_odd() ? Sites::odd : Sites::all, SchurForm::asymmetric,
                                Dagger::no};
    const Field wide(lattice_, dirac.shape(Precision::f64, matrix.sites, 2));
    const Field x(lattice_, wide.shape().in(precision));
    const Field y(lattice_, x.shape());
    fill_gaussian(wide, 2);
    copy(x, wide);
    matrix.apply(y, x);
    Result result{std::vector<Complex>(plain_size(wide)),
                  matrix.adjoint().apply(x, y, {.then = Algebra().dot(x, x)}).real(0)};
    copy(wide, x);
    export_plain(wide, result.field.data());
    return result;
  }

 private:
  Lattice lattice_;
  std::shared_ptr<GaugeField> gauge_;
};

double relative_difference(const Trial::Result& found, const Trial::Result& expected) {
  double square = 0;
  for (std::size_t k = 0; k < expected.field.size(); ++k)
    square += std::norm(found.field[k] - expected.field[k]);
  return std::sqrt(square / expected.squares.sum()) +
         Reals(std::abs(found.squares / expected.squares - 1.0)).sum();
}

}  // namespace

void check_against_scalar(const Coord& dims, const LatticeSettings& settings) {
  LatticeSettings plain;
  plain.backend = &choose_backend("scalar");
  plain.placement.threads = 1;
  Trial reference(dims, plain);
  Trial trial(dims, settings);
  for (const std::string_view action : checked_actions) {
    const Trial::Result expected = reference.of(action, Precision::f64);
    for (const Precision precision : all_precisions) {
      if (precision == Precision::i16 && action.starts_with("action=brillouin")) continue;
      const double difference = relative_difference(trial.of(action, precision), expected);
      if (!(difference < std::array{1e-13, 1e-5, 1e-3}[slot(precision)]))
        fail(Status::internal_error, "backend={} differs from scalar by {:.1e} in {} bits, with {}",
             settings.backend->name, difference, bits(precision), action);
    }
  }
}

void check_device_once(const abi::Backend& backend) {
  static std::atomic<bool> passed = false;
  if (passed) return;
  LatticeSettings settings;
  settings.backend = &backend;
  settings.partition = {false, false, false, true};
  check_against_scalar({4, 4, 4, 6}, settings);
  passed = true;
}

}  // namespace ql
