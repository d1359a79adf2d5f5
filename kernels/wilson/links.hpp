// The links of one site, as the Wilson hopping term multiplies by them. They are kept either in registers or on
// the stack, and a register schedule says which.
//
// Both classes have times(term, v) for the link that goes with a term's projector, and adjoint_times(term, v)
// for the way back through the opposite link. Their products may lack a factor scale(), which is cheaper to
// apply to the sum.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "kernels/stencil/colour.hpp"

namespace ql::kernels {
namespace {

/// The adjoint pairs each projector with the opposite direction, at no cost. The direction is projector ^ flip.
inline QL_INLINE std::ptrdiff_t flip_of(const abi::WilsonStencil& stencil) { return stencil.dagger ? 1 : 0; }

/// Stands for a number of rows in each link that is known only at run time.
constexpr int any_rows = 0;

/// The words of one site's links.
template <class F, int rows>
inline QL_INLINE std::ptrdiff_t link_words(const abi::WilsonStencil& stencil) {
  return F::words(abi::directions * (rows != any_rows ? rows : stencil.link_rows) * abi::colours) * F::C::lanes;
}

template <class F, int rows>
inline QL_INLINE typename F::View stored_links(const abi::WilsonStencil& stencil, std::int64_t vector) {
  return {opaque(static_cast<const typename F::Word*>(stencil.links) + vector * link_words<F, rows>(stencil)),
          Access<typename F::C>(width_of_block(F::per_load, abi::directions * rows * abi::colours))};
}

/// The first of the two directions, and of the two projectors, along t.
constexpr int first_in_time = abi::directions - 2;

/// The projectors of a site whose links are one, as those in t mostly are in temporal gauge.
class UnitLinks {
 public:
  UnitLinks() = default;
  QL_INLINE UnitLinks(const abi::WilsonStencil& stencil, std::int64_t vector)
      : bits_(stencil.unit_links != nullptr ? stencil.unit_links[vector] : 0), flip_(flip_of(stencil)) {}

  QL_INLINE bool has(std::ptrdiff_t projector) const {
    return projector >= first_in_time && (bits_ >> (projector ^ flip_) & 1) != 0;
  }
  QL_INLINE bool has_both() const { return bits_ == 3U << first_in_time; }

 private:
  unsigned bits_;
  std::ptrdiff_t flip_;
};

/// Loads a link for the first spin of its projector, and keeps it for the second, which must follow at once.
template <class F, int rows>
class LinksInRegisters {
  using C = typename F::C;

 public:
  QL_INLINE void load(const abi::WilsonStencil& stencil, std::int64_t vector) {
    stored_ = stored_links<F, rows>(stencil, vector);
    flip_ = flip_of(stencil);
    if constexpr (!Threaded<C>) unit_ = {stencil, vector};
  }

  QL_INLINE auto scale() const { return stored_.scale(); }

  template <class Term>
  QL_INLINE Colours<C> times(Term /*term*/, const Colours<C>& v) {
    if (is_unit(Term::projector)) [[likely]]
      return without_scale(v);
    if constexpr (Term::spin == 0) {
      link_ = {stored_, Term::projector ^ flip_};
      if constexpr (rows < abi::colours) third_rows_[Term::projector] = link_.computed_row();
    }
    return product<false>(v);
  }

  /// May be called only after times() has been through all the links.
  template <class Term>
  QL_INLINE Colours<C> adjoint_times(Term /*term*/, const Colours<C>& v) {
    constexpr int opposite = Term::projector ^ 1;
    if (is_unit(opposite)) [[likely]]
      return without_scale(v);
    if constexpr (Term::spin == 0) link_ = {stored_, opposite ^ flip_, third_rows_[opposite]};
    return product<true>(v);
  }

 private:
  QL_INLINE bool is_unit(int projector) const { return !Threaded<C> && unit_.has(projector); }
  QL_INLINE Colours<C> without_scale(Colours<C> v) const {
    if constexpr (!F::is_floating) {
      const C inverse = C::from_parts(1 / real_parts(scale()), typename C::Parts{});
      QL_UNROLL for (C& component : v.at) component = real_mul(inverse, component);
    }
    return v;
  }

  template <bool adjoint>
  QL_INLINE Colours<C> product(const Colours<C>& v) const {
    Colours<C> result;
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) result[c] = link_.template times<adjoint>(v, c);
    return result;
  }

