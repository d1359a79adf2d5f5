// What solvers and the API know of a Dirac operator M, whatever its action.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/field.hpp"

namespace ql {

namespace abi {
struct GalerkinTerm;
}

class GaugeField;
class QuarkForce;

enum class Dagger { no, yes };
constexpr Dagger flipped(Dagger dagger) { return dagger == Dagger::no ? Dagger::yes : Dagger::no; }

/// The forms of the Schur complement, written here for odd sites.
enum class SchurForm {
  asymmetric,  ///< M_oo - M_oe M_ee^-1 M_eo
  symmetric,   ///< 1 - M_oo^-1 M_oe M_ee^-1 M_eo
  /// The asymmetric form, right-preconditioned: it is multiplied by R^-1, where R is a diagonal term that the
  /// action chooses to make its solves converge faster.
  right_preconditioned,
};

/// Which Schur complement a caller means.
struct SchurChoice {
  Sites parity = Sites::odd;
  SchurForm form = SchurForm::asymmetric;
};

enum class Method { cg, bicgstab, block_cg, multigrid, sap };

/// The parts of an operator whose cost the benchmarks quote.
enum class Kernel { hop, schur, full };

/// The cost for one output site and one source, summed over s. Flops are the nominal ones of the literature.
/// Bytes are the least that any known method must move if no field is in the cache.
struct Cost {
  double flops, bytes;
};

/// The coefficients of i gamma5 in M on the two parities.
struct TwistedMasses {
  double even = 0, odd = 0;

  bool is_zero() const { return even == 0 && odd == 0; }
  bool is_uniform() const { return even == odd; }
  double mean() const { return (even + odd) / 2; }
  /// For all sites, the two must be equal.
  double on(Sites sites) const {
    ensure(sites != Sites::all || is_uniform(), "a twisted mass on all sites is the same on both parities");
    return sites == Sites::odd ? odd : even;
  }
};

/// The even-odd blocks of an operator whose hopping term always changes the parity.
class EvenOddParts {
 public:
  virtual ~EvenOddParts() = default;

  /// Builds now what the Schur operator on such fields would build on first use.
  virtual void prepare(const FieldShape& shape, SchurForm form) = 0;

  virtual Sums schur(FieldSpan out, FieldView in, SchurForm form, Dagger dagger, const Fused& blas) = 0;
  /// Applies the block of the hopping term H, or of its adjoint, between the parities of the two fields.
  virtual void hop(FieldSpan out, FieldView in, Dagger dagger) = 0;
  /// These two apply the diagonal term M_ee or M_oo, and its inverse. `out` may be `in`.
  virtual void diagonal_term(FieldSpan out, FieldView in, Dagger dagger) = 0;
  virtual void diagonal_inverse(FieldSpan out, FieldView in, Dagger dagger) = 0;

  /// The source of the asymmetric Schur system for M x = b: for odd `out`, b_o - M_oe M_ee^-1 b_e.
  virtual void eliminate(FieldSpan out, FieldView b, Dagger dagger) = 0;
  /// Completes x from its `known` parity: if that is odd, x_e = M_ee^-1 (b_e - M_eo x_o).
  virtual void back_substitute(FieldSpan x, Sites known, FieldView b, Dagger dagger) = 0;

  /// Whether the action has the right-preconditioned form, SchurForm::right_preconditioned.
  virtual bool has_right_preconditioner() const { return false; }
  /// The first sets x to R x, and the second sets x to R^-1 x.
  virtual void to_preconditioned_unknown(FieldSpan /*x*/) {}
  virtual void from_preconditioned_unknown(FieldSpan /*x*/) {}
};

/// Symmetric successive over-relaxation. With the sites in some order, M is D (1 - L - U), where D is the
/// diagonal term, L reads the earlier neighbours and U the later ones. For a relaxation parameter w, the system
/// M x = b becomes
///
///   [(1 - w L)^-1 w D^-1 M (1 - w U)^-1] y = (1 - w L)^-1 w D^-1 b,   x = (1 - w U)^-1 y.
///
/// The fields cover all sites, and have 32 or 16 bits. With a dagger, M stands for its adjoint.
class SsorParts {
 public:
  virtual ~SsorParts() = default;

