#include "checks/convention_check.hpp"

#include <fmt/ranges.h>
#include <Eigen/Core>

#include <cmath>

#include "lattice/blas/least_squares.hpp"
#include "operators/part.hpp"

namespace ql {
namespace {

/// The relative difference that can remain if the application rounds to floats anywhere.
constexpr double float_rounding = 1e-5;

/// The ways in which the application's conventions may differ from those that it has stated.
struct Hypothesis {
  bool transposed = false, conjugated = false;
  std::optional<NamedBasis> basis{};
  bool other_projector = false, other_spread = false, other_gamma5 = false, other_clover_form = false;
  std::array<bool, axes> other_boundary{};
};

/// The application's result is fitted by a multiple of ours, and for a Wilson-type M also by corrections to the
/// diagonal term. A doublet's flavour mixing comes last.
enum FitTerm { ours, diagonal, clover, even_twisted_mass, odd_twisted_mass, cf, cf_end };

struct Attempt {
  Hypothesis hypothesis;
  Fit fit;
};

/// The operator's boundary phases, as angles in units of pi.
std::array<double, axes> spread_of(const Options& dirac) {
  std::array<double, axes> spread = dirac.four_reals("twist");
  for (int axis = 0; axis < axes; ++axis) spread[axis] += dirac.four_reals("boundary")[axis] < 0 ? 1 : 0;
  return spread;
}

std::string_view other_clover_form(const Options& dirac) {
  return dirac.is("clover_form", "linear") ? "exponential" : "linear";
}

void copy_links(GaugeField& to, const GaugeField& from, const Hypothesis& hypothesis) {
  std::vector<Complex> numbers;
  from.lattice().comm().together([&] { numbers = plain_numbers(from.links()); });
  for (std::size_t first = 0; first < numbers.size(); first += abi::matrix_size) {
    Eigen::Map<Eigen::Matrix<Complex, abi::colours, abi::colours>> u(&numbers[first]);
    if (hypothesis.transposed) u.transposeInPlace();
    if (hypothesis.conjugated) u = u.conjugate();
  }
  MatrixField links(from.lattice(), from.links().shape());
  import_plain(links, numbers.data());
  to.import_links(std::move(links), from.removed_phases());
}

class Search {
 public:
  Search(ConfiguredOperator& op, int part, const StatedSpinors& stated, const void* result, const void* in,
         double tolerance)
      : op_(op),
        stated_(stated),
        result_(result),
        in_(in),
        part_(part),
        tolerance_(tolerance),
        gauge_(std::make_shared<GaugeField>(op.gauge().lattice())),
        trial_(gauge_, op.options()) {
    if (op.role_links() != nullptr) {
      role_links_ = std::make_shared<GaugeField>(op.gauge().lattice());
      trial_.set_role_links(role_links_);
    }
    use_links({});
    best_ = {{}, fit({})};
  }

  /// A wrong convention for links or spins spoils every site, so all combinations of these are tried. Each
  /// other fault adds its own share to the difference, and can be found separately.
  const Attempt& run() {
    for (double before = HUGE_VAL; best_.fit.remainder < before && !done();) {
      before = best_.fit.remainder;
      try_links_and_spins();
      try_signs();
    }
    return best_;
  }

 private:
  bool done() const { return best_.fit.remainder <= tolerance_; }

  void consider(const Hypothesis& hypothesis) {
    if (done()) return;
    if (hypothesis.transposed != links_.transposed || hypothesis.conjugated != links_.conjugated)
      use_links(hypothesis);
    // If two hypotheses fit equally well, the earlier one is kept, since it is the simpler.
    if (Fit found = fit(hypothesis); found.remainder < 0.99 * best_.fit.remainder)
      best_ = {hypothesis, std::move(found)};
  }

