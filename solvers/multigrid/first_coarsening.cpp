#include "solvers/multigrid/first_coarsening.hpp"

#include "solvers/eigen/spectrum.hpp"

namespace ql {
namespace {

/// Returns the vectors as the sources of one field. The vectors of a Schur operator are completed on the other
/// parity by back-substitution with a zero source.
Field joined(const FineMatrix& matrix, VectorSet& vectors) {
  const Sites sites = matrix.root.sites();
  const FieldShape shape = vectors.shape().on(matrix.squared ? sites : Sites::all);
  Field all(vectors.lattice(), shape.with_sources(vectors.size()));
  const Field one(vectors.lattice(), shape);
  const Field zeros(vectors.lattice(), shape);
  for (int i = vectors.size() - 1; i >= 0; vectors.resize(i--)) {
    copy(one[sites], vectors[i]);
    if (!matrix.squared) matrix.root.dirac.even_odd().back_substitute(one, sites, zeros, matrix.root.dagger);
    copy_sources(all, i, one, 0, 1);
  }
  return all;
}

}  // namespace

FirstCoarsening::FirstCoarsening(const FineMatrix& matrix, VectorSet vectors, const Coord& block)
    : sites_(matrix.root.sites()),
      prolongator_(Aggregates(vectors.lattice(), block), joined(matrix, vectors),
                   matrix.squared ? Prolongator::Chirality::joint : Prolongator::Chirality::split) {}

VectorSet FirstCoarsening::vectors() {
  VectorSet given(prolongator_.aggregates().lattice(), prolongator_.fine_shape(1).on(sites_));
  given.resize(prolongator_.vectors());
  for (int i = 0; i < given.size(); ++i) prolongator_.recall(given[i], i);
  return given;
}

void FirstCoarsening::coarsen(const FineMatrix& matrix) {
  coarsening_.reset();
  // The temporaries have many sources, and are freed when this is done.
  Workspace passing(matrix.root.dirac.lattice());
  FineMatrix coarsened{matrix.root, matrix.squared, passing};
  if (matrix.squared) {
    const auto noise = passing.borrow(matrix.shape(Precision::f32));
    start_noise(noise, 0);
    bound_ = SpectrumEstimate(coarsened, noise, passing).bound();
    noise.lattice().log()(LogLevel::info, "multigrid: the spectrum ends below {:.4g}", bound_);
  } else {
    coarsened.root.kind = FullOperator{};
  }
  coarsening_ = std::make_unique<Coarsening>(prolongator_, coarsened.by_source(), coarsened_reach(matrix));
}

void FirstCoarsening::follow(const FineMatrix& matrix, const CoarseSettings& settings) {
  const DiracOperator& dirac = matrix.root.dirac;
  const Identity now = dirac.identity();
  if (now == solved_ && settings == settings_) return;
  solved_.reset();
  MassShift shift;
  if (!coarsening_ || now != coarsened_) {
    if (const auto known = coarsening_ && !matrix.squared ? dirac.shift_since(coarsened_) : std::nullopt) {
      shift = *known;
    } else {
      coarsen(matrix);
      coarsened_ = now;
    }
  }
  if (matrix.root.dagger == Dagger::yes) shift.twisted_mass = -shift.twisted_mass;
  coarsening_->make_solver(shift, settings);
  solved_ = now;
  settings_ = settings;
}

}  // namespace ql