  /// Says whether the lattice, the back end and the parameters allow this at all, and whether it is expected to
  /// beat the even-odd system. All ranks get the same answer. Collective.
  enum class Prospect { impossible, slower, faster };
  virtual Prospect ssor_prospect() = 0;

  /// Applies the matrix in brackets.
  virtual Sums ssor(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) = 0;
  /// These two work in place. The first turns b into the right-hand side, and the second turns y into x.
  virtual void to_ssor_source(FieldSpan b, Dagger dagger) = 0;
  virtual void from_ssor_unknown(FieldSpan y, Dagger dagger) = 0;
};

/// The Schwarz alternating procedure.
struct SapSettings {
  Coord block;
  /// A cycle visits every block once, and makes so many sweeps over its two parities.
  int cycles, sweeps;
};

/// What multigrid needs in order to coarsen M itself. M must reach only the nearest neighbours, and be
/// gamma5-hermitian apart from a twisted mass.
class MultigridParts {
 public:
  virtual ~MultigridParts() = default;

  /// One Gauss-Seidel sweep over the other parity and then that of x, for the asymmetric Schur system
  /// S x = M_oo b. On odd sites it sets x to b + M_oo^-1 M_oe M_ee^-1 M_eo x.
  virtual void relax(FieldSpan x, FieldView b, Dagger dagger) = 0;

  /// Improves x in the same system by the Schwarz alternating procedure. It makes those sweeps on one block
  /// after another, while the sites outside the block keep their values. Ranks exchange their faces once in a
  /// cycle. Collective.
  virtual void relax_in_blocks(FieldSpan x, FieldView b, Dagger dagger, const SapSettings& sap) = 0;

  /// The modulus of the hopping parameter for a diagonal term of one, averaged over the directions.
  virtual double kappa() const = 0;

  /// Computes a term of a Galerkin product on some bundles. Several threads may call it at once.
  using GalerkinKernel = FunctionRef<void(const abi::GalerkinTerm& term, Range bundles)>;
  /// Calls `work` with the kernel for this basis, which has 32 bits and covers all sites. Collective.
  virtual void with_galerkin_kernel(FieldView basis, FunctionRef<void(GalerkinKernel)> work) = 0;
  /// The kernel leaves the twisted mass out. A coarse grid has no parities of the lattice, and takes the mean.
  virtual TwistedMasses twisted_masses() const = 0;
  virtual void set_twisted_masses(TwistedMasses masses) = 0;
};

/// An operator M = diagonal + K, where K is anti-Hermitian and changes the parity. M^dagger M is then
/// diagonal^2 + K^dagger K, which does not mix the parities. The Schur operator is one block of it divided by
/// the diagonal.
class SkewParts {
 public:
  virtual ~SkewParts() = default;

  virtual double diagonal() const = 0;
  /// K is this factor times the hopping term H.
  virtual double hopping_factor() const = 0;
  /// A bound on the norm of K that holds for all unitary links.
  virtual double skew_bound() const = 0;
  /// Adds the force of the sum of weights[i] Re y_i^dagger K x_i. The fields lie on opposite parities, and have
  /// up to `most_force_terms` sources.
  static constexpr int most_force_terms = 12;
  virtual void add_skew_force(QuarkForce& force, std::span<const double> weights, FieldView y, FieldView x) = 0;
  /// out = factor K in
  virtual Sums skew(FieldSpan out, FieldView in, double factor, const Fused& blas) = 0;
  /// out = (factor^2 K^dagger K + shift) in, which may take a single sweep.
  virtual Sums skew_squared(FieldSpan out, FieldView in, double factor, double shift, const Fused& blas) = 0;
};

/// The physical quarks of a domain-wall operator. Their fields are four-dimensional, cover all sites, and have
/// 64 or 32 bits.
class WallParts {
 public:
  virtual ~WallParts() = default;

