// Multigrid on a GPU. A coarse grid has too few sites to occupy one, so every sum has a group of threads of its
// own.
#include "arch/gpu/coarse.hpp"
#include "kernels/multigrid/galerkin.hpp"

namespace ql::arch::QL_TARGET {
namespace {

using Piece = TransferPiece<Complex32>;

/// The numbers of a piece that one load takes.
template <int width>
using Load = Blocks<Format32, width, width>;
constexpr int spinor_width = Spinors<Format32>::width;

/// The item counts the rows of each source.
template <int width>
inline QL_INLINE void restrict_at(const abi::Transfer& args, std::int64_t bundle, int item) {
  const int source = item / coarse_rows(args);
  const int chirality = item % coarse_rows(args) / args.basis_vectors;
  const int vector = item % args.basis_vectors;
  Complex32 sum = Complex32::splat(0);
  for (int step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step)
    for (int piece = chirality; piece < args.pieces; piece += args.chiralities) {
      const Piece at(args, bundle, step, piece);
      for (int k = 0; k < args.piece_size; k += width) {
        const auto basis = Load<width>::read(at.basis(vector, k), 0);
        const auto field = Load<width>::read(at.field(source, k), 0);
        QL_UNROLL for (int i = 0; i < width; ++i) sum = conj_madd(basis[i], field[i], sum);
      }
    }
  store(Piece(args, bundle, args.first_vectors[bundle], chirality).weights(vector, source), sum);
}

void queue_restriction(const abi::Transfer& args, abi::Range bundles) {
  Queue queue;
  const Grid grid(bundles, coarse_rows(args) * args.sources);
  if (args.width == 1) return launch<restrict_at<1>, 1>(queue, args, grid);
  launch<restrict_at<spinor_width>, 1>(queue, args, grid);
}

/// Each thread takes some rows of a source.
inline QL_INLINE void add_lanes_at(const abi::Transfer& args, std::int64_t aggregate, int source) {
  for (int i = args.first_members[aggregate]; i < args.first_members[aggregate + 1]; ++i) {
    const MemberWeights<Complex32> weights(args, args.members[i]);
    for (int row = Thread::lane(); row < coarse_rows(args); row += threads_per_group)
      weights.at(row, source, [](float weight, float& sum) QL_LAMBDA { sum += weight; });
  }
}

void queue_lane_sums(const abi::Transfer& args, abi::Range aggregates) {
  Queue queue;
  launch<add_lanes_at, 1>(queue, args, {aggregates, args.sources});
}

inline QL_INLINE void weigh_lanes_at(const abi::Transfer& args, std::int64_t bundle, int item) {
  // Spare lanes get no weights, and must not hold NaN.
  store(Vectors<Complex32>::address(args.weights, bundle * weight_count(args) + item), Complex32::splat(0));
  const std::int64_t member = bundle * threads_per_group + Thread::lane();
  if (args.aggregates[member] >= 0)
    MemberWeights<Complex32>(args, member)
        .at(item / args.sources, item % args.sources,
            [](float& weight, float number) QL_LAMBDA { weight = number; });
}

/// Prolongation deals out the vectors of a bundle to so many groups of threads for each load of a site.
constexpr int hands = 8;

template <int width>
inline QL_INLINE void prolong_at(const abi::Transfer& args, std::int64_t bundle, int item) {
  const int k = item * width % args.piece_size;
  const int piece = item * width / args.piece_size % args.pieces;
  const int hand = item * width / args.piece_size / args.pieces;
  for (int step = args.first_vectors[bundle] + hand; step < args.first_vectors[bundle + 1]; step += hands) {
    const Piece at(args, bundle, step, piece);
    // A triangular product in place must begin with the last source.
    for (int source = args.sources - 1; source >= 0; --source) {
      Values<Complex32, width> sums;
      QL_UNROLL for (Complex32& sum : sums.at) sum = Complex32::splat(0);
      if (args.adds) sums = Load<width>::read(at.field(source, k), 0);
      for (int vector = 0; vector < (args.triangular ? source + 1 : args.used); ++vector) {
        const Complex32 weight = Complex32::load(at.weights(vector, source));
        const auto basis = Load<width>::read(at.basis(vector, k), 0);
        QL_UNROLL for (int i = 0; i < width; ++i) sums[i] = madd(weight, basis[i], sums[i]);
      }
      Load<width>::write(at.field(source, k), 0, sums);
    }
  }
}

void queue_prolongation(const abi::Transfer& args, abi::Range bundles) {
  Queue queue;
  launch<weigh_lanes_at>(queue, args, {bundles, coarse_rows(args) * args.sources});
  const Grid grid(bundles, hands * args.pieces * args.piece_size / args.width);
  if (args.width == 1) return launch<prolong_at<1>, 1>(queue, args, grid);
  launch<prolong_at<spinor_width>, 1>(queue, args, grid);
}

struct GalerkinWork {
  abi::GalerkinTerm term;
  abi::WilsonOnBasis dirac;
};

/// Each group of threads computes the two columns of one basis vector.
template <class C>
inline QL_INLINE void galerkin_at(const GalerkinWork& work, std::int64_t bundle, int share, void* room) {
  const abi::Transfer& args = work.term.transfer;
  const int vector = share * groups_per_block + Thread::group_in_block();
  if (vector >= args.basis_vectors) return;
  const auto weights = strided<C>(args.weights, bundle * weight_count(args), args.sources, 1);
  for (int row = 0; row < coarse_rows(args); ++row)
    for (int column = vector; column < args.sources; column += args.basis_vectors)
      store(weights(row, column), C::splat(0));
  ColumnImages<C>& images = static_cast<ColumnImages<C>*>(room)[Thread::group_in_block()];
  for (int step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step) {
    if (!find_images(images, work.term, work.dirac, step, vector, 1)) continue;
    for (int row = 0; row < coarse_rows(args); ++row) {
      const int chirality = row / args.basis_vectors;
      const auto basis = Blocks<Floating<C>, abi::half_spinor_size, spinor_width>::read(
          Piece(args, bundle, step, chirality).basis(row % args.basis_vectors, 0), 0);
      QL_UNROLL for (int of_column = 0; of_column < 2; ++of_column) {
        const auto image = ColumnImages<C>::Halves::view(images.of(of_column, 0, chirality), 0);
        auto* const weight = weights(row, of_column * args.basis_vectors + vector);
        C sum = C::load(weight);
        QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) sum = conj_madd(basis[k], image[k], sum);
        store(weight, sum);
      }
    }
  }
}

void queue_galerkin(const abi::GalerkinTerm& term, const abi::WilsonOnBasis& dirac, abi::Range bundles) {
  Queue queue;
  launch_blocks<galerkin_at<Complex32>, 1>(queue, GalerkinWork{term, dirac},
                                           {bundles, (term.transfer.basis_vectors - 1) / groups_per_block + 1},
                                           {groups_per_block * sizeof(ColumnImages<Complex32>)});
}

}  // namespace

constinit const abi::MatrixKernels matrices{
    .multiply = {spread<multiply_matrices<Complex64>>, spread<multiply_matrices<Complex32>>},
    .restrict_to_lanes = queue_restriction,
    .add_lanes = queue_lane_sums,
    .prolong = queue_prolongation,
    .galerkin_to_lanes = queue_galerkin,
    .pack_basis = spread<pack_whole<Format32, abi::spinor_size>>,
    .coarse = {nullptr, queue_coarse<Format32>, queue_coarse<Format16>},
    .pack_coarse = queue_coarse_pack,
};

}  // namespace ql::arch::QL_TARGET
