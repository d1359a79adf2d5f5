// Kernels that measure the machine: its multiply-add peak and its memory bandwidth.
#pragma once

#include "kernels/abi/backend.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

/// Six complex chains are twelve independent real ones, which cover the latency of two multiply-add pipes, and
/// fit in sixteen registers.
constexpr int probe_chains = 6;
template <class C>
constexpr double flops_per_round = 4.0 * probe_chains * C::lanes;

template <class C>
QL_DEVICE double multiply_adds(std::int64_t rounds) {
  // Volatile, so that the compiler can neither fold the loop nor drop it.
  const volatile double unknown = 0.5;
  const C factor = C::splat(unknown, unknown);
  C value[probe_chains];
  QL_UNROLL for (int k = 0; k < probe_chains; ++k) value[k] = C::splat(unknown + k, unknown - k - 1);
  for (std::int64_t round = 0; round < rounds; ++round) {
    QL_UNROLL for (C& chain : value) chain = real_madd(factor, chain, factor);
  }
  QL_UNROLL for (int k = 1; k < probe_chains; ++k) value[0] = value[0] + value[k];
  [[maybe_unused]] const volatile abi::LaneMask result = lanes_above(value[0] + swap_parts(value[0]), 0);
  return flops_per_round<C> * static_cast<double>(rounds);
}

template <class C>
QL_DEVICE void triad(void* a, const void* b, const void* c, abi::Range vectors) {
  for (std::int64_t i = vectors.begin; i < vectors.end; ++i)
    stream(Vectors<C>::address(a, i),
           real_madd(C::splat(1.5), Vectors<C>::view(c, i)[0], Vectors<C>::view(b, i)[0]));
  C::end_streaming();
}

}  // namespace
}  // namespace ql::kernels
