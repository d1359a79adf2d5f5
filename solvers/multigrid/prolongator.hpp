// The transfer between the lattice itself and its first coarse grid.
#pragma once

#include <array>
#include <vector>

#include "kernels/abi/matrices.hpp"
#include "operators/dirac_operator.hpp"
#include "solvers/multigrid/transfer.hpp"

namespace ql {

/// A fine field may hold only one parity of the vectors' sites, and is then taken for zero on the other. Only
/// the calls that allocate are collective: the constructor, `renew`, `recall`, and the first use with more
/// sources than before.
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
  void prolong_row(FieldSpan fine, FieldView coarse, int row) override;
  FieldView coarse_vectors() const override { return given_; }

  /// Calls `fill` to write other vectors in place of the present ones. After an error the prolongator is of no
  /// further use.
  void renew(FunctionRef<void(FieldSpan vectors)> fill);
  /// Sets the sources of a field to the vectors from `first` on, as Gram and Schmidt's method makes them
  /// orthonormal over the whole lattice. Sources past the last vector are zero.
  void recall(FieldSpan fine, int first);
  int vectors() const { return basis_.shape().sources; }

  /// The vectors, orthonormal in each aggregate and chirality.
  FieldView basis() const { return basis_; }
  /// Sets each aggregate's matrix in `term` to the sum over its sites that abi::GalerkinTerm describes. `lanes`
  /// covers all sites.
  void galerkin_term(FieldSpan term, MultigridParts::GalerkinKernel kernel, double diagonal_weight,
                     const abi::LaneMask* lanes);

 private:
  /// The tables of abi::Transfer for one parity. Each bundle lies within one thread's range of vectors.
  struct Bundles {
    Buffer vectors, first_vectors, aggregates, members, first_members;
    /// The bundles of each thread.
    std::vector<Range> shares;
  };

  const abi::MatrixKernels& kernels() const { return *basis_.lattice().backend().matrices; }
  Bundles bundles_of(Sites parity) const;
  void orthonormalise_in_aggregates();
  void orthonormalise_given();
  /// The arguments of the kernels for one parity, without and with a fine field.
  abi::Transfer arguments(Sites parity, FieldView coarse);
  abi::Transfer arguments(FieldView fine, Sites parity, FieldView coarse);
  void for_each_share(Sites parity, FunctionRef<void(Range bundles)> work) const;
  /// Adds the weights that a kernel has left in the lanes to the coarse field.
  void add_lanes(FieldView coarse, const abi::Transfer& args) const;

  Aggregates aggregates_;
  Field basis_;
  int chiralities_;
  std::array<Bundles, 2> bundles_;
  /// The weights of every bundle of one parity.
  Buffer weights_;
  int weighted_sources_ = 0;
  /// P^dagger times the vectors that `recall` gives.
  Field given_;
};

}  // namespace ql
