// A site's links for a hop on several blocks. Each is unpacked and reconstructed once, onto the stack, and then
// serves all of them.
#pragma once

#include "kernels/abi/wilson.hpp"
#include "kernels/colour.hpp"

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

/// They lack the site's scale.
template <class F>
class ExpandedLinks {
  using C = typename F::C;
  using Whole = SiteLinks<Floating<C>, abi::colours>;

 public:
  QL_INLINE void load(const abi::WilsonHop& hop, std::int64_t vector) {
    const auto stored = StoredLinks<F>(hop, vector).view;
    hop.link_rows == abi::colours ? expand<abi::colours>(stored) : expand<abi::fewest_rows>(stored);
  }
  QL_INLINE auto view() const { return Whole::view(whole_, 0); }

 private:
  template <int rows>
  QL_NOINLINE void expand(typename F::View stored) {
    QL_NO_UNROLL for (int direction = 0; direction < abi::directions; ++direction)
        Matrices<C>::write(whole_, direction, Link<F, rows>(stored, direction).whole());
  }

  alignas(64) typename C::Real whole_[Whole::words];
};

}  // namespace
}  // namespace ql::kernels