  /// Makes the five-dimensional right-hand side of M from a four-dimensional source.
  virtual void wall_source(FieldSpan out, FieldView quarks) = 0;
  /// These take the quark field from the walls of a solution, and from the midpoint between the walls.
  virtual void wall_quarks(FieldSpan quarks, FieldView in) = 0;
  virtual void midpoint_quarks(FieldSpan quarks, FieldView in) = 0;

  /// Sets `out` to the half of a five-dimensional field that is nearer to the first wall, and to zero
  /// elsewhere.
  virtual void first_wall_half(FieldSpan out, FieldView in) = 0;

  /// The masses of the upper and the lower chirality. They are equal unless ChangedMasses has set them.
  using Masses = std::array<double, 2>;
  virtual Masses masses() const = 0;
  virtual void set_masses(Masses masses) = 0;

  /// Adds the force of weight q^dagger gamma5 G q, where G is the propagator of the physical quarks. x must be
  /// the solution for the wall source of q.
  virtual void add_propagator_force(QuarkForce& force, double weight, FieldView q, FieldView x) = 0;
};

/// Gives a domain-wall operator other masses for as long as this object lives.
class ChangedMasses {
 public:
  static constexpr WallParts::Masses pauli_villars{1, 1};

  ChangedMasses(WallParts& walls, WallParts::Masses masses) : walls_(walls), own_(walls.masses()) {
    walls.set_masses(masses);
  }
  ChangedMasses(const ChangedMasses&) = delete;
  ChangedMasses& operator=(const ChangedMasses&) = delete;
  ~ChangedMasses() { walls_.set_masses(own_); }

 private:
  WallParts& walls_;
  WallParts::Masses own_;
};

/// A gauge transformation g of quark fields in 32 or 16 bits.
class ColourRotation {
 public:
  virtual ~ColourRotation() = default;

  /// Multiplies the field by g, or by its adjoint. Collective.
  virtual void rotate(FieldSpan quarks, Dagger dagger) = 0;
  /// A copy that stays as it is when the links change. Collective.
  virtual std::unique_ptr<ColourRotation> frozen() = 0;
};

/// Everything that an operator depends on, so that multigrid can tell whether it has changed.
struct Identity {
  /// The checksum of the links in the Dslash.
  std::int64_t links;
  /// Every other number. Only the operator knows what they mean.
  std::vector<double> parameters;

  bool operator==(const Identity&) const = default;
};

/// Says that an operator M has become scale M + diagonal + i twisted_mass gamma5, where the last is the mean
/// over the parities.
struct MassShift {
  double scale = 1, diagonal = 0, twisted_mass = 0;

  bool operator==(const MassShift&) const = default;
};

/// The diagonal term of M = diagonal + i twisted_mass gamma5 - hopping (C + H), where C is a clover term.
class DiagonalParts {
 public:
  virtual ~DiagonalParts() = default;

  struct Coefficients {
    double diagonal;
    TwistedMasses twisted_mass;
    double hopping;
    /// What the action adds to the diagonal of the isotropic Wilson operator, in units of `hopping`.
    double diagonal_shift;
    bool has_clover;
    double cf, cf_end;
    /// For a doublet, the coefficient of tau1. Its twisted mass has a factor tau3.
    std::optional<double> flavour_mixing;
  };
  virtual Coefficients coefficients() const = 0;

  /// The diagonal term is a combination of 1, -hopping C, and i gamma5 on each parity. For an operator without
  /// a clover term, the second piece is taken with csw = 1. With boundaries in time, it also has its
  /// derivatives by cf and by cf_end. Only a doublet has the piece tau1. `out` may be `in`.
  enum class Piece { identity, clover, even_twisted_mass, odd_twisted_mass, flavour_mixing, cf, cf_end };
  virtual void apply_piece(FieldSpan out, Piece piece, FieldView in, Dagger dagger) = 0;

