// Kernels that measure the machine: its multiply-add peak and its memory bandwidth.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

template <class C>
double multiply_adds(std::int64_t rounds) {
  // Twelve independent real chains cover the latency of two multiply-add pipes, and fit in sixteen registers.
  constexpr int chains = 6;
  // Volatile, so that the compiler can neither fold the loop nor drop it.
  const volatile double unknown = 0.5;
  const C factor = C::splat(unknown, unknown);
  C value[chains];
  QL_UNROLL for (int k = 0; k < chains; ++k) value[k] = C::splat(unknown + k, unknown - k - 1);
  for (std::int64_t round = 0; round < rounds; ++round) {
    QL_UNROLL for (C& chain : value) chain = real_madd(factor, chain, factor);
  }
  QL_UNROLL for (int k = 1; k < chains; ++k) value[0] = value[0] + value[k];
  alignas(C) typename C::Real parts[2 * C::lanes];
  store(parts, value[0]);
  [[maybe_unused]] const volatile double result = parts[position<C>(0, 0)] + parts[position<C>(0, 1)];
  return 4.0 * chains * C::lanes * static_cast<double>(rounds);
}

template <class C>
void triad(void* a, const void* b, const void* c, abi::Range vectors) {
  for (std::int64_t i = vectors.begin; i < vectors.end; ++i)
    stream(Vectors<C>::address(a, i),
           real_madd(C::splat(1.5), Vectors<C>::view(c, i)[0], Vectors<C>::view(b, i)[0]));
  C::end_streaming();
}

}  // namespace
}  // namespace ql::kernels
