#include <vector>

#include "arch/gpu/launch.hpp"
#include "kernels/blas/block_blas.hpp"
#include "kernels/blas/convert.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int n>
inline QL_INLINE void blas_at(const abi::FusedBlas& args, std::int64_t vector, int block) {
  const int source = block / args.ls;
  if (!has_converged(args.converged, source))
    run_on_block<F, n>(args, vector, source, vector * args.sources * args.ls + block);
}

template <class F>
void queue_blas(const abi::FusedBlas& args, abi::Range vectors) {
  Queue queue;
  const Grid grid = grid_of(vectors, args.sources * args.ls, &args);
  if (args.components == 1) {
    launch<blas_at<F, 1>>(queue, queue.upload(args), grid);
  } else if (args.components == abi::colours) {
    launch<blas_at<F, abi::colours>>(queue, queue.upload(args), grid);
  } else {
    launch<blas_at<F, abi::spinor_size>>(queue, queue.upload(args), grid);
  }
}

template <class C>
void queue_block_blas(const abi::BlockBlas& args, abi::Range vectors) {
  Queue queue;
  std::vector<abi::Mix> mixes(args.mixes, args.mixes + args.mix_count);
  for (abi::Mix& mix : mixes)
    mix.matrix =
        queue.upload(static_cast<const typename C::Real*>(mix.matrix), 2 * args.sources * args.sources);
  abi::BlockBlas own = args;
  own.mixes = queue.upload(mixes.data(), mixes.size());
  const Grid grid = grid_of(vectors, args.ls, args.sums, args.ls);
  if (args.components == abi::colours) {
    launch<block_blas_at<C, abi::colours>>(queue, own, grid);
  } else {
    launch<block_blas_at<C, abi::spinor_size>>(queue, own, grid);
  }
}

template <class To, class From>
constexpr auto queue_conversion = spread<convert<To, From>, abi::Convert>;

}  // namespace

constinit const abi::BlasKernels blas{
    .run = {queue_blas<Format64>, queue_blas<Format32>, queue_blas<Format16>},
    .run_block = {queue_block_blas<Complex64>, queue_block_blas<Complex32>, nullptr},
    .convert = {{nullptr, queue_conversion<Format64, Format32>, queue_conversion<Format64, Format16>},
                {queue_conversion<Format32, Format64>, nullptr, queue_conversion<Format32, Format16>},
                {queue_conversion<Format16, Format64>, queue_conversion<Format16, Format32>, nullptr}},
};

}  // namespace ql::arch::QL_TARGET
