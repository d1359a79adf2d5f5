// Both ends of a message between ranks: packing the lanes of a face, and reading them from the halo.
#pragma once

#include "kernels/abi/stencil.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// One of the blocks of a vector, and how many blocks a vector has.
struct BlockOf {
  int block, blocks;
};

/// Where a block of n complex numbers starts in a message or a halo.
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

/// Fills lane l of each value from its lane from[l].
template <class C, int n>
inline QL_INLINE void permute_all(Values<C, n>& values, const std::uint8_t* from) {
  const auto permutation = C::permutation(from);
  QL_UNROLL for (int k = 0; k < n; ++k) values[k] = permute(values[k], permutation);
}

/// Replaces the selected lanes of the values by the numbers from `first` on of a halo block of `sent` numbers.
template <class F, int sent, class C, int n>
inline QL_INLINE void take_from_halo(Values<C, n>& values, const abi::StencilTable& table,
                                     std::ptrdiff_t selection, std::int64_t sites_before, BlockOf which,
                                     std::ptrdiff_t first) {
  const abi::Selection& lanes = table.selections[selection];
  auto packed = with_halo_format<F>(table.float_halo, [&]<class Halo>(Halo) QL_LAMBDA {
    const auto* const halo = static_cast<const typename Halo::Word*>(table.halo);
    return Halo::template read_packed<n>(halo + packed_offset<Halo, sent>(sites_before, lanes.count, which),
                                         lanes.count, first);
  });
  permute_all(packed, table.selected_lanes + selection * C::lanes);
  QL_UNROLL for (int k = 0; k < n; ++k) values[k] = select(lanes.mask, packed[k], values[k]);
}

/// For each record, packs the selected lanes of the n numbers that values_of(index of a block) gives.
template <class F, int n, class ValuesOf>
inline QL_INLINE void pack_face(const abi::Pack& args, abi::Range records, const ValuesOf& values_of) {
  using C = typename F::C;
  for (std::int64_t i = records.begin; i < records.end; ++i) {
    const abi::FaceRecord record = args.records[i];
    const int sites = args.selections[record.selection].count;
    for (int block = 0; block < args.blocks; ++block) {
      Values<C, n> values = values_of(std::int64_t{record.vector} * args.blocks + block);
      permute_all(values, args.selected_lanes + record.selection * C::lanes);
      with_halo_format<F>(args.float_halo, [&]<class Halo>(Halo) QL_LAMBDA {
        const auto offset = packed_offset<Halo, n>(record.sites_before, sites, {block, args.blocks});
        Halo::write_packed(static_cast<typename Halo::Word*>(args.message) + offset, values, sites);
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
