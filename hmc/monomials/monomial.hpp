// The monomials, which are the terms that quarks add to the action. S is the Schur operator on odd sites.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "hmc/monomials/monomial_solver.hpp"
#include "hmc/monomials/rational_solves.hpp"
#include "lattice/field/random.hpp"
#include "operators/quark_force.hpp"

namespace ql {

/// The Gaussian fields of one trajectory, one after another.
class TrajectoryNoise {
 public:
  TrajectoryNoise(std::uint64_t seed, std::uint64_t trajectory, RandomUse use = RandomUse::trajectory)
      : seed_(seed), stream_(trajectory << 16), use_(use) {}

  void fill(FieldSpan field) { fill_gaussian(field, seed_, use_, stream_++); }

 private:
  std::uint64_t seed_, stream_;
  RandomUse use_;
};

/// One term of the action, as a function of the links that its sea holds. Everything here is collective.
class Monomial {
 public:
  virtual ~Monomial() = default;

  /// Draws the pseudofermions, if there are any, and returns the action.
  virtual double refresh(TrajectoryNoise& noise) = 0;
  virtual double action() = 0;
  virtual void add_force(QuarkForce& force) = 0;
  /// Whether `action` has found that the spectrum has left the range of a rational approximation. The
  /// trajectory must then be made again, and the next `refresh` chooses a wider range.
  virtual bool is_outrun() const { return false; }
};

/// Makes a monomial once the links exist. The sea must outlive the monomial.
using MonomialFactory = std::function<std::unique_ptr<Monomial>(Sea&)>;

/// The monomial of det S^dagger S, divided by the same determinant of the heavier quarks if they are given.
MonomialFactory two_flavours(const Quarks& light, const std::optional<Quarks>& heavy,
                             const MonomialSolves& solves);

/// The monomial of |det S|, by a rational function of S^dagger S. The quarks must be a doublet, or have no
/// twisted mass.
MonomialFactory rational_flavour(const Quarks& quarks, const MonomialSolves& solves,
                                 const std::optional<FixedRational>& fixed = {});

/// The monomial of one to three staggered flavours, divided by that of as many heavier ones if they are given.
/// Those may differ only in their mass.
MonomialFactory rooted_staggered(const Quarks& quarks, const std::optional<Quarks>& heavy, int flavours,
                                 const MonomialSolves& solves);

/// The monomial of |det M_ee|^flavours, which is the factor that the determinant of a Schur operator leaves
/// out.
MonomialFactory diagonal_determinant(const Quarks& quarks, int flavours);

/// The monomial of det M of one domain-wall flavour, divided by det M at mass 1, by the exact one-flavour
/// algorithm (EOFA). The mass must lie between 0 and 1, and ls must be even.
MonomialFactory eofa_flavour(const Quarks& quarks, const MonomialSolves& solves);

}  // namespace ql
