// A multigrid set-up, which follows the changes of its operator with as little work as it can.
#pragma once

#include <memory>
#include <string>

#include "io/draft_file.hpp"
#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

class FirstCoarsening;
class VectorSet;

/// The matrix is a normal one, or a Schur operator of an M that has MultigridParts. One set-up serves both
/// forms of that Schur operator, and their adjoints. Everything here is collective.
class Multigrid {
 public:
  Multigrid();
  Multigrid(Multigrid&&) noexcept;
  ~Multigrid();

  /// What must be done before the set-up serves a matrix. The near-null vectors are kept if only the operator's
  /// parameters have changed, and are refreshed if the links have changed a little.
  enum class Work { none, coarse_operator, refresh, set_up };
  /// Finds that out, and frees a set-up that is of no more use.
  Work work_for(const FineMatrix& matrix, const MultigridChoices& choices);
  /// Does that work.
  void prepare(const FineMatrix& matrix, const MultigridChoices& choices);
  /// Prepares the set-up from the vectors of a file. If that is refused, the old set-up stays.
  void read(const std::string& path, const FineMatrix& matrix, const MultigridChoices& choices);

  /// Frees the set-up.
  void forget();

  bool exists() const { return level_ != nullptr; }
  /// Whether there is a set-up, and it is for a normal matrix.
  bool is_for_normal_matrix() const { return exists() && !normal_name_.empty(); }

  // These need a set-up that is prepared.
  void write(const std::string& path, Overwrite overwrite, const FineMatrix& matrix);
  const MultigridSettings& settings() const { return settings_; }
  /// The preconditioner, with its smoother in this precision.
  std::unique_ptr<Preconditioner> cycle(const FineMatrix& matrix, Precision precision);

 private:
  MultigridSettings settings_for(const FineMatrix& matrix, MultigridChoices choices) const;
  /// The first so many near-null vectors, in the gauge in which the links were given.
  VectorSet vectors(Lattice& lattice, int count);
  /// The roughness of the first few vectors on the present links.
  double sampled_roughness(const FineMatrix& matrix);
  /// Keeps a coarsening that has been made for the present links, and notes what it was made for.
  void adopt(std::unique_ptr<FirstCoarsening> level, const FineMatrix& matrix,
             const MultigridSettings& settings);

  std::unique_ptr<FirstCoarsening> level_;
  MultigridSettings settings_{};
  /// These five describe the vectors as they were when they were made. The name is that of a normal matrix, and
  /// is empty for any other. The rotation took them to the gauge in which they are kept, and may be null.
  std::string normal_name_;
  FieldShape shape_;
  std::int64_t links_ = 0;
  double roughness_ = 0;
  std::unique_ptr<ColourRotation> rotation_;
  /// The checksum of the latest other links that were found to be near those.
  std::optional<std::int64_t> nearby_links_;
  /// The number of vectors that were read from a file. It replaces the default of mg_vectors.
  std::optional<int> vectors_read_;
};

/// Whether a set-up file holds the vectors of a normal matrix. Collective.
bool holds_normal_setup(const std::string& path, Communicator& comm);

}  // namespace ql
