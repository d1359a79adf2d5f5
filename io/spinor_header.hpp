// What a file of quark fields holds, and where in the file each field lies.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "comm/parallel_file.hpp"
#include "io/spinor_file.hpp"

namespace ql {

struct SpinorFileInfo {
  SpinorFormat format = SpinorFormat::scidac;
  Coord dims{};
  /// The number of fields, not counting the sources of a propagator.
  int count = 0;
  /// These two are as in FieldShape. They tell spinors, staggered fields and those with s or a flavour apart.
  int components = 0, ls = 1;
  int bits = 0;
  /// Whether the file is a USQCD propagator, which also holds the source of each field.
  bool has_sources = false;
  std::optional<std::string> label{};
};

namespace io {

struct SpinorHeader {
  struct Place {
    std::int64_t offset;
    ChecksumWords checksum;
  };

  SpinorFileInfo info;
  /// The layout of each field's numbers.
  Body body;
  std::vector<Place> fields{}, sources{};
};

/// Recognises the format by content, and checks that the header agrees with the length of the file.
SpinorHeader read_spinor_header(ParallelFile& file);

}  // namespace io
}  // namespace ql
