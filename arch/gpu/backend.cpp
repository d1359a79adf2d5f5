// The table of a GPU back end, and the small kernels of its memory and its sums.
#include "arch/gpu/launch.hpp"
#include "kernels/abi/probes.hpp"
#include "kernels/blas/quotient.hpp"
#include "kernels/simd/probes.hpp"

namespace ql::arch::QL_TARGET {
namespace {

inline QL_INLINE void copy_row(const abi::Rows& args, std::int64_t row, int /*block*/) {
  auto* const to = reinterpret_cast<std::uint32_t*>(static_cast<char*>(args.to) + row * args.to_step);
  const auto* const from =
      reinterpret_cast<const std::uint32_t*>(static_cast<const char*>(args.from) + row * args.from_step);
  for (std::size_t k = ThreadLane<float>::lane(); k < args.bytes / sizeof(*to); k += threads_per_group)
    to[k] = from[k];
}

/// Reduces the copies of some sums to the first `kept` copies. Copy i is joined with copies i + kept, i + 2
/// kept, and so on.
struct Folding {
  double* first;
  std::int64_t stride;
  int copies, kept;
  abi::Joining joining;
};

inline QL_INLINE void fold(const Folding& args, std::int64_t copy, int piece) {
  using Lane = ThreadLane<double>;
  double* const column = args.first + piece * Lane::lanes;
  double sum = 0;
  for (std::int64_t other = copy; other < args.copies; other += args.kept) {
    const double value = Lane::load(column + other * args.stride);
    sum = args.joining == abi::Joining::sum ? sum + value : fmax(sum, value);
  }
  Lane::store(column + copy * args.stride, sum);
}

struct LaneTotals {
  double* totals;
  const double* lanes;
  int live_lanes;
};

/// One thread adds the lanes of each part of a sum, in the order in which the CPU would.
inline QL_INLINE void add_lanes_of(const LaneTotals& args, std::int64_t sum, int /*block*/) {
  const int part = ThreadLane<double>::lane();
  if (part >= 2) return;
  double total = 0;
  for (int lane = 0; lane < args.live_lanes; ++lane)
    total += args.lanes[(2 * sum + part) * Complex64::lanes + lane];
  args.totals[2 * sum + part] = total;
}

inline QL_INLINE void divide_for(const abi::Quotients& args, std::int64_t source, int /*block*/) {
  if (ThreadLane<double>::lane() == 0) kernels::divide(args, source);
}

template <class C>
inline QL_INLINE void multiply_adds_at(const std::int64_t& rounds, std::int64_t /*index*/, int /*block*/) {
  multiply_adds<C>(rounds);
}

template <class C>
double multiply_adds_everywhere(std::int64_t rounds) {
  constexpr int groups = 1 << 15;
  Queue queue;
  launch<multiply_adds_at<C>>(queue, rounds, grid_of({0, groups}));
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
  launch<copy_row>(queue, args, grid_of(rows));
}

void join_copies(double* first, int copies, std::int64_t stride, abi::Joining joining) {
  Queue queue;
  for (const int kept : {64, 1}) {
    if (copies <= kept) continue;
    launch<fold>(queue, Folding{first, stride, copies, kept, joining},
                 grid_of({0, kept}, static_cast<int>(stride / threads_per_group)));
    copies = kept;
  }
}

void add_lanes(double* totals, const double* lanes, int live_lanes, abi::Range sums) {
  Queue queue;
  launch<add_lanes_of>(queue, LaneTotals{totals, lanes, live_lanes}, grid_of(sums));
}

void queue_quotients(const abi::Quotients& args, abi::Range sources) {
  Queue queue;
  abi::Quotients own = args;
  own.numerators = queue.upload(args.numerators, 2 * sources.end);
  launch<divide_for>(queue, own, grid_of(sources));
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
    .sites = &sites,
    // The library supplies its own copies, which run on the CPU.
    .layout = nullptr,
    .probes = &probes,
};
#endif

}  // namespace ql::arch::QL_TARGET
