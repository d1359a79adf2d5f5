#include "arch/gpu/dslash.hpp"
#include "kernels/measure/contractions.hpp"
#include "kernels/measure/hops.hpp"
#include "kernels/measure/mix.hpp"

namespace ql::arch::QL_TARGET {
namespace {

template <class F, int n>
inline QL_INLINE void hops_at(const WithBlas<abi::CovariantHops>& args, std::int64_t item, int block) {
  const std::int64_t step = step_of(args, item);
  hop_block<F, n>(args, step, block, []() QL_LAMBDA {});
  args.then.template run<F, n>(args.stencil.table.vectors[step], block);
}

template <class F>
void queue_hops(const abi::CovariantHops& args, abi::Range items) {
  if (args.components == abi::colours) return queue_dslash<hops_at<F, abi::colours>, 2>(args, items);
  queue_dslash<hops_at<F, abi::spinor_size>, 2>(args, items);
}

}  // namespace

constinit const abi::MeasureKernels measure{
    .hops = {queue_hops<Format64>, queue_hops<Format32>},
    .spin_products = spread<spin_products<Complex64>>,
    .baryon = spread<baryon<Complex64>>,
    .mix = spread<mix_on_slice<Complex64>>,
};

}  // namespace ql::arch::QL_TARGET
