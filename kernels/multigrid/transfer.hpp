// Multigrid's restriction and prolongation: a matrix product over the sources, for each piece of each vector.
#pragma once

#include "kernels/multigrid/matrices.hpp"
#include "kernels/simd/prefetch.hpp"

namespace ql::kernels {
namespace {

/// The numbers of one source at a coarse site.
inline QL_INLINE int coarse_rows(const abi::Transfer& args) { return args.chiralities * args.basis_vectors; }

/// The number of weights in one lane of a bundle.
inline QL_INLINE std::int64_t weight_count(const abi::Transfer& args) {
  return std::int64_t{coarse_rows(args)} * args.sources;
}

/// The matrices for one piece of one vector. They cover all sources, and the basis vectors that are used.
template <class C>
struct TransferPiece {
  using Real = typename C::Real;

  QL_INLINE TransferPiece(const abi::Transfer& args, std::int64_t bundle, std::int64_t step, int piece) {
    const int size = args.pieces * args.piece_size;
    const std::int64_t start = std::int64_t{args.vectors[step]} * size;
    if (args.field != nullptr)
      field = strided<C>(args.field, start * args.sources + piece * args.piece_size, size, 1);
    basis = strided<C>(args.basis, start * args.basis_vectors + piece * args.piece_size, size, 1)
                .from(args.first_used, 0);
    weights =
        strided<C>(args.weights,
                   bundle * weight_count(args) + piece % args.chiralities * args.basis_vectors * args.sources,
                   args.sources, 1)
            .from(args.first_used, 0);
  }

  Strided<Real> field{};      ///< [source][number]
  Strided<const Real> basis;  ///< [basis vector][number]
  Strided<Real> weights;      ///< [basis vector][source]
};

template <class Real>
inline QL_INLINE Strided<const Real> transposed(const Strided<Real>& matrix) {
  return {matrix.first, matrix.column_step, matrix.row_step};
}

/// Runs product_of(piece) for each piece of a bundle. A piece has more rows than the hardware prefetcher can
/// follow, so the rows of the next piece are prefetched between the tiles.
template <class C, class ProductOf>
inline QL_INLINE void for_each_piece(const abi::Transfer& args, std::int64_t bundle,
                                     const ProductOf& product_of) {
  const int rows = args.used + args.sources;
  for (std::int64_t step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step)
    for (int piece = 0; piece < args.pieces; ++piece) {
      const TransferPiece<C> next(args, bundle, step + (piece + 1) / args.pieces, (piece + 1) % args.pieces);
      const auto product = product_of(TransferPiece<C>(args, bundle, step, piece));
      const int share = (rows * args.piece_size - 1) / product.tiles() + 1;
      int row = 0;
      int number = 0;
      product.run([&]() QL_LAMBDA {
        for (int i = 0; i < share && row < rows; ++i) {
          prefetch<Reuse::soon, Vectors<C>::bytes>(row < args.sources ? next.field(row, number)
                                                                      : next.basis(row - args.sources, number));
          if (++number < args.piece_size) continue;
          number = 0;
          ++row;
        }
      });
    }
}

/// The weights of one lane, which is given by its index in Transfer::aggregates, and the coarse numbers of its
/// aggregate.
template <class C>
class MemberWeights {
 public:
  QL_INLINE MemberWeights(const abi::Transfer& args, std::int64_t member)
      : weights_(strided<C>(args.weights, member / C::lanes * weight_count(args), args.sources, 1)),
        lane_(static_cast<int>(member % C::lanes)) {
    const int height = (coarse_rows(args) - 1) / C::lanes + 1;
    coarse_ = strided<C>(args.coarse, std::int64_t{args.aggregates[member]} * height * args.sources, 1, height);
  }

  /// Calls visit(weight, coarse number) on the real and on the imaginary part.
  template <class Visit>
  QL_INLINE void at(int row, int source, const Visit& visit) const {
    constexpr std::ptrdiff_t imaginary = position<C>(0, 1);
    auto* const weight = weights_(row, source) + position<C>(lane_, 0);
    auto* const number = coarse_(row / C::lanes, source) + position<C>(row % C::lanes, 0);
    visit(weight[0], number[0]);
    visit(weight[imaginary], number[imaginary]);
  }

 private:
  Strided<typename C::Real> weights_, coarse_{};
  int lane_;
};

template <class C, class Visit>
inline QL_INLINE void for_each_weight(const abi::Transfer& args, std::int64_t member, const Visit& visit) {
  const MemberWeights<C> weights(args, member);
  const int rows = coarse_rows(args);
  for (int source = 0; source < args.sources; ++source)
    for (int row = 0; row < rows; ++row) weights.at(row, source, visit);
}

template <class C>
inline QL_INLINE void clear_weights(const abi::Transfer& args, std::int64_t bundle) {
  for (std::int64_t i = bundle * weight_count(args); i < (bundle + 1) * weight_count(args); ++i)
    store(Vectors<C>::address(args.weights, i), C::splat(0));
}

template <class C>
void restrict_to_lanes(const abi::Transfer& args, abi::Range bundles) {
  for (std::int64_t bundle = bundles.begin; bundle < bundles.end; ++bundle) {
    clear_weights<C>(args, bundle);
    for_each_piece<C>(args, bundle, [&](const TransferPiece<C>& at) QL_LAMBDA {
      return LaneProduct<C, Left::conjugate>{
          at.weights, at.basis, transposed(at.field), args.basis_vectors, args.sources, args.piece_size, true};
    });
  }
}

template <class C>
void add_lanes(const abi::Transfer& args, abi::Range aggregates) {
  for (std::int32_t i = args.first_members[aggregates.begin]; i < args.first_members[aggregates.end]; ++i)
    for_each_weight<C>(args, args.members[i], [](float weight, float& sum) QL_LAMBDA { sum += weight; });
}

template <class C>
void prolong(const abi::Transfer& args, abi::Range bundles) {
  for (std::int64_t bundle = bundles.begin; bundle < bundles.end; ++bundle) {
    // Spare lanes get no weights, and must not hold NaN.
    if (args.aggregates[(bundle + 1) * C::lanes - 1] < 0) clear_weights<C>(args, bundle);
    for (std::int64_t member = bundle * C::lanes; member < (bundle + 1) * C::lanes; ++member)
      if (args.aggregates[member] >= 0)
        for_each_weight<C>(args, member, [](float& weight, float number) QL_LAMBDA { weight = number; });
    for_each_piece<C>(args, bundle, [&](const TransferPiece<C>& at) QL_LAMBDA {
      return LaneProduct<C, Left::plain>{at.field,     transposed(at.weights), at.basis,
                                         args.sources, args.piece_size,        args.used,
                                         args.adds,    args.triangular};
    });
  }
}

}  // namespace
}  // namespace ql::kernels
