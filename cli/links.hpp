// The lattice and links that a command works on.
#pragma once

#include <optional>

#include "cli/command.hpp"

namespace ql::cli {

/// The flag --lattice, for a file that stores no size or for links that are generated.
extern const OptionTable size_flags;

struct Links {
  std::unique_ptr<Lattice> lattice;
  std::shared_ptr<GaugeField> gauge;
  /// The header and the checksum are set only for links that were read from a file.
  GaugeHeader header;
  ChecksumState checksum = ChecksumState::absent;
};

/// How the flags say that gauge files are to be read.
ReadSettings file_settings(const Invocation& invocation);

/// A lattice whose gauge field has no links yet. Collective.
Links empty_links(const Invocation& invocation, const Coord& dims, const LatticeSettings& settings);
/// The lattice gets the boundary in time that the links show, unless the flags give another. Collective.
Links read_links(const Invocation& invocation, const std::string& path);
/// Generates links by heat-bath. It first calls `before` with the empty field, ahead of the long work.
Links generate_links(const Invocation& invocation, FunctionRef<void(const Links&)> before);

/// The members that a command's result has for a boundary in time. There are none if time is periodic.
Json boundary_entries(const Lattice& lattice);
/// Those members, after the member `dims`.
Json lattice_entries(const Lattice& lattice);
/// Prints the lattice and the boundary of a command's result, and then the pairs in `more`.
void print_lattice(const Json& result, const Json& more);

}  // namespace ql::cli
