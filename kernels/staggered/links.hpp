// The links of one term of the staggered Dslash at one site. A link is used only once or twice, so each entry
// is read from memory when a product needs it, and the registers are left to the colour vector and the sum.
#pragma once

#include "kernels/abi/staggered.hpp"
#include "kernels/stencil/colour.hpp"

namespace ql::kernels {
namespace {

template <class F, int rows>
using TermBlocks =
    Blocks<F, (rows < abi::colours ? abi::compressed_staggered_links : abi::whole_staggered_links)>;

/// The reconstructed third rows of a term's eight links.
template <class C>
struct ThirdRows {
  QL_INLINE void set(std::ptrdiff_t direction, const Colours<C>& row) {
    Spins<C>::write(words, direction, row);
  }
  QL_INLINE auto operator[](std::ptrdiff_t direction) const { return Spins<C>::view(words, direction); }

  alignas(64) typename C::Real words[abi::directions * Spins<C>::words];
};
/// A GPU uses each link at once, and so keeps only the latest row, in registers.
template <Threaded C>
struct ThirdRows<C> {
  QL_INLINE void set(std::ptrdiff_t /*direction*/, const Colours<C>& row) { latest = row; }
  QL_INLINE Colours<C> operator[](std::ptrdiff_t /*direction*/) const { return latest; }

  Colours<C> latest{};
};

/// In 16 bits, the entries and the products lack the factor scale().
template <class F, int rows>
class TermLinks {
  using C = typename F::C;
  static constexpr int n = abi::colours;

 public:
  QL_INLINE TermLinks(const void* links, std::int64_t vector, ThirdRows<C>& third_rows)
      : stored_(TermBlocks<F, rows>::view(links, vector)), third_rows_(third_rows) {}

  QL_INLINE auto scale() const { return stored_.scale(); }

  /// Reconstructs a link's third row, if it is not stored. This must come before any other use of the link.
  QL_INLINE void complete(std::ptrdiff_t direction) const {
    if constexpr (rows < n) {
      const auto u = stored_.unscaled(direction * rows * n);
      Colours<C> cross;
      QL_UNROLL for (int c = 0; c < n; ++c) cross[c] = cross_product([&](int k) QL_LAMBDA { return u[k]; }, c);
      const C factor = scaled(scale(), stored_[abi::directions * rows * n + direction]);
      QL_UNROLL for (C& entry : cross.at) entry = conj_mul(entry, factor);
      third_rows_.set(direction, cross);
    }
  }

  /// Returns the entries of a link, as a function of their place in the order [row][column].
  QL_INLINE auto operator[](std::ptrdiff_t direction) const {
    const auto u = stored_.unscaled(direction * rows * n);
    const auto third = third_rows_[direction];
    return [=](int k) QL_LAMBDA { return k < rows * n ? u[k] : third[k % n]; };
  }

 private:
  typename F::View stored_;
  ThirdRows<C>& third_rows_;
};

/// Calls use(links) with a term's links at one vector, in whichever format they have.
template <class F, class Use>
inline QL_INLINE void with_links(const abi::StaggeredTerm& term, std::int64_t vector,
                                 ThirdRows<typename F::C>& third_rows, const Use& use) {
  if (term.compressed) {
    use(TermLinks<F, abi::fewest_rows>(term.links, vector, third_rows));
  } else {
    use(TermLinks<F, abi::colours>(term.links, vector, third_rows));
  }
}

/// The links of all terms at one site, as one source reads them.
template <class F>
class StoredLinks {
 public:
  QL_INLINE StoredLinks(const abi::StaggeredStencil& stencil, std::int64_t vector)
      : stencil_(stencil), vector_(vector) {}

  template <class Use>
  QL_INLINE void with_term(int term, const Use& use) {
    with_links<F>(stencil_.terms[term], vector_, third_rows_[Threaded<typename F::C> ? 0 : term], use);
  }

 private:
  const abi::StaggeredStencil& stencil_;
  std::int64_t vector_;
  ThirdRows<typename F::C> third_rows_[abi::max_staggered_terms];
};

/// The same for several sources. Links that are compressed or have 16 bits are unpacked only once, onto the
/// stack.
template <class F>
class UnpackedLinks {
  using C = typename F::C;
  using Whole = TermBlocks<Floating<C>, abi::colours>;

 public:
  QL_INLINE UnpackedLinks(const abi::StaggeredStencil& stencil, std::int64_t vector) {
    for (int term = 0; term < stencil.term_count; ++term) {
      if (F::is_floating && !stencil.terms[term].compressed) {
        whole_[term] = Whole::address(stencil.terms[term].links, vector);
        continue;
      }
      whole_[term] = stack_[term];
      with_links<F>(stencil.terms[term], vector, third_rows_, [&](const auto& links) QL_LAMBDA {
        QL_CPU_NO_UNROLL for (std::ptrdiff_t direction = 0; direction < abi::directions; ++direction) {
          links.complete(direction);
          const auto link = links[direction];
          auto* const to = Matrices<C>::address(stack_[term], direction);
          QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k)
              store(to + k * Vectors<C>::words, scaled(links.scale(), link(k)));
        }
      });
    }
  }

  template <class Use>
  QL_INLINE void with_term(int term, const Use& use) {
    use(TermLinks<Floating<C>, abi::colours>(whole_[term], 0, third_rows_));
  }

 private:
  alignas(64) typename C::Real stack_[abi::max_staggered_terms][Whole::words];
  const void* whole_[abi::max_staggered_terms] = {};
  ThirdRows<C> third_rows_;
};

}  // namespace
}  // namespace ql::kernels
