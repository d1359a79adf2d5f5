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

/// Collective.
Links read_links(const Invocation& invocation, const std::string& path);
/// Generates links by heat-bath. It first calls `before` with the empty field, ahead of the long work.
Links generate_links(const Invocation& invocation, FunctionRef<void(const Links&)> before);

}  // namespace ql::cli