  /// The sum of ln |det| of the diagonal term over the sites of one parity.
  virtual double log_det(Sites parity) = 0;
  /// Adds the force of weight times log_det.
  virtual void add_log_det_force(QuarkForce& force, double weight, Sites parity) = 0;
};

/// These three errors name the actions that do have the feature.
[[noreturn]] void refuse_multigrid();
[[noreturn]] void refuse_force();
[[noreturn]] void refuse_parity_normal();

[[noreturn]] inline void refuse_even_odd() {
  fail(Status::unsupported,
       "this action joins sites of one parity, so it has no even-odd parts or Schur system: use M or M^dagger "
       "M");
}

/// A Dirac operator takes the precision, the parity and the number of sources from the fields that it is given.
/// It builds the links and clover terms of a precision on first use, and again after the links change. Every
/// application is collective, and `out` must not be `in`.
class DiracOperator {
 public:
  virtual ~DiracOperator() = default;

  /// Another operator of the same action on the same links, which shares the packed links, the clover field and
  /// the temporaries with this one. Its parameters are still to be set. It is null if the action has nothing to
  /// share.
  virtual std::unique_ptr<DiracOperator> sibling() const { return nullptr; }

  virtual Lattice& lattice() const = 0;
  virtual FieldShape shape(Precision precision, Sites sites, int sources) const = 0;
  virtual Method default_method() const = 0;
  /// The precision in which the operator is fastest on fields of this size. All ranks get the same answer.
  /// Collective.
  virtual Precision fastest_precision(const FieldShape& shape) const = 0;
  /// The largest number of such sources that this rank applies faster together than one by one. With
  /// reproducible=on it depends on neither ranks nor threads.
  virtual int fastest_batch(const FieldShape& shape) const = 0;
  virtual Cost cost(Kernel kernel, const FieldShape& shape) const = 0;

  virtual Sums full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) = 0;

  /// Refuses if the operator has no even-odd blocks.
  EvenOddParts& even_odd() {
    if (even_odd_parts() == nullptr) refuse_even_odd();
    return *even_odd_parts();
  }
  /// Each of these six is null if the operator lacks that interface.
  virtual EvenOddParts* even_odd_parts() { return nullptr; }
  virtual SsorParts* ssor_parts() { return nullptr; }
  virtual MultigridParts* multigrid_parts() { return nullptr; }
  virtual SkewParts* skew_parts() { return nullptr; }
  virtual WallParts* wall_parts() { return nullptr; }
  virtual DiagonalParts* diagonal_parts() { return nullptr; }
  /// Whether M is Hermitian and positive, and does not couple the time slices.
  virtual bool is_positive_by_slice() const { return false; }
  /// If the operator is faster in another gauge, it becomes g M g^dagger on fields of 32 and 16 bits, and
  /// returns g. It returns null otherwise. Solvers call these two through IterationGauge.
  virtual ColourRotation* enter_fastest_gauge() { return nullptr; }
  virtual void leave_fastest_gauge() {}
  /// Takes the second gauge field of an action that has a `link_role`.
  virtual void set_role_links(const std::shared_ptr<const GaugeField>& /*gauge*/) {}
  /// Refuses if the action has no multigrid. One that has it but lacks MultigridParts is coarsened as a normal
  /// matrix. Collective.
  virtual Identity identity() const { refuse_multigrid(); }
  /// If M differs by only a shift from what it was with the earlier identity, returns that shift. The coarse
  /// operator then need not be built again. Collective.
  virtual std::optional<MassShift> shift_since(const Identity& /*earlier*/) const { return {}; }
  /// Adds the force of weight Re y^dagger M x, or refuses. Collective.
  virtual void add_force(QuarkForce& /*force*/, double /*weight*/, FieldView /*y*/, FieldView /*x*/) {
    refuse_force();
  }
};

/// The bytes that one application of the 32-bit Schur operator moves on this rank.
double schur_bytes(const DiracOperator& dirac, const FieldShape& shape);
/// Chooses between 16 and 32 bits, for an operator that is limited by memory bandwidth once its fields exceed
/// the caches. `passes` is the operator's actual memory traffic divided by the least possible. Collective.
Precision narrow_if_it_pays(const DiracOperator& dirac, const FieldShape& shape, double passes = 1);

}  // namespace ql
