// Compile-time loops and inlining control for site kernels.
//
// Every kernel header keeps its code in an unnamed namespace and calls nothing from std::. The linker merges
// inline functions across objects, and would otherwise hand an AVX-512 copy to a CPU that has none.
#pragma once

// QL_DEVICE marks what a GPU may run too, and the three macros for inlining functions imply it. QL_LAMBDA
// inlines a lambda. QL_DEVICE_DATA marks a table that a GPU reads. QL_GPU_NO_UNROLL marks a loop over
// more matrices than a GPU's registers hold.
#if defined(__CUDACC__) || defined(__HIP__)
// A GPU can neither index its registers nor pass them by address. So it also unrolls and inlines what a CPU,
// with its few registers, must not.
#define QL_DEVICE __host__ __device__
#define QL_LAMBDA __attribute__((always_inline))
#define QL_CPU_NOINLINE inline QL_INLINE
#define QL_UNROLL _Pragma("unroll")
#define QL_CPU_NO_UNROLL QL_UNROLL
#define QL_GPU_NO_UNROLL _Pragma("unroll 1")
#else
#define QL_GPU_NO_UNROLL
#define QL_DEVICE
#define QL_CPU_NOINLINE QL_NOINLINE
// Only the tuned targets pay, in build time, for forced inlining and unrolling.
#ifdef QL_TUNED
#define QL_LAMBDA __attribute__((always_inline))
#define QL_UNROLL _Pragma("GCC unroll 48")
#define QL_CPU_NO_UNROLL _Pragma("GCC unroll 1")
#else
#define QL_LAMBDA
#define QL_UNROLL
#define QL_CPU_NO_UNROLL
#endif
#endif
#ifdef __CUDACC__
#define QL_DEVICE_DATA __device__
#else
#define QL_DEVICE_DATA
#endif
#define QL_NOINLINE QL_DEVICE __attribute__((noinline))
#define QL_INLINE QL_DEVICE QL_LAMBDA

namespace ql::kernels {
namespace {

template <int i>
struct Index {
  constexpr operator int() const { return i; }
};

/// Hides how an address was computed. GCC would otherwise work out the address of every number in a block ahead
/// of the loop, and keep them all on the stack, although one register and constant offsets are enough.
template <class T>
inline QL_INLINE T* opaque(T* address) {
#ifdef QL_TUNED
  __asm__ volatile("" : "+r"(address));
#endif
  return address;
}

/// Collects the indices below n in a type, so that one function makes all the calls. In a recursion of
/// functions, GCC would optimise the earlier calls again at every level.
template <int n, int... indices>
struct Unrolled : Unrolled<n - 1, n - 1, indices...> {};
template <int... indices>
struct Unrolled<0, indices...> {
  template <class F>
  static QL_INLINE void run([[maybe_unused]] const F& f) {
    (f(Index<indices>{}), ...);
  }
};

/// Calls f(Index<0>) to f(Index<n - 1>), so that f can use its argument as a template argument.
template <int n, class F>
inline QL_INLINE void for_each(const F& f) {
  Unrolled<n>::run(f);
}

/// Returns f(Index<direction>) for a direction that is known only at run time.
template <class F>
inline QL_INLINE auto with_direction(int direction, const F& f) {
  switch (direction) {
    case 0: return f(Index<0>{});
    case 1: return f(Index<1>{});
    case 2: return f(Index<2>{});
    case 3: return f(Index<3>{});
    case 4: return f(Index<4>{});
    case 5: return f(Index<5>{});
    case 6: return f(Index<6>{});
    default: return f(Index<7>{});
  }
}

}  // namespace
}  // namespace ql::kernels
