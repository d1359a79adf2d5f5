// Both ends of a leg that leaves a lane's own sub-lattice: packing a face, and crossing an edge.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Which of a site's blocks is meant.
struct BlockOf {
  int block, blocks;
};

/// Where a block of n complex numbers starts in a message or halo.
template <class F, int n>
inline QL_INLINE std::int64_t packed_offset(std::int64_t sites_before, int sites, BlockOf which) {
  return (sites_before * which.blocks + std::int64_t{sites} * which.block) * F::words(n);
}

/// Calls f with the format of the halos of a field in format F.
template <class F, class Call>
inline QL_INLINE auto with_halo_format(bool float_halo, const Call& f) {
  if (F::is_floating || float_halo) return f(Floating<typename F::C>{});
  return f(F{});
}

template <class C, int n>
inline QL_INLINE void permute_all(Values<C, n>& values, const std::uint8_t* from) {
  const auto permutation = C::permutation(from);
  QL_UNROLL for (int k = 0; k < n; ++k) values[k] = permute(values[k], permutation);
}

template <class C, int n>
inline QL_INLINE void apply_phases(Values<C, n>& values, const abi::StencilTable& table, int permutation) {
  const C phase = Vectors<C>::view(table.phases, permutation)[0];
  QL_UNROLL for (int k = 0; k < n; ++k) values[k] = phase * values[k];
}

/// Turns the values of a leg's vector into those of each lane's true neighbour.
template <class F, class C, int n>
inline QL_INLINE void cross_edge(Values<C, n>& values, const abi::StencilTable& table,
                                 const abi::Neighbour& neighbour, BlockOf which) {
  const abi::LanePermutation& permutation = table.permutations[neighbour.permutation];
  if (permutation.permutes) permute_all(values, permutation.from);
  for (int owner = 0; owner < permutation.owners; ++owner) {
    const abi::Selection& remote = table.selections[permutation.first_owner + owner];
    auto packed = with_halo_format<F>(table.float_halo, [&]<class Halo>(Halo) QL_LAMBDA {
      const auto offset = packed_offset<Halo, n>(table.halo_sites[neighbour.halo + owner], remote.count, which);
      return Halo::template read_packed<n>(static_cast<const typename Halo::Word*>(table.halo) + offset,
                                           remote.count);
    });
    permute_all(packed, remote.index);
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = select(remote.mask, packed[k], values[k]);
  }
  if (permutation.phased) apply_phases(values, table, neighbour.permutation);
}

/// Packs the selected lanes of values_of(block) for each record.
template <class F, int n, class ValuesOf>
inline QL_INLINE void pack_face(const abi::Pack& args, abi::Range records, const ValuesOf& values_of) {
  for (std::int64_t i = records.begin; i < records.end; ++i) {
    const abi::FaceRecord record = args.records[i];
    const abi::Selection& selection = args.selections[record.selection];
    for (int block = 0; block < args.blocks; ++block) {
      Values<typename F::C, n> values = values_of(std::int64_t{record.vector} * args.blocks + block);
      permute_all(values, selection.index);
      with_halo_format<F>(args.float_halo, [&]<class Halo>(Halo) QL_LAMBDA {
        const auto offset = packed_offset<Halo, n>(record.sites_before, selection.count, {block, args.blocks});
        Halo::write_packed(static_cast<typename Halo::Word*>(args.message) + offset, values, selection.count);
      });
    }
  }
}

/// Packs blocks of n numbers as they stand.
template <class F, int n>
QL_DEVICE void pack_whole(const abi::Pack& args, abi::Range records) {
  pack_face<F, n>(args, records,
                  [&](std::int64_t block) QL_LAMBDA { return Blocks<F, n>::read(args.field, block); });
}

}  // namespace
}  // namespace ql::kernels
