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

/// The matrix is a normal one, or the Schur operator of an M with mass terms. Everything here is collective.
class Multigrid {
 public:
  Multigrid();
  Multigrid(Multigrid&&) noexcept;
  ~Multigrid();

  /// Brings the set-up up to date, and does nothing if nothing has changed. The near-null vectors are kept if
  /// only the operator's parameters have changed, and are refreshed if the links have changed a little.
  void prepare(const FineMatrix& matrix, const MultigridChoices& choices);
  /// Prepares the set-up from the vectors of a file. If that is refused, the old set-up stays.
  void read(const std::string& path, const FineMatrix& matrix, const MultigridChoices& choices);

  // These need a set-up that is prepared.
  void write(const std::string& path, Overwrite overwrite);
  OuterMethod outer() const { return settings_.outer; }
  /// The preconditioner, with its smoother in this precision.
  std::unique_ptr<Preconditioner> cycle(const FineMatrix& matrix, Precision precision);

 private:
  void adopt(VectorSet vectors, const FineMatrix& matrix, const MultigridSettings& settings);

  std::unique_ptr<FirstCoarsening> level_;
  MultigridSettings settings_{};
  /// These four describe the vectors as they were when they were made.
  std::string matrix_name_;
  FieldShape shape_;
  std::int64_t links_ = 0;
  double roughness_ = 0;
  /// The number of vectors that were read from a file. It replaces the default of mg_vectors.
  std::optional<int> vectors_read_;
};

}  // namespace ql
