#include <vector>

#include "arch/gpu/lists.hpp"
#include "kernels/blas/block_blas.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int n>
inline QL_INLINE void blas_at(const QueuedBlas& blas, std::int64_t vector, int block) {
  blas.run<F, n>(vector, block);
}

template <class F>
void queue_blas(const abi::FusedBlas& args, abi::Range vectors) {
  Queue queue;
  const QueuedBlas blas(queue, &args);
  const Grid grid(vectors, args.sources * args.ls);
  if (args.components == 1) {
    launch<blas_at<F, 1>>(queue, blas, grid);
  } else if (args.components == abi::colours) {
    launch<blas_at<F, abi::colours>>(queue, blas, grid);
  } else {
    launch<blas_at<F, abi::spinor_size>>(queue, blas, grid);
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
  const Grid grid(vectors, args.ls);
  if (args.components == abi::colours) {
    launch<block_blas_at<C, abi::colours>>(queue, own, grid);
  } else {
    launch<block_blas_at<C, abi::spinor_size>, 4>(queue, own, grid);
  }
}

/// All precisions have the same lanes.
template <class To, class From>
inline QL_INLINE void convert_at(const abi::Convert& args, std::int64_t vector, int block) {
  using Out = typename To::C;
  const auto rounded = [](typename From::C a) QL_LAMBDA { return Out::splat(a.re, a.im); };
  const int numbers = args.runs * args.out_run;
  const std::int64_t in_block = vector * args.in_blocks + block;
  const std::int64_t out_block = vector * args.out_blocks + block;
  if (args.in_run == args.out_run && numbers == abi::spinor_size && args.in_width == Spinors<From>::width &&
      args.out_width == Spinors<To>::width) {
    const auto in = Spinors<From>::read(args.in, in_block);
    Spinor<Out> out;
    QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) out[k] = rounded(in[k]);
    return Spinors<To>::write(args.out, out_block, out);
  }
  const typename From::View in{static_cast<const typename From::Word*>(args.in) +
                                   in_block * From::words(args.runs * args.in_run) * Out::lanes,
                               Access<typename From::C>(args.in_width)};
  To::write(
      static_cast<typename To::Word*>(args.out) + out_block * To::words(numbers) * Out::lanes, numbers,
      [&](int k) QL_LAMBDA { return rounded(in[k + k / args.out_run * (args.in_run - args.out_run)]); },
      Access<Out>(args.out_width));
}

template <class To, class From>
void queue_conversion(const abi::Convert& args, abi::Range vectors) {
  Queue queue;
  launch<convert_at<To, From>>(queue, args, {vectors, args.blocks});
}

}  // namespace

constinit const abi::BlasKernels blas{
    .run = {queue_blas<Format64>, queue_blas<Format32>, queue_blas<Format16>},
    .run_block = {queue_block_blas<Complex64>, queue_block_blas<Complex32>, nullptr},
    .convert = {{nullptr, queue_conversion<Format64, Format32>, queue_conversion<Format64, Format16>},
                {queue_conversion<Format32, Format64>, nullptr, queue_conversion<Format32, Format16>},
                {queue_conversion<Format16, Format64>, queue_conversion<Format16, Format32>, nullptr}},
};

}  // namespace ql::arch::QL_TARGET
