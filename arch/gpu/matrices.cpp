// Multigrid on a GPU. A coarse grid has too few sites to occupy one, so every sum has a group of threads of its
// own.
#include "arch/gpu/launch.hpp"
#include "kernels/multigrid/coarse.hpp"
#include "kernels/multigrid/galerkin.hpp"

namespace ql::arch::QL_TARGET {
namespace {

using Piece = TransferPiece<Complex32>;

constexpr int coarse_rows(const abi::Transfer& args) { return args.chiralities * args.basis_vectors; }

/// The block counts the rows of each source.
inline QL_INLINE void restrict_at(const abi::Transfer& args, std::int64_t bundle, int block) {
  const int source = block / coarse_rows(args);
  const int chirality = block % coarse_rows(args) / args.basis_vectors;
  const int vector = block % args.basis_vectors;
  Complex32 sum = Complex32::splat(0);
  for (int step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step)
    for (int piece = chirality; piece < args.pieces; piece += args.chiralities) {
      const Piece at(args, bundle, step, piece);
      for (int k = 0; k < args.piece_size; ++k)
        sum = conj_madd(Complex32::load(at.basis(vector, k)), Complex32::load(at.field(source, k)), sum);
    }
  store(Piece(args, bundle, args.first_vectors[bundle], chirality).weights(vector, source), sum);
}

void queue_restriction(const abi::Transfer& args, abi::Range bundles) {
  Queue queue;
  launch<restrict_at, 1>(queue, args, grid_of(bundles, coarse_rows(args) * args.sources));
}

/// Each thread takes some rows of a source.
inline QL_INLINE void add_lanes_at(const abi::Transfer& args, std::int64_t aggregate, int source) {
  for (int i = args.first_members[aggregate]; i < args.first_members[aggregate + 1]; ++i) {
    const MemberWeights<Complex32> weights(args, args.members[i]);
    for (int row = ThreadLane<float>::lane(); row < coarse_rows(args); row += threads_per_group)
      weights.at(row, source, [](float weight, float& sum) QL_LAMBDA { sum += weight; });
  }
}

void queue_lane_sums(const abi::Transfer& args, abi::Range aggregates) {
  Queue queue;
  launch<add_lanes_at, 1>(queue, args, grid_of(aggregates, args.sources));
}

inline QL_INLINE void weigh_lanes_at(const abi::Transfer& args, std::int64_t bundle, int block) {
  // Spare lanes get no weights, and must not hold NaN.
  store(Vectors<Complex32>::address(args.weights, bundle * weight_count(args) + block), Complex32::splat(0));
  const std::int64_t member = bundle * threads_per_group + ThreadLane<float>::lane();
  if (args.aggregates[member] >= 0)
    MemberWeights<Complex32>(args, member)
        .at(block / args.sources, block % args.sources,
            [](float& weight, float number) QL_LAMBDA { weight = number; });
}

/// Prolongation deals out the vectors of a bundle to so many groups of threads for each number of a site.
constexpr int hands = 8;

inline QL_INLINE void prolong_at(const abi::Transfer& args, std::int64_t bundle, int block) {
  const int k = block % args.piece_size;
  const int piece = block / args.piece_size % args.pieces;
  const int hand = block / args.piece_size / args.pieces;
  for (int step = args.first_vectors[bundle] + hand; step < args.first_vectors[bundle + 1]; step += hands) {
    const Piece at(args, bundle, step, piece);
    // A triangular product in place must begin with the last source.
    for (int source = args.sources - 1; source >= 0; --source) {
      Complex32 sum = args.adds ? Complex32::load(at.field(source, k)) : Complex32::splat(0);
      for (int vector = 0; vector < (args.triangular ? source + 1 : args.used); ++vector)
        sum = madd(Complex32::load(at.weights(vector, source)), Complex32::load(at.basis(vector, k)), sum);
      store(at.field(source, k), sum);
    }
  }
}

void queue_prolongation(const abi::Transfer& args, abi::Range bundles) {
  Queue queue;
  launch<weigh_lanes_at>(queue, args, grid_of(bundles, coarse_rows(args) * args.sources));
  launch<prolong_at, 1>(queue, args, grid_of(bundles, hands * args.pieces * args.piece_size));
}

struct GalerkinWork {
  abi::GalerkinTerm term;
  abi::WilsonOnBasis dirac;
};

/// Computes the two columns of one basis vector.
template <class C>
inline QL_INLINE void galerkin_at(const GalerkinWork& work, std::int64_t bundle, int vector) {
  const abi::Transfer& args = work.term.transfer;
  const auto weights = strided<C>(args.weights, bundle * weight_count(args), args.sources, 1);
  for (int row = 0; row < coarse_rows(args); ++row)
    for (int column = vector; column < args.sources; column += args.basis_vectors)
      store(weights(row, column), C::splat(0));
  ColumnImages<C>& images = C::Target::template group_memory<ColumnImages<C>>();
  for (int step = args.first_vectors[bundle]; step < args.first_vectors[bundle + 1]; ++step)
    add_galerkin_columns(images, work.term, work.dirac, bundle, step, vector);
}

void queue_galerkin(const abi::GalerkinTerm& term, const abi::WilsonOnBasis& dirac, abi::Range bundles) {
  Queue queue;
  launch<galerkin_at<Complex32>, 1>(queue, GalerkinWork{term, dirac},
                                    grid_of(bundles, term.transfer.basis_vectors));
}

/// The block counts the complex vectors of a coarse site.
template <class F>
inline QL_INLINE void coarse_at(const abi::CoarseProduct& args, std::int64_t step, int block) {
  const std::int64_t index = std::int64_t{args.table.vectors[step]} * args.sources * args.height + block;
  if (!args.adds) store(Vectors<Complex32>::address(args.out, index), Complex32::splat(0));
  for (int offset = 0; offset < args.offsets; ++offset)
    coarse_term<F>(args, step, offset).template add_tile<1, 1>(block % args.height, block / args.height);
}

template <class F>
void queue_coarse(const abi::CoarseProduct& args, abi::Range steps) {
  Queue queue;
  launch<coarse_at<F>>(queue, args, grid_of(steps, args.sources * args.height));
}

inline QL_INLINE void pack_coarse_at(const abi::Pack& args, std::int64_t index, int block) {
  using Numbers = Vectors<Complex32>;
  const abi::FaceRecord record = args.records[index];
  store(Numbers::address(args.message, std::int64_t{record.sites_before} * args.blocks + block),
        Complex32::load(Numbers::address(args.field, std::int64_t{record.vector} * args.blocks + block)));
}

void queue_coarse_pack(const abi::Pack& args, abi::Range records) {
  Queue queue;
  launch<pack_coarse_at>(queue, args, grid_of(records, args.blocks));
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
