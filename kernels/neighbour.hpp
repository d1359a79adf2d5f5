// Both ends of a leg that leaves a lane's own sub-lattice: packing a face, and crossing an edge.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

/// Which of a site's blocks is meant.
struct BlockOf {
  int block, blocks;
};

/// Where a block of n complex numbers starts in a message or halo, in reals.
template <int n>
inline QL_INLINE std::int64_t packed_offset(std::int64_t sites_before, int sites, BlockOf which) {
  return (sites_before * which.blocks + std::int64_t{sites} * which.block) * 2 * n;
}

/// Turns the values of a leg's vector into those of each lane's true neighbour.
template <class C, int n>
inline QL_INLINE void cross_edge(Values<C, n>& values, const abi::Plan& plan, const abi::Leg& leg,
                                 BlockOf which) {
  const abi::Edge& edge = plan.edges[leg.edge];
  if (edge.permutes) {
    const auto permutation = C::permutation(edge.from);
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = permute(values[k], permutation);
  }
  for (int owner = 0; owner < edge.owners; ++owner) [[unlikely]] {
    const abi::Selection& remote = plan.selections[edge.first_owner + owner];
    const auto* const record = static_cast<const typename C::Real*>(plan.halo) +
                               packed_offset<n>(plan.halo_sites[leg.halo + owner], remote.count, which);
    const auto spread = C::permutation(remote.index);
    QL_UNROLL for (int k = 0; k < n; ++k) {
      const C packed = C::load_packed(record + 2 * k * remote.count, remote.count);
      values[k] = select(remote.mask, permute(packed, spread), values[k]);
    }
  }
  if (edge.phased) [[unlikely]] {
    const C phase = Blocks<C, 1>::view(plan.phases, leg.edge)[0];
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = phase * values[k];
  }
}

/// Packs the selected lanes of values_of(block) for each record.
template <class C, int n, class ValuesOf>
inline QL_INLINE void pack_face(const abi::Pack& args, abi::Range records, const ValuesOf& values_of) {
  for (std::int64_t i = records.begin; i < records.end; ++i) {
    const abi::FaceRecord record = args.records[i];
    const abi::Selection& selection = args.selections[record.selection];
    const int count = selection.count;
    const auto gather = C::permutation(selection.index);
    for (int block = 0; block < args.blocks; ++block) {
      const Values<C, n> values = values_of(std::int64_t{record.vector} * args.blocks + block);
      auto* const to = static_cast<typename C::Real*>(args.message) +
                       packed_offset<n>(record.sites_before, count, {block, args.blocks});
      QL_UNROLL for (int k = 0; k < n; ++k) store_packed(to + 2 * k * count, permute(values[k], gather), count);
    }
  }
}

}  // namespace
}  // namespace ql::kernels
