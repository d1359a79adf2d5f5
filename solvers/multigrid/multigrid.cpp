#include "solvers/multigrid/multigrid.hpp"

#include "operators/iteration_gauge.hpp"
#include "solvers/multigrid/finest_level.hpp"
#include "solvers/multigrid/near_null.hpp"
#include "solvers/multigrid/setup_file.hpp"

namespace ql {
namespace {

/// If new links raise the roughness of the near-null vectors by this much, the vectors are not worth
/// refreshing, and new ones are made.
constexpr double most_roughening = 0.1;
constexpr std::string_view normal_suffix = "-normal";

/// Returns the name of the matrix. Set-up files store this name.
std::string name_of(const FineMatrix& matrix) {
  const LinearOperator& root = matrix.root;
  const std::optional<SchurForm> form = root.schur_form();
  return fmt::format("{}{}{}{}", sites_name(root.sites()),
                     form ? std::array{"-asymmetric", "-symmetric", "-balanced"}[static_cast<int>(*form)] : "",
                     root.dagger == Dagger::yes ? "-dagger" : "", matrix.squared ? normal_suffix : "");
}

/// The matrix whose near-null vectors are kept. Those of M serve its adjoint too, because they are split by
/// chirality.
FineMatrix for_vectors(const FineMatrix& matrix) {
  if (matrix.squared) return matrix;
  return {{matrix.root.dirac, SchurOperator{matrix.root.sites()}}, false, matrix.workspace};
}

/// Turns the vectors that are kept into those of the matrix itself, or back.
void exchange_for_adjoint(const VectorSet& vectors, const FineMatrix& matrix) {
  if (matrix.squared || matrix.root.dagger == Dagger::no) return;
  for (int i = 0; i < vectors.size(); ++i) scale_chiralities(vectors[i], 1, -1);
}

void enter_gauge(const VectorSet& vectors, const IterationGauge& gauge) {
  for (int i = 0; i < vectors.size(); ++i) gauge.enter(vectors[i]);
}

void require_supported(Lattice& lattice) {
  if (lattice.settings().reproducible)
    fail(Status::unsupported,
         "method=multigrid cannot be reproducible=on, since its blocks and sums depend on the ranks and "
         "threads");
  lattice.require_sound(KernelFamily::matrices);
}

}  // namespace

Multigrid::Multigrid() = default;
Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid::~Multigrid() = default;

void Multigrid::forget() {
  level_.reset();
  rotation_.reset();
}

MultigridSettings Multigrid::settings_for(const FineMatrix& matrix, MultigridChoices choices) const {
  require_supported(matrix.root.dirac.lattice());
  if (!choices.vectors) choices.vectors = vectors_read_;
  return complete_choices(choices, matrix);
}

VectorSet Multigrid::vectors(Lattice& lattice, int count) {
  VectorSet some(lattice, shape_);
  some.resize(count);
  level_->recall(some);
  for (int i = 0; i < count && rotation_; ++i) rotation_->rotate(some[i], Dagger::yes);
  return some;
}

double Multigrid::sampled_roughness(const FineMatrix& matrix) {
  const IterationGauge gauge(matrix.root.dirac);
  const VectorSet sample = vectors(matrix.root.dirac.lattice(), std::min(settings_.basis.vectors, 2));
  enter_gauge(sample, gauge);
  return roughness(sample, for_vectors(matrix));
}

void Multigrid::adopt(std::unique_ptr<FirstCoarsening> level, const FineMatrix& matrix,
                      const MultigridSettings& settings) {
  forget();
  settings_ = settings;
  normal_name_ = matrix.squared ? name_of(matrix) : "";
  shape_ = matrix.shape(Precision::f32);
  links_ = matrix.root.dirac.identity().links;
  rotation_ = IterationGauge(matrix.root.dirac).frozen();
  nearby_links_.reset();
  level_ = std::move(level);
  roughness_ = sampled_roughness(matrix);
}

Multigrid::Work Multigrid::work_for(const FineMatrix& matrix, const MultigridChoices& choices) {
  if (settings_for(matrix, choices).basis != settings_.basis || matrix.shape(Precision::f32) != shape_ ||
      (matrix.squared ? name_of(matrix) : "") != normal_name_)
    forget();
  if (!level_) return Work::set_up;
  const std::int64_t links = matrix.root.dirac.identity().links;
  if (links == links_) return level_->serves(matrix) ? Work::none : Work::coarse_operator;
  if (links != nearby_links_ && !(sampled_roughness(matrix) < roughness_ + most_roughening)) {
    forget();
    return Work::set_up;
  }
  nearby_links_ = links;
  return Work::refresh;
}

void Multigrid::prepare(const FineMatrix& matrix, const MultigridChoices& choices) {
  Lattice& lattice = matrix.root.dirac.lattice();
  const MultigridSettings settings = settings_for(matrix, choices);
  const Work work = work_for(matrix, choices);
  const IterationGauge gauge(matrix.root.dirac);
  if (work == Work::set_up) {
    lattice.log()(LogLevel::info, "multigrid: setting up with {}", describe(settings));
    adopt(new_coarsening(for_vectors(matrix), settings), matrix, settings);
  } else if (work == Work::refresh) {
    lattice.log()(LogLevel::info, "multigrid: refreshing the set-up for new links");
    VectorSet all = vectors(lattice, settings.basis.vectors);
    std::unique_ptr<FirstCoarsening> level = std::move(level_);
    enter_gauge(all, gauge);
    refresh_vectors(all, for_vectors(matrix), settings.smoother);
    level->renew(matrix, all);
    adopt(std::move(level), matrix, settings);
  }
  settings_ = settings;
}

void Multigrid::read(const std::string& path, const FineMatrix& matrix, const MultigridChoices& choices) {
  Lattice& lattice = matrix.root.dirac.lattice();
  require_supported(lattice);
  const VectorSet stored = read_setup(path, {name_of(matrix), matrix.root.dirac.identity().links}, lattice,
                                      matrix.shape(Precision::f32));
  MultigridChoices own = choices;
  if (own.vectors.value_or(stored.size()) != stored.size())
    fail(Status::mismatch, "{}: the set-up has {} vectors, but mg_vectors is {}", path, stored.size(),
         *own.vectors);
  own.vectors = stored.size();
  const MultigridSettings settings = complete_choices(own, matrix);
  lattice.log()(LogLevel::info, "multigrid: using the vectors of a file with {}", describe(settings));
  const IterationGauge gauge(matrix.root.dirac);
  exchange_for_adjoint(stored, matrix);
  enter_gauge(stored, gauge);
  forget();
  adopt(std::make_unique<FirstCoarsening>(matrix, stored, settings.basis.block), matrix, settings);
  vectors_read_ = own.vectors;
}

void Multigrid::write(const std::string& path, Overwrite overwrite, const FineMatrix& matrix) {
  const VectorSet all = vectors(matrix.root.dirac.lattice(), settings_.basis.vectors);
  exchange_for_adjoint(all, matrix);
  write_setup(path, overwrite, {name_of(matrix), links_}, all);
}

std::unique_ptr<Preconditioner> Multigrid::cycle(const FineMatrix& matrix, Precision precision) {
  const IterationGauge gauge(matrix.root.dirac);
  return finest_level(matrix, *level_, settings_, precision);
}

bool holds_normal_setup(const std::string& path, Communicator& comm) {
  return stored_matrix(path, comm).ends_with(normal_suffix);
}

}  // namespace ql
