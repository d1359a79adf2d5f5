// Dense algebra on the small matrices of a set-up. The sources of a coarse field are the columns of a matrix at
// each of its sites. The work is done in the back end's memory, and spare vectors stay zero. Everything is
// collective.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "lattice/blas/sums.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// The columns of a coarse field from one of them on.
template <class View>
struct Columns {
  View field;
  int first = 0;
};

/// Describes out = scale (in, or its adjoint) + added, for square matrices.
struct Placing {
  int rows;
  bool adjoint = false;
  double scale = 1;
  /// A further factor on the entries that join the two chiralities.
  double between_chiralities = 1;
  /// This is added on the diagonal of the upper chirality, and its conjugate on that of the lower.
  Complex added = 0;
  /// If this is given, the matrix of each site begins so many columns further on in `out`.
  std::span<const std::int32_t> shifts{};
  /// If this is given, only that site is written, and no other rank need take part.
  std::optional<int> only_site{};
};

/// Without `in`, only the added diagonal is written. `out` must not be `in`.
void place(Columns<FieldSpan> out, const std::optional<Columns<FieldView>>& in, const Placing& how);

/// A singular matrix gives numbers that are not finite.
void invert_at_sites(FieldSpan squares);

/// One pass towards orthonormal vectors, as abi::FactoriseGrams describes it.
struct GramPass {
  int chiralities;
  double defect_limit, shift;
  bool starts;
};
/// Returns the largest defect of any site on any rank.
double factorise_grams(FieldSpan gram, FieldSpan weights, const GramPass& pass);

/// Orthonormalises the vectors, separately in each chirality, over the sites that `members` lists for each site
/// of `adjoints`. abi::OrthonormaliseMembers says where the results go.
void orthonormalise_members(FieldSpan basis, FieldSpan adjoints, FieldView vectors,
                            std::span<const std::int32_t> members);

/// The upper triangle of the sum of A^dagger A over the sites of all ranks, in 64 bits.
Eigen::MatrixXcd summed_gram(FieldView matrices, int rows);

/// The columns form as many blocks B_k as the matrix has rows, and B_j becomes the sum of B_k matrix_kj. Given
/// `phases`, each B_k is first multiplied by the conjugate of the first number of their source k.
void mix_blocks(FieldSpan blocks, int rows, const Eigen::MatrixXcd& matrix,
                const std::optional<FieldView>& phases = {});

}  // namespace ql
