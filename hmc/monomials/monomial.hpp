// The terms that quarks add to the action. S is the Schur operator on odd sites.
#pragma once

#include <memory>
#include <optional>

#include "hmc/monomials/sea.hpp"
#include "lattice/field/random.hpp"
#include "operators/quark_force.hpp"

namespace ql {

/// The Gaussian fields of one trajectory, one after another.
class TrajectoryNoise {
 public:
  TrajectoryNoise(std::uint64_t seed, std::uint64_t trajectory) : seed_(seed), stream_(trajectory << 16) {}

  void fill(FieldSpan field) { fill_gaussian(field, seed_, RandomUse::trajectory, stream_++); }

 private:
  std::uint64_t seed_, stream_;
};

/// At the links that its sea has. All is collective.
class Term {
 public:
  virtual ~Term() = default;

  /// Draws the pseudofermions, if it has any, and returns the action.
  virtual double refresh(TrajectoryNoise& noise) = 0;
  virtual double action() = 0;
  virtual void add_force(QuarkForce& force) = 0;
  /// Whether `action` has found that the approximation behind the force no longer held. The trajectory must
  /// then be made again, and the next `refresh` allows for what was found.
  virtual bool is_outrun() const { return false; }
};

// The sea must outlive each.

/// det S^dagger S, over that of a heavier operator if there is one.
std::unique_ptr<Term> two_flavours(Sea& sea, const QuarkParameters& light,
                                   const std::optional<QuarkParameters>& heavy);

/// |det S|, by a rational function of S^dagger S. The quarks have no twist.
std::unique_ptr<Term> rational_flavour(Sea& sea, const WilsonParameters& quarks);

/// |det M_ee|^flavours, which those two leave out.
std::unique_ptr<Term> site_determinant(Sea& sea, const WilsonParameters& quarks, int flavours);

/// det M over that with the mass 1, by the exact one-flavour algorithm. The mass is between 0 and 1, and ls
/// even.
std::unique_ptr<Term> exact_flavour(Sea& sea, const MobiusParameters& quarks);

}  // namespace ql
