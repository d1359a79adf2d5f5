// The boundary conditions in time, which hold for the links and for the quarks alike.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.hpp"

namespace ql {

/// These are options of a lattice, and are also the words with which our files name their boundary.
constexpr OptionSpec time_boundary_specs[] = {
    {"time_boundary", OptionType::choice, "periodic",
     "The boundary conditions in time, of the links and of the quarks. sf is the Schroedinger functional, and "
     "open-sf is open at t = 0. The command takes them from a gauge file unless they are given.",
     "periodic|open|sf|open-sf"},
    {"phi", OptionType::reals, "0,0", "The two angles of the spatial links at t = 0, with time_boundary=sf.",
     "", -1e4, 1e4},
    {"phi_end", OptionType::reals, "0,0",
     "The two angles of the spatial links at the far boundary, with time_boundary=sf or open-sf.", "", -1e4,
     1e4},
};

/// The lattice stores the N time slices from 0 to N - 1. Unless time is periodic, one boundary is slice 0. The
/// other is slice N - 1 if it is open, and slice N if it is a Schroedinger-functional (SF) boundary.
struct TimeBoundary {
  enum class Kind { periodic, open, sf, open_sf };
  static constexpr std::array<std::string_view, 4> names{"periodic", "open", "sf", "open-sf"};
  /// The angles (a, b) give the links U_k = diag(exp(i a / L_k), exp(i b / L_k), exp(-i (a + b) / L_k)).
  using Angles = std::array<double, 2>;

  Kind kind = Kind::periodic;
  /// The spatial links of an SF boundary on slice 0, and of one on slice N.
  Angles phi{}, phi_end{};

  /// Takes any options that include time_boundary_specs.
  static TimeBoundary from(const Options& options);

  bool is_periodic() const { return kind == Kind::periodic; }
  bool starts_sf() const { return kind == Kind::sf; }
  bool ends_sf() const { return kind == Kind::sf || kind == Kind::open_sf; }
  bool ends_open() const { return kind == Kind::open; }
  std::string_view name() const { return names[static_cast<int>(kind)]; }
  bool operator==(const TimeBoundary&) const = default;

  /// The options that give this boundary, without those that have their default values.
  std::vector<std::string> words() const;
  std::string text() const;
  /// Refuses angles that no boundary would use, and a lattice that is too short.
  void require_valid(int time_extent) const;
};

}  // namespace ql
