// Noise sources for stochastic estimates, and their dilution.
//
// A noise field eta has an independent random number with mean 0 and mean squared modulus 1 in every component
// of every site, and in every s or flavour. Dilution cuts it into sources that do not overlap and that add up
// to eta. So the sum of source source^dagger over them still has the mean 1.
#pragma once

#include <cstdint>
#include <optional>

#include "lattice/field/field.hpp"

namespace ql {

/// The diluted sources are numbered with colour fastest, then spin, then parity, and time slowest.
struct Dilution {
  enum class Time {
    none,
    /// Each time slice on which quarks live has sources of its own.
    full,
    /// Slices whose distance is a multiple of `interlace` share their sources.
    interlaced,
  };

  Time time = Time::none;
  int interlace = 0;
  bool spin = false, colour = false;
  /// Whether the even and the odd sites, by x + y + z + t, have sources of their own.
  bool even_odd = false;
};

struct NoiseSettings {
  using Kind = abi::FillNoise::Kind;

  Kind kind = Kind::z4;
  /// These two fix the noise field, whatever the ranks, the dilution and the slice. Other hits of the same seed
  /// are independent of it.
  std::uint64_t seed = 0, hit = 0;
  Dilution dilution{};
  /// The only time slice that has noise. By default all have, apart from a boundary in time.
  std::optional<int> slice{};
};

/// Refuses settings that are out of range, or that do not go together.
void require_valid(const NoiseSettings& settings);

/// The number of diluted sources, for quark fields of this shape. The shape's own number of sources does not
/// count. Refuses a dilution that such fields or this lattice cannot have.
int diluted_sources(const Lattice& lattice, const FieldShape& shape, const NoiseSettings& settings);

/// Refuses unless there are enough of them, from number `first` on, for all the shape's sources.
void require_diluted_sources(const Lattice& lattice, const FieldShape& shape, const NoiseSettings& settings,
                             int first);

/// Sets source i of a quark field to the diluted source number first + i. The field may have any precision. A
/// field on one parity gets the numbers that a field on all sites has there. Refuses, and leaves the field as
/// it was, if there are too few diluted sources to fill it. Collective.
void fill_noise(FieldSpan field, const NoiseSettings& settings, int first = 0);

}  // namespace ql
