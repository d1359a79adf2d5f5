// The coarse stencil of multigrid on a GPU, by our own kernel or by the vendor's batched matrix product.
#pragma once

#include "arch/gpu/launch.hpp"
#include "kernels/multigrid/coarse.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// An item is one complex vector of a coarse site, for so many sources.
template <class F, int sources>
inline QL_INLINE void coarse_at(const abi::CoarseProduct& args, std::int64_t step, int item) {
  const int line = item % args.height;
  const int first = item / args.height * sources;
  for (int source = first; source < first + sources && !args.adds; ++source)
    store(Vectors<Complex32>::address(
              args.out, (std::int64_t{args.table.vectors[step]} * args.sources + source) * args.height + line),
          Complex32::splat(0));
  for (int offset = 0; offset < args.offsets; ++offset)
    coarse_term<F>(args, step, offset).template add_tile<1, sources>(line, first);
}

/// The lists of addresses that the vendor's product takes, for one offset of some steps.
struct AddressLists {
  abi::CoarseProduct args;
  int offset;
  abi::Range steps;
  void** out;
  const void **left, **right;
};

inline QL_INLINE void list_addresses_at(const AddressLists& lists, std::int64_t group, int /*item*/) {
  const std::int64_t i = group * threads_per_group + Thread::lane();
  if (lists.steps.begin + i >= lists.steps.end) return;
  const auto term = coarse_term<Format32>(lists.args, lists.steps.begin + i, lists.offset);
  lists.out[i] = term.out;
  lists.left[i] = term.matrix.data;
  lists.right[i] = term.in;
}

void queue_vendor_products(Queue& queue, const abi::CoarseProduct& args, abi::Range steps) {
  auto** const out = reinterpret_cast<void**>(queue.scratch().data());
  const auto most = static_cast<std::int64_t>(queue.scratch().size() / (3 * sizeof(void*)));
  auto** const left = const_cast<const void**>(out + most);
  for (std::int64_t first = steps.begin; first < steps.end; first += most) {
    const int count = static_cast<int>(std::min(most, steps.end - first));
    for (int offset = 0; offset < args.offsets; ++offset) {
      launch<list_addresses_at>(queue,
                                AddressLists{args, offset, {first, first + count}, out, left, left + most},
                                abi::Range{0, (count - 1) / threads_per_group + 1});
      queue.note(driver::multiply({out, left, left + most, count, args.height * threads_per_group, args.sources,
                                   args.rows, args.adds || offset > 0}));
    }
  }
}

template <class F>
void queue_coarse(const abi::CoarseProduct& args, abi::Range steps) {
  // With few sources a product is bound by reading its matrices, and our kernel needs the fewest launches. From
  // about this many on it is bound by arithmetic, which the vendor's larger tiles do better.
  constexpr int many_sources = 16, tile = 4;
  Queue queue;
  if (F::is_floating && args.sources >= many_sources && driver::has_products())
    return queue_vendor_products(queue, args, steps);
  if (args.sources % tile == 0)
    return launch<coarse_at<F, tile>>(queue, args, {steps, args.sources / tile * args.height});
  launch<coarse_at<F, 1>>(queue, args, {steps, args.sources * args.height});
}

inline QL_INLINE void pack_coarse_at(const abi::Pack& args, std::int64_t index, int item) {
  using Numbers = Vectors<Complex32>;
  const abi::FaceRecord record = args.records[index];
  store(Numbers::address(args.message, std::int64_t{record.sites_before} * args.blocks + item),
        Complex32::load(Numbers::address(args.field, std::int64_t{record.vector} * args.blocks + item)));
}

void queue_coarse_pack(const abi::Pack& args, abi::Range records) {
  Queue queue;
  launch<pack_coarse_at>(queue, args, {records, args.blocks});
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
