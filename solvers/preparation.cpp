#include "solvers/preparation.hpp"

#include <algorithm>

#include "io/draft_file.hpp"
#include "solvers/eigen/deflation.hpp"
#include "solvers/eigen/lanczos.hpp"
#include "solvers/fallbacks.hpp"

namespace ql {
namespace {

void require_multigrid(const SolverSettings& settings) {
  if (settings.method != Method::multigrid) refuse("only method=multigrid has a set-up to read or write");
}

}  // namespace

Preparation::Preparation() = default;
Preparation::Preparation(Preparation&&) noexcept = default;
Preparation::~Preparation() = default;

bool Preparation::takes_two_solves(const Posed& system, const SolverSettings& settings) const {
  return system.shift && system.matrix.dirac.multigrid_parts() != nullptr &&
         !settings.multigrid.need_normal_matrix() && !multigrid_.is_for_normal_matrix();
}

FineMatrix Preparation::multigrid_matrix(DiracOperator& dirac, const SolverSettings& settings,
                                         Workspace& workspace, bool is_stored_normal) const {
  // This refuses an action that has no multigrid.
  dirac.identity();
  Posed system = iterated(dirac, settings);
  if (!takes_two_solves(system, settings) || is_stored_normal)
    return {system.matrix, system.shift || dirac.multigrid_parts() == nullptr, workspace};
  if (system.matrix.sites() == Sites::all) system.matrix.kind = SchurOperator{settings.schur.parity};
  return {system.matrix, false, workspace};
}

Multigrid::Work Preparation::multigrid_work(DiracOperator& dirac, const SolverSettings& settings) {
  if (!multigrid_.exists()) return Multigrid::Work::set_up;
  Workspace passing(dirac.lattice());
  return multigrid_.work_for(multigrid_matrix(dirac, settings, passing), settings.multigrid);
}

SolverSettings Preparation::prepare(DiracOperator& dirac, SolverSettings settings, Modes modes) {
  // This workspace is local, so that its temporary fields are freed when the preparation is done.
  Workspace passing(dirac.lattice());
  if (settings.method == Method::multigrid) {
    const FineMatrix matrix = multigrid_matrix(dirac, settings, passing);
    multigrid_.prepare(matrix, settings.multigrid);
    // This builds the coarse operators and their solvers, which later cycles use again.
    multigrid_.cycle(matrix, first_multigrid_precision(dirac, settings));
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
  multigrid_.read(path,
                  multigrid_matrix(dirac, settings, passing, holds_normal_setup(path, dirac.lattice().comm())),
                  settings.multigrid);
  prepare(dirac, settings);
}

void Preparation::write_setup(const std::string& path, Overwrite overwrite, DiracOperator& dirac,
                              const SolverSettings& settings) {
  require_multigrid(settings);
  require_writable(dirac.lattice().comm(), path, {overwrite, FileKind::setup});
  prepare(dirac, settings);
  Workspace passing(dirac.lattice());
  multigrid_.write(path, overwrite, multigrid_matrix(dirac, settings, passing));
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

void Preparation::improve(const Problem& problem, Workspace& workspace) const {
  deflation_->improve(problem, workspace);
}

}  // namespace ql
