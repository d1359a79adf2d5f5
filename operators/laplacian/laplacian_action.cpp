// action=laplacian: M = mass - Laplacian on colour vectors, with the covariant Laplacian in x, y and z.
#include "operators/covariant_hops.hpp"
#include "operators/operator_options.hpp"

namespace ql {
namespace {

class LaplacianOperator : public DiracOperator {
 public:
  struct Parameters {
    double mass = 0;
    BoundaryPhases boundary = periodic;
  };

  explicit LaplacianOperator(std::shared_ptr<const GaugeField> gauge) : gauge_(std::move(gauge)) {}

  void set_parameters(const Parameters& parameters) {
    if (parameters.boundary != parameters_.boundary) hops_.reset();
    parameters_ = parameters;
  }

  Lattice& lattice() const override { return gauge_->lattice(); }
  FieldShape shape(Precision precision, Sites sites, int sources) const override {
    return {precision, sites, abi::colours, sources};
  }
  Method default_method() const override { return Method::bicgstab; }
  Precision fastest_precision(const FieldShape& /*shape*/) const override { return Precision::f32; }
  int fastest_batch(const FieldShape& /*shape*/) const override { return abi::spinor_size; }
  bool is_positive_by_slice() const override { return true; }

  Cost cost(Kernel kernel, const FieldShape& shape) const override {
    if (kernel != Kernel::full) refuse_even_odd();
    const auto bytes = [&](int numbers) { return static_cast<double>(block_bytes(shape.precision, numbers)); };
    return {neighbours * 8.0 * abi::matrix_size + 4 * abi::colours,
            bytes(neighbours * abi::matrix_size) / shape.sources + 2 * bytes(abi::colours)};
  }

  Sums full(FieldSpan out, FieldView in, Dagger /*dagger*/, const Fused& blas) override {
    if (in.shape().precision == Precision::i16)
      fail(Status::unsupported, "the Laplacian works in 64 or 32 bits");
    if (!hops_ || version_ != gauge_->version())
      hops_.emplace(gauge_->links(), spatial_hops(lattice().geometry()), parameters_.boundary);
    version_ = gauge_->version();
    return hops_->apply(out, in, {parameters_.mass + neighbours, -1}, blas);
  }

 private:
  static constexpr int neighbours = 6;

  std::shared_ptr<const GaugeField> gauge_;
  Parameters parameters_;
  std::optional<CovariantHops> hops_;
  /// The version of the links from which `hops_` was made.
  std::uint64_t version_ = 0;
};

std::unique_ptr<DiracOperator> make_laplacian(const std::shared_ptr<const GaugeField>& links, const Options&) {
  return std::make_unique<LaplacianOperator>(links);
}

SetParameters parse_laplacian(const Options& dirac) {
  const double mass = dirac.has("mass") ? dirac.real("mass") : 0;
  if (mass < 0) refuse("mass is {}, but with action=laplacian it must not be negative", mass);
  return setter_for<LaplacianOperator>(LaplacianOperator::Parameters{mass, boundary_of(dirac)});
}

}  // namespace

extern constinit const FermionAction laplacian_action{
    .name = "laplacian",
    .keys = {},
    .has = {.quarks = false,
            .time_boundaries = true,
            .spin = false,
            .half_precision = false,
            .compression = false},
    .kernels = KernelFamily::measurements,
    .examples = {.trial = "action=laplacian mass=0.1 twist=0.3,0,0,0",
                 .benchmark = "action=laplacian mass=0.1"},
    .make = make_laplacian,
    .parse = parse_laplacian,
};

}  // namespace ql
