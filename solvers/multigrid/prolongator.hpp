// The transfer between the lattice itself and its first coarse grid.
#pragma once

#include <array>
#include <vector>

#include "kernels/abi/matrices.hpp"
#include "solvers/multigrid/transfer.hpp"

namespace ql {

/// A fine field may hold only one parity of the vectors' sites, and is then taken for zero on the other. Only
/// the calls that allocate are collective: the constructor, and the first use with more sources than before.
class Prolongator final : public Transfer {
 public:
  enum class Chirality {
    joint,
    /// Each vector gives two columns, so that gamma5 P = P diag(1, -1).
    split,
  };

  /// Each source of `vectors` is one near-null vector. Where they are linearly dependent, rounding noise
  /// completes them.
  Prolongator(const Aggregates& aggregates, Field vectors, Chirality chirality);

  const Aggregates& aggregates() const override { return aggregates_; }
  int rows() const override { return chiralities_ * basis_.shape().sources; }
  FieldShape fine_shape(int sources) const override { return basis_.shape().with_sources(sources); }
  void restrict_to_coarse(FieldSpan coarse, FieldView fine) override;
  void prolong(FieldSpan fine, FieldView coarse, Result result) override;
  FieldView coarse_vectors() const override { return given_; }

  /// Sets a field of one source to one of the vectors as they were given.
  void recall(FieldSpan fine, int vector);
  int vectors() const { return basis_.shape().sources; }

 private:
  /// The tables of abi::Transfer for one parity. Each bundle lies within one thread's range of vectors.
  struct Bundles {
    Buffer vectors, first_vectors, aggregates, members, first_members;
    /// The bundles of each thread.
    std::vector<Range> shares;
  };

  Bundles bundles_of(Sites parity) const;
  void orthonormalise();
  /// Runs a kernel on the bundles of one parity, and returns the arguments that it was given.
  abi::Transfer run(void (*kernel)(const abi::Transfer&, Range), FieldView fine, Sites parity, FieldView coarse,
                    Result result);

  Aggregates aggregates_;
  Field basis_;
  int chiralities_;
  std::array<Bundles, 2> bundles_;
  /// The weights of every bundle of one parity.
  Buffer weights_;
  int weighted_sources_ = 0;
  /// P^dagger times the vectors as given.
  Field given_;
};

}  // namespace ql
