// Reads the quark fields and propagators that SpinorFile writes.
#pragma once

#include <optional>
#include <string>

#include "io/spinor_header.hpp"

namespace ql {

struct SpinorReadSettings {
  /// The number in the file, counted from 0, of the first field that is read. Without it, the file must hold
  /// just as many fields as are read.
  std::optional<int> first{};
  bool ignore_checksum = false;
};

/// Refuses settings that are out of range.
void require_valid(const SpinorReadSettings& settings);

/// Reads only the file's header, and checks it against the file's length. This needs no other rank.
SpinorFileInfo spinor_file_info(const std::string& path);

/// Fills each source of `fields` with a field of the file. If `sources` is given, the file must be a USQCD
/// propagator, and `sources` receives the source of each column. Both must cover all sites and have the same
/// shape, but each may have any precision.
///
/// After any error both are as they were. For that the function needs room for a copy of them. Collective.
void read_spinors(FieldSpan fields, const std::optional<FieldSpan>& sources, const std::string& path,
                  const SpinorReadSettings& settings = {});

}  // namespace ql
