// Products of coarse fields with a matrix for each site and each of its neighbours. The matrices are a coarse
// field with a source for each column of each neighbour.
#pragma once

#include <vector>

#include "lattice/stencil/stencil.hpp"
#include "solvers/multigrid/aggregates.hpp"

namespace ql {

/// Whether a product replaces the old contents of its output, or is added to them.
enum class Result { overwritten, added };

/// The shape in which such matrices have one block each, as they must in 16 bits. In 32 bits it describes the
/// same memory.
FieldShape block_for_each_matrix(const FieldShape& columns, int rows);

/// The neighbours lie at given offsets, and may be on other ranks. Everything here is collective.
class CoarseStencil {
 public:
  /// If the target is one parity, all offsets must change the parity.
  CoarseStencil(const Aggregates& aggregates, const std::vector<Coord>& offsets, int rows,
                Sites target = Sites::all);

  /// out(a) = the sum over offsets of matrices(a, offset) in(a + offset). The matrices may have 16 bits.
  void apply(FieldSpan out, FieldView matrices, FieldView in);

 private:
  Stencil& stencil_;
  PhasedPermutations permutations_;
  int rows_;
};

/// The neighbours are listed by the caller, and all lie in one array on this rank.
class ListedProduct {
 public:
  enum class Lists { separate, shared };
  /// `inputs` lists the neighbours of each of the first `outputs` vectors in turn, or else it is one list that
  /// all of them share. Collective.
  ListedProduct(Lattice& lattice, int outputs, const std::vector<int>& inputs, Lists lists);

  /// out(a) = the sum over i of matrices(a, i) in(input i of a)
  void apply(FieldSpan out, FieldView matrices, const void* in, int rows,
             Result result = Result::overwritten) const;

 private:
  Buffer vectors_, neighbours_;
  int outputs_, per_step_;
};

}  // namespace ql
