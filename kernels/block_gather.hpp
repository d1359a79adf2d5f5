// The eight legs of a Wilson hop, for sites with many blocks.
//
// What depends on the site alone is worked out once: the links are unpacked and reconstructed onto the stack,
// and the legs become addresses. A block then goes through them in four passes, one for each upper spin and
// each half of the axes. Such a pass adds to two spins only, so that all its sums stay in the registers.
#pragma once

#include "kernels/colour.hpp"
#include "kernels/lookahead.hpp"
#include "kernels/neighbour.hpp"
#include "kernels/spin.hpp"

namespace ql::kernels {
namespace {

/// A site's links, however many rows they have.
template <class F>
struct StoredLinks {
  QL_INLINE StoredLinks(const abi::WilsonHop& hop, std::int64_t vector)
      : words(F::words(abi::directions * hop.link_rows * abi::colours) * F::C::lanes),
        view{static_cast<const typename F::Word*>(hop.links) + vector * words} {}

  QL_INLINE std::size_t bytes() const { return words * sizeof(typename F::Word); }

  std::ptrdiff_t words;
  typename F::View view;
};

template <class F, class Input>
QL_NOINLINE void read_input(void* slot, const void* field, std::int64_t block, const Input& input) {
  const auto psi = input(Spinors<F>::view(field, block)).unscaled();
  Spinor<typename F::C> values;
  QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) values[k] = psi[k];
  Slots<F>::write(slot, 0, values);
}

template <class F, class C = typename F::C>
QL_NOINLINE void project_slot(HalfSpinor<C>& half, const void* slot, int projector) {
  half = project<C>(projector, Slots<F>::view(slot, 0));
}

/// For a projector that is known only at run time. It goes through memory, so that few copies are compiled, and
/// has the same bits as project_spin.
template <class F, class Input, class C = typename F::C>
inline QL_INLINE HalfSpinor<C> project_input(const void* field, std::int64_t block, int projector,
                                             const Input& input) {
  alignas(64) typename C::Real slot[Slots<F>::words];
  read_input<F>(slot, field, block, input);
  HalfSpinor<C> half;
  project_slot<F>(half, slot, projector);
  const auto scale = input(Spinors<F>::view(field, block)).scale();
  QL_UNROLL for (C& component : half.at) component = as_stored(scaled(scale, component));
  return half;
}

template <class F>
class BlockGather {
  using C = typename F::C;
  using Real = typename C::Real;
  static constexpr int n = abi::colours;

 public:
  QL_NOINLINE void start(const abi::WilsonHop& hop, std::int64_t step) {
    const auto stored = StoredLinks<F>(hop, hop.plan.vectors[step]).view;
    across_ = 0;
    QL_NO_UNROLL for (int projector = 0; projector < abi::directions; ++projector) {
      // The adjoint pairs each projector with the opposite direction.
      const int direction = projector ^ (hop.dagger ? 1 : 0);
      Matrix<C> u = hop.link_rows == n ? Link<F, n>(stored, direction).whole()
                                       : Link<F, abi::fewest_rows>(stored, direction).whole();
      if (!F::is_floating || hop.spatial_weight != 1) {
        const C weight =
            scaled(stored.scale(), C::splat(projector < abi::directions - 2 ? hop.spatial_weight : 1));
        QL_UNROLL for (C& entry : u.at) entry = real_mul(weight, entry);
      }
      Matrices<C>::write(links_, projector, u);
      const abi::Leg& leg = hop.plan.legs[step * abi::directions + direction];
      const abi::Edge& edge = hop.plan.edges[leg.edge];
      ways_[projector] = {Spinors<F>::address(hop.in, std::int64_t{leg.vector} * hop.blocks),
                          leg.edge != 0 ? edge.from : nullptr, &leg};
      if (edge.owners > 0 || edge.phased) across_ |= 1U << projector;
    }
  }

  /// Sets a slot to the sum of the legs for one block. Among them it calls `between` with 0 to 7, for a share
  /// of the traffic with memory.
  template <class Input, class Between>
  QL_INLINE void sum_into(Real* slot, const abi::WilsonHop& hop, int block, const Input& input,
                          const Between& between) {
    if (across_ != 0) [[unlikely]]
      fetch_across(hop, block, input);
    const std::ptrdiff_t offset = block * Spinors<F>::words;
    for_each<4>([&](auto pass) QL_LAMBDA {
      constexpr int spin = pass % 2;
      constexpr int first_axis = pass / 2 * 2;
      constexpr int lower_spin = gamma_entries[first_axis][spin].column;
      Colours<C> upper;
      Colours<C> lower;
      if constexpr (first_axis == 0) {
        QL_UNROLL for (int c = 0; c < n; ++c) upper[c] = lower[c] = C::splat(0);
      } else {
        upper = Spins::read(slot, spin);
        lower = Spins::read(slot, lower_spin);
      }
      for_each<4>([&](auto later) QL_LAMBDA {
        constexpr int projector = 2 * first_axis + later;
        if constexpr (later % 2 == 0) between(2 * pass + later / 2);
        const Colours<C> leg = carry<projector, spin>(offset, input);
        QL_UNROLL for (int c = 0; c < n; ++c) {
          upper[c] = projector == 0 ? leg[c] : upper[c] + leg[c];
          lower[c] = add_rotated<signed_gamma(projector, lower_spin).power>(lower[c], leg[c]);
        }
      });
      Spins::write(slot, spin, upper);
      Spins::write(slot, lower_spin, lower);
    });
  }

 private:
  using Spins = Blocks<Floating<C>, n>;

  struct Way {
    const typename F::Word* data;
    /// Null if the neighbour is that vector as it stands.
    const std::uint8_t* from;
    const abi::Leg* leg;
  };

  /// The projected neighbours beyond a boundary of the rank or the lattice.
  template <class Input>
  QL_NOINLINE void fetch_across(const abi::WilsonHop& hop, int block, Input input) {
    for (std::uint32_t left = across_; left != 0; left &= left - 1) {
      const int projector = __builtin_ctz(left);
      HalfSpinor<C> half = project_input<F>(ways_[projector].data, block, projector, input);
      cross_edge<F>(half, hop.plan, *ways_[projector].leg, {block, hop.blocks});
      Blocks<Floating<C>, abi::half_spinor_size>::write(beyond_, projector, half);
    }
  }

  /// One spin of a projected neighbour times its link.
  template <int projector, int spin, class Input>
  QL_INLINE Colours<C> carry(std::ptrdiff_t offset, const Input& input) const {
    const Way& way = ways_[projector];
    Colours<C> v = project_spin<projector, spin, C>(input(typename F::View{way.data + offset}));
    if (way.from != nullptr) [[unlikely]] {
      permute_all(v, way.from);
      if ((across_ >> projector & 1) != 0) [[unlikely]]
        v = Spins::read(beyond_, 2 * projector + spin);
    }
    const auto u = Matrices<C>::view(links_, projector);
    Colours<C> sum;
    QL_UNROLL for (int column = 0; column < n; ++column) QL_UNROLL for (int row = 0; row < n; ++row) {
      const C entry = u[row * n + column];
      sum[row] = column > 0 ? madd(entry, v[column], sum[row]) : entry * v[0];
    }
    return sum;
  }

  // All by projector.
  alignas(64) Real links_[abi::directions * Matrices<C>::words];
  alignas(64) Real beyond_[abi::directions * 2 * Spins::words];
  Way ways_[abi::directions];
  std::uint32_t across_ = 0;
};

}  // namespace
}  // namespace ql::kernels
