// The table of a GPU back end, and the small kernels that copy and probe its memory.
#include "arch/gpu/launch.hpp"
#include "kernels/abi/probes.hpp"
#include "kernels/simd/probes.hpp"

namespace ql::arch::QL_TARGET {
namespace {

/// A row holds whole vectors, so its size is a multiple of 16 bytes.
inline QL_INLINE void copy_row(const abi::Rows& args, std::int64_t row, int /*item*/) {
  struct alignas(16) Piece {
    std::uint32_t words[4];
  };
  auto* const to = reinterpret_cast<Piece*>(static_cast<char*>(args.to) + row * args.to_step);
  const auto* const from =
      reinterpret_cast<const Piece*>(static_cast<const char*>(args.from) + row * args.from_step);
  for (std::size_t k = Thread::lane(); k < args.bytes / sizeof(Piece); k += threads_per_group) to[k] = from[k];
}

template <class C>
inline QL_INLINE void multiply_adds_at(const std::int64_t& rounds, std::int64_t /*index*/, int /*item*/) {
  multiply_adds<C>(rounds);
}

template <class C>
double multiply_adds_everywhere(std::int64_t rounds) {
  constexpr int groups = 1 << 15;
  Queue queue;
  launch<multiply_adds_at<C>>(queue, rounds, abi::Range{0, groups});
  return flops_per_round<C> * groups * static_cast<double>(rounds);
}

struct Triad {
  void* a;
  const void *b, *c;
};

inline QL_INLINE void triad_on(const Triad& args, abi::Range vectors) {
  triad<Complex64>(args.a, args.b, args.c, vectors);
}

}  // namespace

void copy_rows(const abi::Rows& args, abi::Range rows) {
  Queue queue;
  launch<copy_row>(queue, args, rows);
}

constinit const abi::ProbeKernels probes{
    .multiply_adds = {multiply_adds_everywhere<Complex64>, multiply_adds_everywhere<Complex32>,
                      multiply_adds_everywhere<Complex32>},
    .triad = [](void* a, const void* b, const void* c,
                abi::Range vectors) { spread<triad_on>(Triad{a, b, c}, vectors); },
};

#ifndef QL_KERNELS_ONLY
constinit const abi::Backend backend{
    .name = QL_TARGET_NAME,
    .lanes = {Complex64::lanes, Complex32::lanes, Complex32::lanes},
    .interleaved = Complex64::interleaved,
    .numbers_per_load = {Format64::per_load, Format32::per_load, Format16::per_load},
    .memory = &memory,
    .blas = &blas,
    .wilson = &wilson,
    .doublet = &doublet,
    .brillouin = &brillouin,
    .mobius = &mobius,
    .staggered = &staggered,
    .clover = &clover,
    .temporal_gauge = nullptr,
    .links = &links,
    .forces = &forces,
    .matrices = &matrices,
    .measure = &measure,
    .sites = &sites,
    .layout = &layout,
    .probes = &probes,
};
#endif

}  // namespace ql::arch::QL_TARGET
