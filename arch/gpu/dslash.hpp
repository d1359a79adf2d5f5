// What the Dslash kernels of a GPU share. A hopping term stays in a thread's registers until it is finished.
#pragma once

#include "arch/gpu/lists.hpp"
#include "kernels/wilson/finish.hpp"
#include "kernels/wilson/hopping_term.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// Projects both spins of a neighbour when the first is asked for, so that its spinor is read in whole loads.
template <class F, Region region>
class WholeNeighbours {
  using C = typename F::C;

 public:
  QL_INLINE WholeNeighbours(const abi::WilsonStencil& stencil, std::int64_t step)
      : neighbours_(stencil, step) {}

  template <class Term, class Input>
  QL_INLINE Colours<C> projected(Term /*term*/, int block, const Input& input) {
    if constexpr (Term::spin == 0)
      half_ = neighbours_.get(Term::projector, block, 0, [&](typename F::View psi) QL_LAMBDA {
        return known_half_spinor<C, Term::projector>(input(psi));
      });
    Colours<C> spin;
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) spin[c] = half_[Term::spin * abi::colours + c];
    return spin;
  }

 private:
  WilsonNeighbours<F, Lookup::each_time, region> neighbours_;
  HalfSpinor<C> half_;
};

template <class F, int rows, Region region, class Input, class C = typename F::C>
inline QL_INLINE Spinor<C> wilson_hopping_term(const abi::WilsonStencil& stencil, Position at,
                                               const Input& input) {
  LinksInRegisters<F, rows> site_links;
  site_links.load(stencil, at.vector(stencil));
  ByDirection<C> sum(nullptr);
  WholeNeighbours<F, region> neighbours(stencil, at.step);
  add_hopping_term(sum, site_links, neighbours, at.block, [](int /*share*/) QL_LAMBDA {}, input);
  return sum.total(site_links.scale());
}

/// Calls queue<rows, region>() with the rows of the links, and the region of the steps.
template <class QueueKernel>
void choose_kernel(const abi::WilsonStencil& stencil, const QueueKernel& queue) {
  const auto with_rows = [&]<int rows>() {
    if (stencil.table.halo == nullptr) return queue.template operator()<rows, Region::interior>();
    queue.template operator()<rows, Region::anywhere>();
  };
  if (stencil.link_rows == abi::colours) return with_rows.template operator()<abi::colours>();
  with_rows.template operator()<abi::fewest_rows>();
}

/// A spinor as a function of the chirality.
template <class C>
struct Chiralities {
  QL_INLINE HalfSpinor<C> operator()(int chirality) const {
    HalfSpinor<C> half;
    QL_UNROLL for (int k = 0; k < abi::half_spinor_size; ++k) half[k] =
        whole[chirality * abi::half_spinor_size + k];
    return half;
  }

  const Spinor<C>& whole;
};

/// Writes one block, and runs the BLAS on it.
template <class F, class Dslash, class C>
inline QL_INLINE void finish_spinor(const WithBlas<Dslash>& args, Position at, const Spinor<C>& hopping_term) {
  const std::int64_t vector = at.vector(args.stencil);
  if (is_twisted(args.terms)) {
    write_block<F, true>(args, vector, at.block, Chiralities<C>{hopping_term});
  } else {
    write_block<F, false>(args, vector, at.block, Chiralities<C>{hopping_term});
  }
  args.then.template run<F>(vector, at.block);
}

/// Queues a Dslash whose blocks can be computed independently of one another.
template <auto work, int least_blocks = 0, class Dslash>
void queue_dslash(const Dslash& args, abi::Range steps) {
  Queue queue;
  launch<work, least_blocks>(queue, WithBlas(queue, args), {steps, args.stencil.blocks});
}

}  // namespace
}  // namespace ql::arch::QL_TARGET
