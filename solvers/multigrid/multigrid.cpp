#include "solvers/multigrid/multigrid.hpp"

#include "solvers/multigrid/finest_level.hpp"
#include "solvers/multigrid/near_null.hpp"
#include "solvers/multigrid/setup_file.hpp"

namespace ql {
namespace {

/// If new links raise the roughness of the near-null vectors by this much, the vectors are not worth
/// refreshing, and new ones are made.
constexpr double most_roughening = 0.1;

/// Returns the name of the matrix. Set-up files store this name.
std::string name_of(const FineMatrix& matrix) {
  const LinearOperator& root = matrix.root;
  const std::optional<SchurForm> form = root.schur_form();
  return fmt::format("{}{}{}{}", sites_name(root.sites()),
                     form ? std::array{"-asymmetric", "-symmetric", "-balanced"}[static_cast<int>(*form)] : "",
                     root.dagger == Dagger::yes ? "-dagger" : "", matrix.squared ? "-normal" : "");
}

void require_supported(Lattice& lattice) {
  if (lattice.settings().reproducible)
    fail(Status::unsupported,
         "method=multigrid cannot be reproducible=on, since its blocks and sums depend on the ranks and "
         "threads");
  matrix_kernels(lattice.backend());
  lattice.require_sound(KernelFamily::matrices);
}

}  // namespace

Multigrid::Multigrid() = default;
Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid::~Multigrid() = default;

void Multigrid::adopt(VectorSet vectors, const FineMatrix& matrix, const MultigridSettings& settings) {
  level_.reset();
  settings_ = settings;
  matrix_name_ = name_of(matrix);
  shape_ = vectors.shape();
  links_ = matrix.root.dirac.identity().links;
  roughness_ = roughness(vectors, matrix);
  level_ = std::make_unique<FirstCoarsening>(matrix, std::move(vectors), settings.basis.block);
}

void Multigrid::prepare(const FineMatrix& matrix, const MultigridChoices& choices) {
  Lattice& lattice = matrix.root.dirac.lattice();
  require_supported(lattice);
  MultigridChoices own = choices;
  if (!own.vectors) own.vectors = vectors_read_;
  const MultigridSettings settings = complete_choices(own, matrix);
  if (settings.basis != settings_.basis || name_of(matrix) != matrix_name_ ||
      matrix.shape(Precision::f32) != shape_)
    level_.reset();

  if (level_ && matrix.root.dirac.identity().links != links_) {
    VectorSet vectors = level_->vectors();
    level_.reset();
    if (roughness(vectors, matrix) < roughness_ + most_roughening) {
      lattice.log()(LogLevel::info, "multigrid: refreshing the set-up for new links");
      refresh_vectors(vectors, matrix);
      adopt(std::move(vectors), matrix, settings);
    }
  }
  if (!level_) {
    lattice.log()(LogLevel::info, "multigrid: setting up with {}", describe(settings));
    adopt(near_null_vectors(matrix, settings), matrix, settings);
  }
  settings_ = settings;
  level_->follow(matrix, settings.coarse);
}

void Multigrid::read(const std::string& path, const FineMatrix& matrix, const MultigridChoices& choices) {
  Lattice& lattice = matrix.root.dirac.lattice();
  require_supported(lattice);
  VectorSet vectors = read_setup(path, {name_of(matrix), matrix.root.dirac.identity().links}, lattice,
                                 matrix.shape(Precision::f32));
  MultigridChoices own = choices;
  if (own.vectors.value_or(vectors.size()) != vectors.size())
    fail(Status::mismatch, "{}: the set-up has {} vectors, but mg_vectors is {}", path, vectors.size(),
         *own.vectors);
  own.vectors = vectors.size();
  const MultigridSettings settings = complete_choices(own, matrix);
  lattice.log()(LogLevel::info, "multigrid: using the vectors of a file with {}", describe(settings));
  adopt(std::move(vectors), matrix, settings);
  vectors_read_ = own.vectors;
  level_->follow(matrix, settings.coarse);
}

void Multigrid::write(const std::string& path, Overwrite overwrite) {
  write_setup(path, overwrite, {matrix_name_, links_}, level_->vectors());
}

std::unique_ptr<Preconditioner> Multigrid::cycle(const FineMatrix& matrix, Precision precision) {
  return finest_level(matrix, *level_, settings_.smoother, precision);
}

}  // namespace ql
