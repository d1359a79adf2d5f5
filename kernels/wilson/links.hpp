// What the eight legs of a Wilson hop need at one site, worked out once: the links are unpacked and
// reconstructed, and the legs become addresses.
#pragma once

#include "kernels/stencil/colour.hpp"
#include "kernels/stencil/neighbours.hpp"
#include "kernels/wilson/prefetcher.hpp"
#include "kernels/wilson/spin.hpp"

namespace ql::kernels {
namespace {

/// The adjoint pairs each projector with the opposite direction, at no cost.
inline QL_INLINE int direction_of(const abi::WilsonDslash& hop, int projector) {
  return projector ^ (hop.dagger ? 1 : 0);
}

/// The projectors before this one belong to x, y and z.
constexpr int first_temporal = abi::directions - 2;

/// A site's links, however many rows they have.
template <class F>
struct StoredLinks {
  QL_INLINE StoredLinks(const abi::WilsonDslash& hop, std::int64_t vector)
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

/// The first `kept` rows of each link are read where they are stored, which for a single block saves more than
/// a copy would. Then the links have exactly that many, and are not in fixed point.
template <class F, int kept = 0>
class SiteLegs {
  using C = typename F::C;
  using Real = typename C::Real;
  static constexpr int n = abi::colours;

 public:
  QL_INLINE void start(const abi::WilsonDslash& hop, std::int64_t step) {
    const std::int64_t vector = hop.table.vectors[step];
    const auto stored =
        kept > 0 ? SiteLinks<F, kept>::view(hop.links, vector) : StoredLinks<F>(hop, vector).view;
    const abi::Neighbour* const neighbours = hop.table.neighbours + step * abi::directions;
    const abi::LanePermutation* const permutations = hop.table.permutations;
    const Column<Spinors<F>> in(hop.in, 0, hop.blocks);
    const std::ptrdiff_t flip = direction_of(hop, 0);
    const double weight = hop.spatial_weight;
    std::uint32_t across = 0;
    QL_NO_UNROLL for (std::ptrdiff_t projector = 0; projector < abi::directions; ++projector) {
      const std::ptrdiff_t direction = projector ^ flip;
      const abi::Neighbour& neighbour = neighbours[direction];
      const abi::LanePermutation& permutation = permutations[neighbour.permutation];
      data_[projector] = in[neighbour.vector];
      from_[projector] = neighbour.permutation != 0 ? permutation.from : nullptr;
      if (permutation.owners > 0 || permutation.phased) [[unlikely]]
        across |= 1U << projector;
      if constexpr (kept == 0) {
        Matrix<C> u = hop.link_rows == n ? Link<F, n>(stored, direction).whole()
                                         : Link<F, abi::fewest_rows>(stored, direction).whole();
        if (!F::is_floating || weight != 1) {
          const C factor = scaled(stored.scale(), C::splat(projector < first_temporal ? weight : 1));
          QL_UNROLL for (C& entry : u.at) entry = real_mul(factor, entry);
        }
        Own::write(own_, projector, u);
      } else if constexpr (kept < n) {
        Own::write(own_, projector, Link<F, kept>(stored, direction).computed_row());
      }
    }
    stored_ = stored;
    neighbours_ = neighbours;
    flip_ = flip;
    weight_ = weight;
    weighted_ = weight != 1 ? first_temporal : 0;
    across_ = across;
  }
  /// For a sweep that starts a site once in many blocks.
  QL_NOINLINE void start_seldom(const abi::WilsonDslash& hop, std::int64_t step) { start(hop, step); }

  template <class Input>
  QL_INLINE void start_block(const abi::WilsonDslash& hop, int block, const Input& input) {
    if (across_ != 0) [[unlikely]]
      fetch_across(hop, block, input);
  }

  QL_INLINE typename F::View neighbour(std::ptrdiff_t projector, int block) const {
    return {data_[projector] + block * Spinors<F>::words};
  }

  /// Turns one projected spin of a leg's vector into that of each lane's true neighbour.
  QL_INLINE void cross(Colours<C>& v, std::ptrdiff_t projector, std::ptrdiff_t spin) const {
    if (from_[projector] != nullptr) [[unlikely]] {
      permute_all(v, from_[projector]);
      if ((across_ >> projector & 1) != 0) [[unlikely]]
        v = Spins<C>::read(beyond_, 2 * projector + spin);
    }
  }

  /// U v, or U^dagger v, with the link's scale and weight.
  template <bool adjoint>
  QL_INLINE Colours<C> times(std::ptrdiff_t projector, const Colours<C>& v) const {
    const auto own = Own::view(own_, projector);
    auto stored = own;
    if constexpr (kept > 0) stored = stored_.unscaled((projector ^ flip_) * kept * n);
    Colours<C> sum;
    QL_UNROLL for (int from = 0; from < n; ++from) QL_UNROLL for (int to = 0; to < n; ++to) {
      const int row = adjoint ? from : to;
      const int column = adjoint ? to : from;
      C entry = row < kept ? stored[row * n + column] : own[(row - kept) * n + column];
      if constexpr (FewRegisters<C>) entry = held(entry);
      // A computed row is held as its conjugate.
      const bool conjugate = adjoint != (kept > 0 && row >= kept);
      if (from == 0) sum[to] = conjugate ? conj_mul(entry, v[0]) : entry * v[0];
      if (from > 0) sum[to] = conjugate ? conj_madd(entry, v[from], sum[to]) : madd(entry, v[from], sum[to]);
    }
    if (kept > 0 && projector < weighted_) [[unlikely]] {
      QL_UNROLL for (C& component : sum.at) component = real_mul(C::splat(weight_), component);
    }
    return sum;
  }

 private:
  using Own = Blocks<Floating<C>, (kept < n ? n - kept : 1) * n>;

  /// The projected neighbours beyond a boundary of the rank or the lattice.
  template <class Input>
  QL_NOINLINE void fetch_across(const abi::WilsonDslash& hop, int block, Input input) {
    for (std::uint32_t left = across_; left != 0; left &= left - 1) {
      const int projector = __builtin_ctz(left);
      HalfSpinor<C> half = project_input<F>(data_[projector], block, projector, input);
      cross_edge<F>(half, hop.table, neighbours_[projector ^ flip_], {block, hop.blocks});
      Blocks<Floating<C>, abi::half_spinor_size>::write(beyond_, projector, half);
    }
  }

  // All by projector.
  alignas(64) Real own_[abi::directions * Own::words];
  alignas(64) Real beyond_[abi::directions * 2 * Spins<C>::words];
  const typename F::Word* data_[abi::directions];
  /// Null if the neighbour is that vector as it stands.
  const std::uint8_t* from_[abi::directions];
  typename F::View stored_;
  const abi::Neighbour* neighbours_;
  std::ptrdiff_t flip_;
  /// Rows that are kept lack this weight, for the projectors before `weighted_`.
  double weight_;
  std::ptrdiff_t weighted_;
  std::uint32_t across_;
};

/// For a site with one block, or very few.
template <class F, int rows>
using LoneLegs = SiteLegs<F, F::is_floating ? rows : 0>;

}  // namespace
}  // namespace ql::kernels
