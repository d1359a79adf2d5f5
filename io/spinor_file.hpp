// Writes spinor fields to a file one after another, such as the columns of a propagator.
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
  /// One line of text. Only the SciDAC format stores it.
  std::optional<std::string> label{};
  Overwrite overwrite = Overwrite::same_kind;
};

/// `path` is not touched before `commit`. Every function is collective.
class SpinorFile {
 public:
  /// In the SciDAC format, a propagator follows the USQCD convention, in which each solution follows its
  /// source.
  enum class Content { spinors, propagator };

  /// The file will hold `shape.sources` fields, not counting the sources of a propagator. The SciDAC format
  /// cannot hold five-dimensional fields, and it holds a staggered propagator without its sources.
  SpinorFile(const Lattice& lattice, const std::string& path, const SpinorFileSettings& settings,
             Content content, const FieldShape& shape);

  /// The fields must cover all sites, and may have any precision. A propagator needs as many sources as
  /// spinors.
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