  void try_links_and_spins() {
    Hypothesis next = best_.hypothesis;
    for (int links = 0; links < 4; ++links)
      for (int basis = -1; basis < std::ssize(basis_names); ++basis)
        for (const bool other_projector : {false, true}) {
          next.transposed = (links & 1) != 0;
          next.conjugated = (links & 2) != 0;
          next.basis = basis < 0 ? std::nullopt : std::optional(static_cast<NamedBasis>(basis));
          next.other_projector = other_projector;
          consider(next);
        }
  }

  /// Takes only the change that helps most. Another change may help a little, and would then hide the right
  /// one.
  void try_signs() {
    const Hypothesis start = best_.hypothesis;
    const auto toggle = [&](const auto& flag_of) {
      Hypothesis next = start;
      flag_of(next) = !flag_of(next);
      consider(next);
    };
    toggle([](Hypothesis& h) -> bool& { return h.other_spread; });
    if (op_.action().has_key("clover_form")) toggle([](Hypothesis& h) -> bool& { return h.other_clover_form; });
    // The fit for a Wilson-type M has a twisted-mass term, which finds the sign of gamma5 by itself.
    if (best_.fit.factors.size() == 1) toggle([](Hypothesis& h) -> bool& { return h.other_gamma5; });
    for (int axis = 0; axis < axes; ++axis)
      toggle([&](Hypothesis& h) -> bool& { return h.other_boundary[axis]; });
  }

  void use_links(const Hypothesis& hypothesis) {
    copy_links(*gauge_, op_.gauge(), hypothesis);
    if (role_links_) copy_links(*role_links_, *op_.role_links(), hypothesis);
    links_ = hypothesis;
  }

  SpinorLayout spinors(const Hypothesis& hypothesis) const {
    SpinorLayout changed = stated_.layout;
    const bool plus = (stated_.projector == Projector::plus) != hypothesis.other_projector;
    changed.basis = change_of_basis(hypothesis.basis ? gammas_of(*hypothesis.basis) : stated_.gammas,
                                    plus ? Projector::plus : Projector::minus);
    if (hypothesis.other_spread)
      changed.spread =
          changed.spread == SpinorLayout{}.spread ? spread_of(op_.options()) : SpinorLayout{}.spread;
    return changed;
  }

  Fit fit(const Hypothesis& hypothesis) {
    const Part part(trial_, part_);
    const FieldShape shape = part.output(Precision::f64, 1);
    const auto source = trial_.workspace().borrow(part.input(Precision::f64, 1));
    const auto theirs = trial_.workspace().borrow(shape);
    const SpinorLayout layout = spinors(hypothesis);
    ApplicationSpinors(source.lattice(), layout, source.shape(), in_).import_to(source);
    ApplicationSpinors(source.lattice(), layout, shape, result_).import_to(theirs);

    Options options = op_.options();
    if (hypothesis.other_gamma5) options.set("gamma5", -gamma5_sign(options));
    if (hypothesis.other_clover_form) options.set("clover_form", other_clover_form(options));
    for (int axis = 0; axis < axes; ++axis)
      if (hypothesis.other_boundary[axis])
        options.set(std::string("boundary_") + axis_names[axis], -options.four_reals("boundary")[axis]);
    trial_.set_options(options);
    DiagonalParts* const diagonal_term = trial_.ready().diagonal_parts();
    std::vector<Workspace::Loan> terms;
    part.apply(terms.emplace_back(trial_.workspace().borrow(shape)), source);
    if (part.is_whole() && diagonal_term != nullptr) {
      using Piece = DiagonalParts::Piece;
      std::vector pieces{Piece::identity, Piece::clover, Piece::even_twisted_mass, Piece::odd_twisted_mass};
      if (!source.lattice().time_boundary().is_periodic())
        pieces.insert(pieces.end(), {Piece::cf, Piece::cf_end});
      if (diagonal_term->coefficients().flavour_mixing) pieces.push_back(Piece::flavour_mixing);
      for (const Piece piece : pieces)
        diagonal_term->apply_piece(terms.emplace_back(trial_.workspace().borrow(shape)), piece, source,
                                   part.dagger());
    }
    return least_squares(theirs, {terms.begin(), terms.end()});
  }

