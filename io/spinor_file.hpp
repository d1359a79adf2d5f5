// Writing spinors, such as the columns of a propagator, one after another.
#pragma once

#include <optional>
#include <string>

#include "io/lattice_writer.hpp"
#include "lattice/field/field.hpp"

namespace ql {

enum class SpinorFormat { scidac, npy };

struct SpinorFileSettings {
  SpinorFormat format = SpinorFormat::scidac;
  int bits = 64;
  /// One line of text, for SciDAC alone.
  std::optional<std::string> label;
  Overwrite overwrite = Overwrite::same_kind;
};

/// Nothing is at `path` before `commit`. Every function is collective.
class SpinorFile {
 public:
  /// In SciDAC a propagator is USQCD's, where each solution follows its source.
  enum class Content { spinors, propagator };

  /// For as many fields as the shape has sources, a propagator's sources apart. SciDAC takes none with an s,
  /// and a staggered propagator without its sources.
  SpinorFile(const Lattice& lattice, const std::string& path, const SpinorFileSettings& settings,
             Content content, const FieldShape& shape);

  /// Fields on all sites, in any precision. A propagator needs as many sources as spinors.
  void append(FieldView spinors, const std::optional<FieldView>& sources);
  void commit();

 private:
  void append_one(std::span<const std::complex<double>> block, std::string_view root);

  SpinorFormat format_;
  Content content_;
  io::Body body_;
  io::LatticeWriter writer_;
  int count_, written_ = 0;
};

}  // namespace ql
