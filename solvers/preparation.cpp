#include "solvers/preparation.hpp"

#include <algorithm>

#include "io/draft_file.hpp"
#include "solvers/eigen/deflation.hpp"
#include "solvers/eigen/lanczos.hpp"

namespace ql {
namespace {

FineMatrix for_multigrid(const Posed& system, Workspace& workspace) {
  // This refuses an action that has no multigrid.
  system.matrix.dirac.identity();
  return {system.matrix, system.shift || !system.matrix.dirac.coarsens_directly(), workspace};
}

void require_multigrid(const SolverSettings& settings) {
  if (settings.method != Method::multigrid) refuse("only method=multigrid has a set-up to read or write");
}

}  // namespace

Preparation::Preparation() = default;
Preparation::Preparation(Preparation&&) noexcept = default;
Preparation::~Preparation() = default;

SolverSettings Preparation::prepare(DiracOperator& dirac, SolverSettings settings, Modes modes) {
  // This workspace is local, so that its temporary fields are freed when the preparation is done.
  Workspace passing(dirac.lattice());
  if (settings.method == Method::multigrid) {
    multigrid_.prepare(for_multigrid(iterated(dirac, settings), passing), settings.multigrid);
    return settings;
  }
  settings.low_modes = low_modes_ == LowModes::given ? LowModes::given
                       : settings.deflate > 0        ? LowModes::found
                                                     : LowModes::none;
  if (settings.low_modes == LowModes::none) return settings;

  const FineMatrix matrix{iterated(dirac, settings).matrix, true, passing};
  const FieldShape shape = matrix.shape(Precision::f64);
  const bool same_shape = deflation_ && deflation_->vectors().shape() == shape;
  if (settings.low_modes == LowModes::given) {
    if (!same_shape) refuse("the vectors to deflate were given for another ls");
    if (!deflation_->fits(matrix)) deflation_->fit(matrix);
  } else if (!same_shape || deflation_->vectors().size() != settings.deflate || !deflation_->fits(matrix)) {
    deflation_.reset();
    bicgstab_wins_.reset();
    if (modes == Modes::only_if_at_hand) return settings;
    // The modes need about the solve's own tolerance, because their error reappears in the residual once that
    // has fallen to the same size.
    const LanczosSettings lanczos{
        settings.deflate, matrix.dimension(), std::clamp(settings.tolerance, 1e-13, 1e-6),
        std::int64_t{settings.max_iterations} * settings.deflate, LanczosSettings::Repeated::as_found};
    deflation_ =
        std::make_unique<Deflation>(lowest_modes(matrix, dirac.lattice(), shape, lanczos).vectors, matrix);
  }
  return settings;
}

void Preparation::read_setup(const std::string& path, DiracOperator& dirac, const SolverSettings& settings) {
  require_multigrid(settings);
  Workspace passing(dirac.lattice());
  multigrid_.read(path, for_multigrid(iterated(dirac, settings), passing), settings.multigrid);
}

void Preparation::write_setup(const std::string& path, Overwrite overwrite, DiracOperator& dirac,
                              const SolverSettings& settings) {
  require_multigrid(settings);
  require_writable(dirac.lattice().comm(), path, {overwrite, FileKind::setup});
  prepare(dirac, settings);
  multigrid_.write(path, overwrite);
}

FieldShape Preparation::mode_shape(DiracOperator& dirac, const SolverSettings& settings) {
  return dirac.shape(Precision::f64, iterated(dirac, settings).matrix.sites(), 1);
}

void Preparation::deflate(VectorSet vectors, DiracOperator& dirac, const SolverSettings& settings) {
  if (vectors.size() == 0) {
    deflation_.reset();
    low_modes_ = LowModes::none;
    return;
  }
  require_deflatable(settings);
  SolverSettings own = settings;
  own.low_modes = LowModes::given;
  Workspace passing(dirac.lattice());
  deflation_ =
      std::make_unique<Deflation>(std::move(vectors), FineMatrix{iterated(dirac, own).matrix, true, passing});
  low_modes_ = LowModes::given;
  bicgstab_wins_.reset();
}

std::unique_ptr<Preconditioner> Preparation::cycle(const Problem& problem, Precision precision,
                                                   Workspace& workspace) {
  return multigrid_.cycle(for_multigrid({problem.matrix, problem.shift}, workspace), precision);
}

void Preparation::improve(const Problem& problem, Workspace& workspace) const {
  deflation_->improve(problem, workspace);
}

}  // namespace ql