  ConfiguredOperator& op_;
  const StatedSpinors& stated_;
  const void *result_, *in_;
  int part_;
  double tolerance_;
  std::shared_ptr<GaugeField> gauge_;
  ConfiguredOperator trial_;
  std::shared_ptr<GaugeField> role_links_;
  /// The hypothesis that has been applied to the links of trial_.
  Hypothesis links_;
  Attempt best_;
};

using Causes = std::vector<std::string>;

constexpr const char* other_gamma5 = "the twisted mass has the other sign: change gamma5 or convention";

void describe_hypothesis(Causes& causes, const Hypothesis& found, const ConfiguredOperator& op,
                         const StatedSpinors& stated) {
  if (found.transposed) causes.emplace_back("the links are transposed: exchange row and column in link_order");
  if (found.conjugated) causes.emplace_back("the links are complex conjugated");
  if (found.basis)
    causes.push_back(
        fmt::format("the gamma basis is another: give basis={}", basis_names[static_cast<int>(*found.basis)]));
  if (found.other_projector)
    causes.push_back(
        fmt::format("the forward projector has the other sign: give projector={}, unless the application "
                    "applied the adjoint",
                    stated.projector == Projector::plus ? "minus" : "plus"));
  for (int axis = 0; axis < axes; ++axis)
    if (found.other_boundary[axis])
      causes.push_back(
          fmt::format("the boundary sign in {} is the opposite: change boundary, or link_boundary if "
                      "that is wrong about the sign in the links",
                      axis_names[axis]));
  if (found.other_spread)
    causes.push_back(
        stated.layout.spread == SpinorLayout{}.spread
            ? fmt::format("the application spreads the boundary phases over all links: give spread={}",
                          fmt::join(spread_of(op.options()), ","))
            : "the application does not spread the boundary phases: drop spread and link_spread");
  if (found.other_clover_form)
    causes.push_back(fmt::format("the clover term has the other form: give clover_form={}",
                                 other_clover_form(op.options())));
  if (found.other_gamma5)
    causes.emplace_back(op.action().has.walls ? "s runs the other way: change gamma5 or convention"
                                              : other_gamma5);
}

void describe_fit(Causes& causes, const Fit& fit, ConfiguredOperator& op, double tolerance) {
  const std::vector<double>& factors = fit.factors;
  const double noise = std::max(10 * fit.remainder, tolerance);
  const auto differs = [&](double value, double from) { return std::abs(value - from) > noise; };
  const auto corrects = [&](std::size_t term) { return std::abs(factors[term] * fit.sizes[term]) > noise; };
  // Ten digits reveal a parameter that was rounded to a float. Six are shown if the result is itself that
  // noisy.
  const auto text = [&](double value) { return fmt::format("{:.{}g}", value, noise < 1e-9 ? 10 : 6); };
  const DiagonalParts::Coefficients own =
      factors.size() > 1 ? op.ready().diagonal_parts()->coefficients() : DiagonalParts::Coefficients{};
  const double hopping = factors[ours] * own.hopping;
  if (factors.size() == 1 || std::abs(hopping) <= noise) {
    if (differs(factors[ours], 1))
      causes.push_back(fmt::format("the normalisation differs: the application's result is {} times ours",
                                   text(factors[ours])));
    return;
  }

  if (differs(factors[ours], 1) || corrects(diagonal)) {
    const double isotropic = factors[ours] * own.diagonal + factors[diagonal] - hopping * own.diagonal_shift;
    const std::string multiple = differs(hopping, 0.5) ? fmt::format("{} times ", text(2 * hopping)) : "";
    causes.push_back("the normalisation or the mass differs: the application's operator is " +
                     (differs(isotropic, 1)
                          ? fmt::format("{}that of mass={}", multiple, text(isotropic / (2 * hopping) - 4))
                          : fmt::format("that of kappa={}", text(hopping))));
  }
  if (corrects(clover)) {
    const double more = factors[clover] / factors[ours];
    const auto advice = [&](const char* key) {
      return fmt::format("{}={}", key, text(!own.has_clover ? more : op.options().real(key) * (1 + more)));
    };
    causes.push_back(fmt::format("the clover term differs: give {}{}, which includes neither kappa nor u0",
                                 advice("csw"),
                                 op.options().has("csw_temporal") ? " " + advice("csw_temporal") : ""));
  }
  if (corrects(even_twisted_mass) || corrects(odd_twisted_mass)) {
    const double even = own.twisted_mass.even + factors[even_twisted_mass] / factors[ours];
    const double odd = own.twisted_mass.odd + factors[odd_twisted_mass] / factors[ours];
    const auto mu = [&](double term) {
      return text(differs(term, 0) ? gamma5_sign(op.options()) * term / (2 * own.hopping) : 0);
    };
    const std::string advice = differs(even, odd) || !own.twisted_mass.is_uniform()
                                   ? fmt::format("mu=0 mu_even={} mu_odd={}", mu(even), mu(odd))
                                   : (own.flavour_mixing ? "mu_bar=" : "mu=") + mu(even);
    causes.push_back(
        differs(even, -own.twisted_mass.even) || differs(odd, -own.twisted_mass.odd)
            ? fmt::format("the twisted mass differs: give {}, which does not include kappa", advice)
            : other_gamma5);
  }
  if (own.flavour_mixing && corrects(factors.size() - 1))
    causes.push_back(
        fmt::format("the flavours mix otherwise: give epsilon_bar={}, which does not include kappa",
                    text(-(*own.flavour_mixing + factors.back() / factors[ours]) / (2 * own.hopping))));
  if (factors.size() > cf_end && (corrects(cf) || corrects(cf_end)))
    causes.push_back(fmt::format("the boundary terms differ: give cf={} cf_end={}",
                                 text(own.cf + factors[cf] / factors[ours]),
                                 text(own.cf_end + factors[cf_end] / factors[ours])));
}

}  // namespace

Verdict check_conventions(ConfiguredOperator& op, int code, const StatedSpinors& stated, const void* result,
                          const void* in) {
  const Part part(op, code);
  const auto source = op.workspace().borrow(part.input(Precision::f64, 1));
  const auto theirs = op.workspace().borrow(part.output(Precision::f64, 1));
  const auto own = op.workspace().borrow(theirs.shape());
  ApplicationSpinors(source.lattice(), stated.layout, source.shape(), in).import_to(source);
  ApplicationSpinors(source.lattice(), stated.layout, theirs.shape(), result).import_to(theirs);
  part.apply(own, source);
  const double size = norm2(own)[0];
  if (!std::isnormal(size)) refuse("in gives a result that is zero or too large: use random numbers");
  if (!std::isnormal(norm2(theirs)[0])) refuse("result is zero or too large");
  const double difference =
      std::sqrt(FusedBlas().set(own, {{1.0, own}, {-1.0, theirs}}).dot(own, own).run().real(0)[0] / size);
  const double tolerance = stated.layout.array.precision == Precision::f64 ? 1e-11 : float_rounding;
  if (difference <= tolerance) return {difference, ""};

  Search search(op, code, stated, result, in, tolerance);
  const Attempt& best = search.run();
  Causes causes;
  if (best.fit.remainder <= float_rounding) {
    describe_hypothesis(causes, best.hypothesis, op, stated);
    describe_fit(causes, best.fit, op, tolerance);
    if (best.fit.remainder > tolerance)
      causes.push_back(fmt::format("{:.0e} is left, as rounding to floats or reunitarising would leave",
                                   best.fit.remainder));
  }
  if (causes.empty())
    causes.emplace_back(
        "none of the usual causes explains it: check the layout's precision, the order of sites, directions, "
        "spins and colours, the gamma matrices and their order, the phases, the time_boundary and its angles, "
        "a factor g5, and for a Schur "
        "operator its parity and form");
  return {difference, fmt::format("the results differ by {:.1e}; {}", difference, fmt::join(causes, "; "))};
}

}  // namespace ql
