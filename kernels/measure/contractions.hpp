// Contractions of quark fields, summed over a time slice. Their spin indices are left open, so that the CPU can
// apply any gamma matrices to the few sums.
#pragma once

#include "kernels/measure/slice.hpp"

namespace ql::kernels {
namespace {

template <class C, int spins>
inline QL_INLINE void spin_products_of(const abi::SpinProducts& args, std::int64_t item) {
  const MomentumSums<C> sums(args.over, item);
  for (int pair = 0; pair < args.pair_count; ++pair) {
    const std::int64_t left = sums.vector() * args.left_blocks + args.pairs[pair].left;
    const std::int64_t right = sums.vector() * args.right_blocks + args.pairs[pair].right;
    for (int a = 0; a < spins; ++a) {
      auto row = zeros<C, spins>();
      for (int k = 0; k < args.run; ++k) {
        const Colours<C> x = Spins<C>::read(args.left, (left + k) * spins + a);
        QL_UNROLL for (int b = 0; b < spins; ++b) {
          const auto y = Spins<C>::view(args.right, (right + k) * spins + b);
          QL_UNROLL for (int c = 0; c < abi::colours; ++c) row[b] = conj_madd(x[c], y[c], row[b]);
        }
      }
      sums.add((std::int64_t{pair} * args.over.momenta * spins + a) * spins, spins * spins, row);
    }
  }
}

template <class C>
QL_DEVICE void spin_products(const abi::SpinProducts& args, abi::Range items) {
  for (std::int64_t item = items.begin; item < items.end; ++item)
    args.spins == 1 ? spin_products_of<C, 1>(args, item) : spin_products_of<C, abi::spins>(args, item);
}

/// The colour matrix of a propagator at one vector, between two spins.
template <class C>
class ColourBlock {
 public:
  QL_INLINE ColourBlock(const void* propagator, std::int64_t vector, int sink_spin, int source_spin)
      : first_(Spins<C>::view(
            propagator, (vector * abi::spinor_size + source_spin * abi::colours) * abi::spins + sink_spin)) {}

  QL_INLINE C operator()(int sink, int source) const { return first_[source * abi::spinor_size + sink]; }

  /// Adds the sum of weights[sink][source] times this matrix's entries.
  QL_INLINE void add_contracted(C& sum, const Matrix<C>& weights) const {
    QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) sum =
        madd(weights[k], (*this)(k / abi::colours, k % abi::colours), sum);
  }

 private:
  typename Floating<C>::View first_;
};

/// Adds factor eps_ijk eps_lmn a_il b_jm to entry kn of the diquark.
template <class C>
inline QL_INLINE void add_diquark(Matrix<C>& diquark, C factor, const ColourBlock<C>& a,
                                  const ColourBlock<C>& b) {
  QL_UNROLL for (int k = 0; k < 3; ++k) QL_UNROLL for (int n = 0; n < 3; ++n) {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    const int l = (n + 1) % 3;
    const int m = (n + 2) % 3;
    const C minors =
        nmadd(a(i, m), b(j, l), nmadd(a(j, l), b(i, m), madd(a(j, m), b(i, l), a(i, l) * b(j, m))));
    diquark[3 * k + n] = madd(factor, minors, diquark[3 * k + n]);
  }
}

/// The diquark of (D g)^T and g U has the open source spins a and b. The direct contraction takes its trace,
/// and the exchange joins a to the source spin of the third quark.
template <class C>
inline QL_INLINE void baryon_of(const abi::BaryonContraction& args, std::int64_t item) {
  constexpr int spins = abi::spins;
  const MomentumSums<C> sums(args.over, item);
  const auto up = [&](int sink, int source)
                      QL_LAMBDA { return ColourBlock<C>(args.up, sums.vector(), sink, source); };
  const auto entry = [&](int row)
                         QL_LAMBDA { return C::splat(args.diquark[row].entry[0], args.diquark[row].entry[1]); };
  const auto is_empty = [&](int row) QL_LAMBDA {
    return args.diquark[row].entry[0] == 0 && args.diquark[row].entry[1] == 0;
  };
  auto exchange = zeros<C, spins * spins>();
  auto trace = zeros<C, abi::matrix_size>();
  for (int source = 0; source < spins; ++source) {
    if (is_empty(source)) continue;
    const int a = args.diquark[source].column;
    for (int b = 0; b < spins; ++b) {
      auto diquark = zeros<C, abi::matrix_size>();
      for (int sink = 0; sink < spins; ++sink)
        if (!is_empty(sink))
          add_diquark(diquark, entry(sink) * entry(source),
                      ColourBlock<C>(args.down, sums.vector(), sink, source), up(args.diquark[sink].column, b));
      for (int sink = 0; sink < spins; ++sink) up(sink, a).add_contracted(exchange[sink * spins + b], diquark);
      if (a != b) continue;
      QL_UNROLL for (int k = 0; k < abi::matrix_size; ++k) trace[k] =
          real_madd(C::splat(args.direct), diquark[k], trace[k]);
    }
  }
  for (int k = 0; k < spins * spins; ++k) {
    C both = real_mul(C::splat(args.exchange), exchange[k]);
    up(k / spins, k % spins).add_contracted(both, trace);
    sums.add(k, spins * spins, Values<C, 1>{{both}});
  }
}

template <class C>
QL_DEVICE void baryon([[maybe_unused]] const abi::BaryonContraction& args, [[maybe_unused]] abi::Range items) {
  if constexpr (abi::colours == 3)
    for (std::int64_t item = items.begin; item < items.end; ++item) baryon_of<C>(args, item);
}

}  // namespace
}  // namespace ql::kernels
