#include "solvers/multigrid/first_coarsening.hpp"

#include "lattice/field/batches.hpp"
#include "solvers/eigen/spectrum.hpp"
#include "solvers/multigrid/galerkin.hpp"

namespace ql {
namespace {

/// Makes the vectors the sources of one field. The vectors of a Schur operator are completed on the other
/// parity by back-substitution with a zero source.
void join(FieldSpan all, const FineMatrix& matrix, const VectorSet& vectors) {
  const Sites sites = matrix.root.sites();
  const Field one(vectors.lattice(), all.shape().with_sources(1));
  const Field zeros(vectors.lattice(), one.shape());
  for (int i = 0; i < vectors.size(); ++i) {
    copy(one[sites], vectors[i]);
    if (!matrix.squared) matrix.root.dirac.even_odd().back_substitute(one, sites, zeros, Dagger::no);
    copy_sources(all, i, one, 0, 1);
  }
}

Field joined(const FineMatrix& matrix, const VectorSet& vectors) {
  const FieldShape shape = vectors.shape().with_sources(vectors.size());
  Field all(vectors.lattice(), matrix.squared ? shape : shape.on(Sites::all));
  join(all, matrix, vectors);
  return all;
}

/// Near maximal twist the coarsest solve is slow. Four times a small twisted mass there halves its steps, and
/// costs few outer iterations or none. A large one makes that solve short enough by itself, and raising it
/// would double the outer iterations.
double coarsest_twist(double twisted_mass, DiracOperator& dirac) {
  const double large = 0.02 * std::abs(dirac.diagonal_parts()->coefficients().hopping);
  const double size = std::abs(twisted_mass);
  return std::copysign(std::clamp(large - size, 0.0, 3 * size), twisted_mass);
}

}  // namespace

FirstCoarsening::FirstCoarsening(const FineMatrix& matrix, const VectorSet& vectors, const Coord& block)
    : prolongator_(Aggregates(vectors.lattice(), block), joined(matrix, vectors),
                   matrix.squared ? Prolongator::Chirality::joint : Prolongator::Chirality::split) {}

void FirstCoarsening::renew(const FineMatrix& matrix, const VectorSet& vectors) {
  // The old coarse grids are freed only when the new ones can take over their memory.
  coarsened_.reset();
  prolongator_.renew([&](FieldSpan all) { join(all, matrix, vectors); });
}

void FirstCoarsening::recall(const VectorSet& vectors) {
  const std::vector<Batch> batches = even_batches(vectors.size(), 6);
  const Field some(vectors.lattice(), vectors.shape().with_sources(batches.front().count));
  for (const Batch batch : batches) {
    prolongator_.recall(some, batch.first);
    for (int i = 0; i < batch.count; ++i) copy_sources(vectors[batch.first + i], 0, some, i, 1);
  }
}

void FirstCoarsening::coarsen(const FineMatrix& matrix) {
  coarsened_.reset();
  corrections_.clear();
  coarsening_.reset();
  DiracOperator& dirac = matrix.root.dirac;
  if (!matrix.squared) {
    coarsening_ =
        std::make_unique<Coarsening>(prolongator_, galerkin_of_dirac(prolongator_, *dirac.multigrid_parts()));
    return;
  }
  // The temporaries have many sources, and are freed when this is done.
  Workspace passing(dirac.lattice());
  const FineMatrix square{matrix.root, true, passing};
  const auto noise = passing.borrow(matrix.shape(Precision::f32));
  start_noise(noise, 0);
  bound_ = SpectrumEstimate(square, noise, passing).bound();
  dirac.lattice().log()(LogLevel::info, "multigrid: the spectrum ends below {:.4g}", bound_);
  coarsening_ = std::make_unique<Coarsening>(prolongator_,
                                             galerkin_by_waves(prolongator_, square, coarsened_reach(matrix)));
}

std::optional<MassShift> FirstCoarsening::shift_to(const FineMatrix& matrix) const {
  if (!coarsened_) return {};
  if (matrix.root.dirac.identity() == *coarsened_) return MassShift{};
  return matrix.squared ? std::nullopt : matrix.root.dirac.shift_since(*coarsened_);
}

Correction& FirstCoarsening::correction(const FineMatrix& matrix, CoarseSettings settings) {
  const std::optional<MassShift> shift = shift_to(matrix);
  if (!shift) {
    coarsen(matrix);
    coarsened_ = matrix.root.dirac.identity();
  }
  if (!matrix.squared) {
    const double given = matrix.root.dirac.multigrid_parts()->twisted_masses().mean();
    const double wanted = matrix.root.dagger == Dagger::yes ? -given : given;
    settings.shift = shift.value_or(MassShift{});
    settings.shift.twisted_mass += wanted - given;
    settings.coarsest_twist = coarsest_twist(wanted, matrix.root.dirac);
  }
  const auto known = std::ranges::find(corrections_, settings, [](const auto& entry) { return entry.first; });
  if (known != corrections_.end()) {
    corrections_.splice(corrections_.begin(), corrections_, known);
  } else {
    // A normal system with a twisted mass alternates between two corrections.
    corrections_.resize(std::min<std::size_t>(corrections_.size(), matrix.squared ? 0 : 1));
    corrections_.emplace_front(settings, coarsening_->correction(settings));
  }
  return *corrections_.front().second;
}

}  // namespace ql
