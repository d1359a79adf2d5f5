// The algebra su(N), for any N, with its elements as colour matrices.
#pragma once

#include "kernels/gauge/group.hpp"
#include "kernels/gauge/paths.hpp"

namespace ql::kernels {
namespace {

template <class C>
inline QL_INLINE Matrix<C> fast_product(const Matrix<C>& a, const Matrix<C>& b) {
  return product<Rounding::fastest>(a, b);
}

template <class C>
QL_DEVICE void add_antihermitian(const abi::PathSum& args, abi::Range steps) {
  for (std::int64_t step = steps.begin; step < steps.end; ++step)
    sum_paths_at<C, Rounding::fastest>(args, step, [&](int output, const Matrix<C>& sum) QL_LAMBDA {
      const auto index = [&](std::int64_t at)
                             QL_LAMBDA { return std::int64_t{args.table.vectors[at]} * args.outputs + output; };
      prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(args.out, index(step + 1)));
      const Matrix<C> part = traceless_antihermitian(sum, args.scale);
      // An output that is not kept may hold anything.
      Matrices<C>::write(
          args.out, index(step),
          args.keep == 0 ? part : plus(part, args.keep, Matrices<C>::read(args.out, index(step))));
    });
}

}  // namespace
}  // namespace ql::kernels