  typename F::View stored_;
  std::ptrdiff_t flip_;
  UnitLinks unit_;
  Link<F, rows> link_;
  /// The reconstructed third row of each projector's link, which the way back uses again.
  Colours<C> third_rows_[abi::directions];
};

/// Prepares all eight links at once, and reads each entry from memory when a product needs it.
///
/// With any_rows, or in 16 bits, whole links are unpacked onto the stack. That pays if many blocks use them.
/// Otherwise only the reconstructed rows go there, and the others are read where they are stored.
template <class F, int rows>
class LinksOnStack {
  using C = typename F::C;
  static constexpr int n = abi::colours;
  static constexpr int rows_in_place = F::is_floating ? rows : 0;
  using OnStack = Blocks<Floating<C>, (rows_in_place < n ? n - rows_in_place : 1) * n>;

 public:
  QL_INLINE void load(const abi::WilsonStencil& stencil, std::int64_t vector) {
    const auto stored = stored_links<F, rows>(stencil, vector);
    const std::ptrdiff_t flip = flip_of(stencil);
    unit_ = {stencil, vector};
    const std::ptrdiff_t needed = unit_.has_both() ? first_in_time : abi::directions;
    QL_CPU_NO_UNROLL for (std::ptrdiff_t projector = 0; projector < needed; ++projector) {
      const std::ptrdiff_t direction = projector ^ flip;
      if constexpr (rows_in_place == 0) {
        Matrix<C> u = (rows != any_rows ? rows : stencil.link_rows) == n
                          ? Link<F, n>(stored, direction).whole()
                          : Link<F, abi::fewest_rows>(stored, direction).whole();
        QL_UNROLL for (C& entry : u.at) entry = scaled(stored.scale(), entry);
        OnStack::write(stack_, projector, u);
      } else if constexpr (rows_in_place < n) {
        OnStack::write(stack_, projector, Link<F, rows>(stored, direction).computed_row());
      }
      if constexpr (rows_in_place > 0) in_place_[projector] = stored.unscaled(direction * rows_in_place * n);
    }
  }
  /// Calls `load` without inlining it, for a sweep that loads a site's links once for many blocks.
  QL_CPU_NOINLINE void load_out_of_line(const abi::WilsonStencil& stencil, std::int64_t vector) {
    load(stencil, vector);
  }

  QL_INLINE Unit scale() const { return {}; }

  template <class Term>
  QL_INLINE Colours<C> times(const Term& term, const Colours<C>& v) const {
    if (may_be_in_time<Term> && unit_.has(term.projector)) return v;
    return product<false>(term.projector, v);
  }
  template <class Term>
  QL_INLINE Colours<C> adjoint_times(const Term& term, const Colours<C>& v) const {
    if (may_be_in_time<Term> && unit_.has(term.projector ^ 1)) return v;
    return product<true>(term.projector ^ 1, v);
  }

 private:
  /// The entries of gamma_t are real.
  template <class Term>
  static constexpr bool may_be_in_time = Term::power % 2 == 0;

  template <bool adjoint>
  QL_INLINE Colours<C> product(std::ptrdiff_t projector, const Colours<C>& v) const {
    const auto on_stack = OnStack::view(stack_, projector);
    auto in_place = on_stack;
    if constexpr (rows_in_place > 0) in_place = in_place_[projector];
    Colours<C> sum;
    QL_UNROLL for (int from = 0; from < n; ++from) QL_UNROLL for (int to = 0; to < n; ++to) {
      const int row = adjoint ? from : to;
      const int column = adjoint ? to : from;
      C entry = row < rows_in_place ? in_place[row * n + column] : on_stack[(row - rows_in_place) * n + column];
      if constexpr (FewRegisters<C>) entry = held(entry);
      // A reconstructed row that stands alone on the stack is held as its conjugate.
      const bool conjugate = adjoint != (rows_in_place > 0 && row >= rows_in_place);
      if (from == 0) sum[to] = conjugate ? conj_mul(entry, v[0]) : entry * v[0];
      if (from > 0) sum[to] = conjugate ? conj_madd(entry, v[from], sum[to]) : madd(entry, v[from], sum[to]);
    }
    return sum;
  }

  alignas(64) typename C::Real stack_[abi::directions * OnStack::words];
  typename Floating<C>::View in_place_[abi::directions];
  UnitLinks unit_;
};

}  // namespace
}  // namespace ql::kernels
