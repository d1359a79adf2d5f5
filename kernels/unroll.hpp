// Compile-time loops and inlining control for site kernels.
//
// Every kernel header keeps its code in an unnamed namespace and calls nothing from std::. The linker merges
// inline functions across objects, and would otherwise hand an AVX-512 copy to a CPU that has none.
#pragma once

// Only the tuned targets pay, in build time, for forced inlining and unrolling.
#ifdef QL_TUNED
#define QL_INLINE __attribute__((always_inline))
#define QL_UNROLL _Pragma("GCC unroll 48")
#else
#define QL_INLINE
#define QL_UNROLL
#endif
#define QL_NOINLINE __attribute__((noinline))

namespace ql::kernels {
namespace {

template <int i>
struct Index {
  constexpr operator int() const { return i; }
};

/// Calls f(Index<0>) to f(Index<n - 1>), so that f can use its argument as a template argument.
template <int n, class F>
inline QL_INLINE void for_each(const F& f) {
  if constexpr (n > 0) {
    for_each<n - 1>(f);
    f(Index<n - 1>{});
  }
}

}  // namespace
}  // namespace ql::kernels
