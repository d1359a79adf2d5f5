// The one way in which a stencil kernel reads a neighbour, whatever its lane permutation, halo, phase or
// weight.
#pragma once

#include "kernels/abi/stencil.hpp"
#include "kernels/simd/storage.hpp"
#include "kernels/stencil/halo.hpp"

namespace ql::kernels {
namespace {

/// The same block of every vector of a field, so that finding a vector takes one multiply-add.
template <class Of, class Word = const typename Of::Word>
class Column {
 public:
  template <class Data>
  QL_INLINE Column(Data* field, BlockOf which)
      : first_(Of::address(field, which.block)), stride_(Of::words * which.blocks) {}

  QL_INLINE Word* operator[](std::int64_t vector) const { return opaque(first_ + vector * stride_); }

 private:
  Word* first_;
  std::ptrdiff_t stride_;
};

/// Returns a permutation's row that says where each lane comes from. The next row says where each lane goes to.
template <class C>
inline QL_INLINE const std::uint8_t* permuted_lanes(const abi::StencilTable& table,
                                                    std::ptrdiff_t permutation) {
  return table.permuted_lanes + permutation * 2 * C::lanes;
}

inline QL_INLINE bool crosses_boundary(const abi::LanePermutation& permutation) {
  return permutation.owners > 0 || permutation.phased;
}

/// Takes the lanes that other ranks own from the halo.
template <class F, int sent, class C, int n>
inline QL_INLINE void take_from_owners(Values<C, n>& values, const abi::StencilTable& table,
                                       const abi::Neighbour& neighbour, BlockOf which, std::ptrdiff_t first) {
  const abi::LanePermutation& permutation = table.permutations[neighbour.permutation];
  for (int owner = 0; owner < permutation.owners; ++owner)
    take_from_halo<F, sent>(values, table, permutation.first_owner + owner,
                            table.halo_sites[neighbour.halo + owner], which, first);
}

/// Completes the values from the halo, and applies the boundary's factors. Few neighbours need this, so it
/// stays out of the kernels' unrolled code.
template <class F, int sent, class C, int n>
QL_CPU_NOINLINE void cross_boundary(Values<C, n>& values, const abi::StencilTable& table,
                                    const abi::Neighbour& neighbour, BlockOf which, std::ptrdiff_t first) {
  take_from_owners<F, sent>(values, table, neighbour, which, first);
  if (table.permutations[neighbour.permutation].phased) {
    const C phase = Vectors<C>::view(table.phases, neighbour.permutation)[0];
    QL_UNROLL for (int k = 0; k < n; ++k) values[k] = phase * values[k];
  }
}

/// Some sweeps take a predicate that says which neighbours are wanted. This one leaves out none.
struct EveryNeighbour {
  QL_INLINE bool operator()(std::ptrdiff_t /*neighbour*/) const { return true; }
};

/// When the entries of a stencil table are turned into addresses. A kernel that comes back to each neighbour
/// several times does this `once`, for a stencil with one neighbour in each direction.
enum class Lookup { each_time, once };

/// The steps that a kernel is compiled for. Those of the interior read no halo, so on a GPU their neighbours
/// need no branch, and the compiler can start their loads early.
enum class Region { interior, anywhere };

/// The neighbours of one step, in a field whose blocks have `stored` numbers in format F.
///
/// A kernel may need only a linear function of each neighbour, such as its half spinor. The halo then holds the
/// `sent` numbers of that function.
template <class F, int stored, int sent = stored, Lookup lookup = Lookup::each_time,
          Region region = Region::anywhere>
class Neighbours {
  using C = typename F::C;
  using Block = Blocks<F, stored>;

 public:
  QL_INLINE Neighbours(const abi::StencilTable& table, const void* field, int blocks, std::int64_t step)
      : table_(table),
        of_step_(table.neighbours + step * table.neighbours_per_step),
        first_blocks_(field, {0, blocks}),
        blocks_(blocks) {}

  /// The neighbours of a nearest-neighbour hopping term, each times its weight. If they are `reversed`, as an
  /// adjoint needs them, each direction gives the opposite neighbour but keeps its own weight.
  QL_INLINE Neighbours(const abi::Stencil& stencil, std::int64_t step, const abi::Weights& weights,
                       bool reversed)
      : Neighbours(stencil.table, stencil.in, stencil.blocks, step) {
    flip_ = reversed ? 1 : 0;
    weights_ = &weights;
    if constexpr (lookup == Lookup::once) {
      QL_UNROLL for (std::ptrdiff_t direction = 0; direction < abi::directions; ++direction) {
        const abi::Neighbour& neighbour = of_step_[direction ^ flip_];
        data_[direction] = first_blocks_[neighbour.vector];
        work_[direction] = work_for(neighbour, direction);
      }
    }
  }

