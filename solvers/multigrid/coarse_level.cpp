#include "solvers/multigrid/coarse_level.hpp"

#include "solvers/eigen/spectrum.hpp"

namespace ql {
namespace {

/// As the sources of one field. Those of a Schur operator get the other parity that M would give them.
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

CoarseLevel::CoarseLevel(const FineMatrix& matrix, VectorSet vectors, const Coord& block)
    : sites_(matrix.root.sites()),
      prolongator_(Aggregates(vectors.lattice(), block), joined(matrix, vectors),
                   matrix.squared ? Prolongator::Chirality::joint : Prolongator::Chirality::split),
      workspace_(vectors.lattice()) {}

VectorSet CoarseLevel::vectors() {
  VectorSet given(prolongator_.aggregates().lattice(), prolongator_.fine_shape(1).on(sites_));
  given.resize(prolongator_.vectors());
  for (int i = 0; i < given.size(); ++i) prolongator_.recall(given[i], i);
  return given;
}

void CoarseLevel::follow(const FineMatrix& matrix, const CoarseSettings& settings) {
  const Identity now = matrix.root.dirac.identity();
  if (solver_ && now == solved_ && settings == settings_) return;
  solver_.reset();
  std::optional<MassShift> shift;
  if (coarse_ && now == coarsened_) {
    shift = MassShift{};
  } else if (coarse_ && !matrix.squared) {
    shift = matrix.root.dirac.shift_since(coarsened_);
  }
  if (!shift) {
    shift = MassShift{};
    coarse_.reset();
    // Its fields of many sources go when this is done.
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
    coarse_ = std::make_unique<CoarseOperator>(prolongator_, coarsened.by_source(), coarsened_reach(matrix));
    coarsened_ = now;
  }
  if (matrix.root.dagger == Dagger::yes) shift->twisted_mass = -shift->twisted_mass;
  switch (settings.method) {
    case CoarseMethod::dense: solver_ = dense_solver(*coarse_); break;
    case CoarseMethod::cg:
    case CoarseMethod::chebyshev: solver_ = deflated_solver(*coarse_, prolongator_, settings); break;
    case CoarseMethod::gcr: solver_ = even_odd_solver(*coarse_, *shift, settings.tolerance); break;
  }
  solved_ = now;
  settings_ = settings;
}

void CoarseLevel::correct(FieldSpan x, FieldView r, Result result) {
  const auto b = workspace_.borrow(prolongator_.coarse_shape(r.shape().sources));
  const auto e = workspace_.borrow(b.shape());
  prolongator_.restrict_to_coarse(b, r);
  solver_->solve(e, b);
  prolongator_.prolong(x, e, result);
}

}  // namespace ql
