// The prolongator P, from coarse fields to fine ones: some vectors, cut into aggregates and orthonormal in
// each.
#pragma once

#include <array>
#include <vector>

#include "kernels/abi/matrices.hpp"
#include "solvers/multigrid/coarse_stencil.hpp"

namespace ql {

/// Fields have 32 bits. A fine one may hold one parity of the vectors' sites, and is taken for zero on the
/// other. Only what allocates is collective: construction, and the first use with more sources than before.
class Prolongator {
 public:
  enum class Chirality {
    joint,
    /// Each vector gives two columns, so that gamma5 P = P diag(1, -1).
    split,
  };

  /// The sources of `vectors` are the vectors. Where they are dependent, rounding noise completes them.
  Prolongator(const Aggregates& aggregates, Field vectors, Chirality chirality);

  const Aggregates& aggregates() const { return aggregates_; }
  /// The numbers in an aggregate of a coarse field.
  int rows() const { return chiralities_ * basis_.shape().sources; }
  FieldShape coarse_shape(int sources) const { return aggregates_.shape(rows(), sources); }
  FieldShape fine_shape(int sources) const { return basis_.shape().with_sources(sources); }

  /// coarse = P^dagger fine
  void restrict_to_coarse(FieldSpan coarse, FieldView fine);
  /// fine = P coarse
  void prolong(FieldSpan fine, FieldView coarse, Result result = Result::overwritten);

  /// Sets a field of one source to one of the vectors as they were given.
  void recall(FieldSpan fine, int vector);
  int vectors() const { return basis_.shape().sources; }

 private:
  /// Vectors of one part of the team whose lanes lie in the same aggregates. So each lane has one set of
  /// weights.
  struct Bundle {
    Range steps;
    std::vector<int> aggregates;
  };
  struct Lane {
    int bundle, lane;
  };
  struct Parity {
    std::vector<std::int32_t> vectors;
    std::vector<Bundle> bundles;
    /// By part.
    std::vector<Range> shares;
    /// By slot.
    std::vector<std::vector<Lane>> lanes;
  };

  Parity bundles_of(Sites parity) const;
  void orthonormalise();
  /// For one bundle.
  abi::Transfer transfer(FieldView fine, Sites parity, std::int64_t bundle, Result result) const;
  void reserve_weights(int sources);

  Aggregates aggregates_;
  Field basis_;
  int chiralities_;
  std::array<Parity, 2> parities_;
  /// Of every bundle of a parity.
  Buffer weights_;
  int weighted_sources_ = 0;
  /// P^dagger times the vectors as given.
  Field given_;
};

}  // namespace ql
