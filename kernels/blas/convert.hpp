// Changes of precision. The 64-bit lane group is the first half of the narrower one, so no table is needed.
#pragma once

#include "kernels/abi/blas.hpp"
#include "kernels/simd/prefetch.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Copies lanes between stored complex vectors. The compiler turns this loop into one conversion per part.
template <class To, class From>
inline QL_INLINE void convert_lanes(typename To::Real* __restrict to, int first_to,
                                    const typename From::Real* __restrict from, int first_from) {
  constexpr int lanes = To::lanes < From::lanes ? To::lanes : From::lanes;
  QL_UNROLL for (int part = 0; part < 2; ++part) for (int lane = 0; lane < lanes; ++lane)
      to[position<To>(first_to + lane, part)] =
          static_cast<typename To::Real>(from[position<From>(first_from + lane, part)]);
}

template <class To, class From>
void convert(const abi::Convert& args, abi::Range vectors) {
  using Out = typename To::C;
  using In = typename From::C;
  // One output vector is made from `joined` input ones, or one input vector gives `parted` output ones.
  const int joined = Out::lanes > In::lanes ? args.split : 1;
  const int parted = Out::lanes < In::lanes ? args.split : 1;
  const int numbers = args.runs * args.out_run;
  const std::ptrdiff_t out_words = To::words(numbers) * Out::lanes;
  const std::ptrdiff_t in_words = From::words(args.runs * args.in_run) * In::lanes;

  for (std::int64_t vector = vectors.begin * parted; vector < vectors.end * parted; ++vector)
    for (int block = 0; block < args.blocks; ++block) {
      const auto* const first = static_cast<const typename From::Word*>(args.in) +
                                (vector / parted * joined * args.in_blocks + block) * in_words;
      auto* const out =
          static_cast<typename To::Word*>(args.out) + (vector * args.out_blocks + block) * out_words;
      const std::ptrdiff_t next_out = (block + 1 < args.blocks ? 1 : args.out_blocks - block) * out_words;
      const auto number = [&](int k) QL_LAMBDA {
        prefetch<Reuse::soon, Vectors<Out>::bytes>(out + next_out + To::words(k) * Out::lanes);
        if (args.in_run != args.out_run) k += k / args.out_run * (args.in_run - args.out_run);
        alignas(Out) typename Out::Real to[2 * Out::lanes] = {};
        for (int half = 0; half < joined; ++half) {
          alignas(In) typename In::Real from[2 * In::lanes];
          const auto* const in = first + half * args.in_blocks * in_words;
          prefetch<Reuse::soon, Vectors<In>::bytes>(in + joined * args.in_blocks * in_words +
                                                    From::words(k) * In::lanes);
          store(from, typename From::View{in}[k]);
          convert_lanes<Out, In>(to, half * In::lanes, from, static_cast<int>(vector % parted) * Out::lanes);
        }
        return Out::load(to);
      };
      To::write(out, numbers, number);
    }
}

}  // namespace
}  // namespace ql::kernels