  /// One whole block of a neighbour. It is rounded as a halo would round it, so that a boundary between ranks
  /// changes no bit.
  QL_INLINE Values<C, stored> get(std::ptrdiff_t direction, int block) const {
    return get(direction, block, 0, [](typename F::View view) QL_LAMBDA {
      auto values = numbers_of<stored>(view);
      QL_UNROLL for (C& value : values.at) value = as_stored(value);
      return values;
    });
  }

  /// Some numbers of the linear function of a neighbour's block, from number `first` on. `compute` makes them
  /// from a view of a stored block.
  template <class Compute>
  QL_INLINE auto get(std::ptrdiff_t direction, int block, std::ptrdiff_t first, const Compute& compute) const {
    if constexpr (Threaded<C>) {
      const abi::Neighbour neighbour = of_step_[direction ^ flip_];
      Access<C> access(Block::width);
      access.lane = permuted_lanes<C>(table_, neighbour.permutation)[access.lane];
      auto values = compute(typename F::View{first_blocks_[neighbour.vector] + block * Block::words, access});
      complete_lane(values, neighbour, direction, block, first);
      return values;
    } else if constexpr (lookup == Lookup::once) {
      auto values = compute(typename F::View{data_[direction] + block * Block::words});
      if (work_[direction] != 0) [[unlikely]]
        work_on(values, work_[direction], of_step_[direction ^ flip_], direction, block, first);
      return values;
    } else {
      const abi::Neighbour& neighbour = of_step_[direction ^ flip_];
      auto values = compute(typename F::View{first_blocks_[neighbour.vector] + block * Block::words});
      deliver(values, neighbour, direction, block, first);
      return values;
    }
  }

  /// Turns values in the lanes of a neighbour's vector into what each site receives from that direction.
  template <int n>
  QL_INLINE void deliver(Values<C, n>& values, const abi::Neighbour& neighbour, std::ptrdiff_t direction,
                         int block, std::ptrdiff_t first = 0) const {
    const std::uint32_t work = work_for(neighbour, direction);
    // The long steps of staggered quarks often need a permutation, so for them it is not a cold path.
    if constexpr (stored == abi::colours) {
      if (work != 0) work_on(values, work, neighbour, direction, block, first);
    } else if (work != 0) [[unlikely]] {
      work_on(values, work, neighbour, direction, block, first);
    }
  }

 private:
  /// The permutation and the weight's flag in one number, so that a single test passes over both.
  QL_INLINE std::uint32_t work_for(const abi::Neighbour& neighbour, std::ptrdiff_t direction) const {
    return neighbour.permutation | (weights_ != nullptr ? weights_->flags[direction] : 0);
  }

  /// What is left to do for a GPU thread that has loaded its neighbour's lane.
  template <int n>
  QL_INLINE void complete_lane(Values<C, n>& values, const abi::Neighbour& neighbour, std::ptrdiff_t direction,
                               int block, std::ptrdiff_t first) const {
    if constexpr (region == Region::anywhere) {
      if (work_for(neighbour, direction) == 0) return;
      take_from_owners<F, sent>(values, table_, neighbour, {block, blocks_}, first);
    }
    C factor = Vectors<C>::view(table_.phases, neighbour.permutation)[0];
    if (weights_ != nullptr) factor = real_mul(C::splat(weights_->of[direction]), factor);
    QL_UNROLL for (C& value : values.at) value = factor * value;
  }

  template <int n>
  QL_INLINE void work_on(Values<C, n>& values, std::uint32_t work, const abi::Neighbour& neighbour,
                         std::ptrdiff_t direction, int block, std::ptrdiff_t first) const {
    const std::uint32_t permutation = work % abi::weighted;
    permute_all(values, permuted_lanes<C>(table_, permutation));
    if (crosses_boundary(table_.permutations[permutation])) [[unlikely]] {
      // The call gets copies, so that the usual path can keep the originals in registers.
      Values<C, n> crossed = values;
      cross_boundary<F, sent>(crossed, table_, abi::Neighbour(neighbour), {block, blocks_}, first);
      values = crossed;
    }
    // Weighting the neighbour, not its link, leaves the link unitary and so compressible.
    if (weights_ != nullptr && work >= abi::weighted) [[unlikely]] {
      QL_UNROLL for (C& value : values.at) value = real_mul(C::splat(weights_->of[direction]), value);
    }
  }

  static constexpr int kept = lookup == Lookup::once ? abi::directions : 1;

  const abi::StencilTable& table_;
  const abi::Neighbour* of_step_;
  Column<Block> first_blocks_;
  int blocks_;
  std::ptrdiff_t flip_ = 0;
  const abi::Weights* weights_ = nullptr;
  /// For each direction, the neighbour's first block, and what work_for() gives.
  const typename F::Word* data_[kept];
  std::uint32_t work_[kept];
};

}  // namespace
}  // namespace ql::kernels
