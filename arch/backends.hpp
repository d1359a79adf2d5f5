// The back ends in this build, and the choice among them.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/abi/backend.hpp"

namespace ql {

using abi::Precision;

/// The place of a precision in the tables of the ABI.
constexpr int index_of(Precision precision) { return static_cast<int>(precision); }
constexpr int bits(Precision precision) { return 64 >> index_of(precision); }
/// The precision of the arithmetic on numbers that are stored in the given precision.
constexpr Precision arithmetic(Precision stored) { return stored == Precision::i16 ? Precision::f32 : stored; }

inline constexpr std::array<Precision, abi::precisions> all_precisions{Precision::f64, Precision::f32,
                                                                       Precision::i16};

struct Target {
  const abi::Backend* backend;
  bool usable;             ///< Whether this CPU can run the back end.
  std::string_view needs;  ///< What the CPU must have.
};

/// Kernels that are used together, and so are checked together. `common` has linear algebra and link products.
enum class KernelFamily {
  common,
  wilson,
  doublet,
  mobius,
  staggered,
  brillouin,
  fattening,
  forces,
  matrices,
  measurements
};
constexpr int kernel_families = 10;

/// The CPU back ends of this build, the fastest first. The automatic choice stops at `scalar`, which is always
/// usable, so the back ends after it are used only when they are named.
std::span<const Target> targets();

/// The names of the back ends that this machine can run.
std::vector<std::string_view> usable_backends();

/// The back end of that name, or for "auto" the fastest usable one. Fails if this machine or build lacks it.
const abi::Backend& choose_backend(std::string_view name);

/// Whether this CPU gains by fetching links with the non-temporal hint.
bool non_temporal_prefetch_pays();

}  // namespace ql
