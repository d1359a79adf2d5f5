// The links of one term of a staggered hop: all eight of a site in one block, with their phases and signs.
#pragma once

#include <array>
#include <memory>

#include "kernels/abi/staggered.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// eta_mu is -1 to the sum of the coordinates that come before mu.
enum class StaggeredPhases {
  /// The phases count the axes in the order x, y, z, t.
  plain,
  /// The phases count the axes in the order t, x, y, z.
  milc,
  /// The links already hold them.
  included,
};

/// How the legs of a term follow from a gauge field.
enum class StaggeredReach {
  one_link,
  /// The product of three.
  three_links,
  /// One link that spans three steps.
  long_link,
};

/// Multiples of unitary matrices are compressed, whatever their determinants: that covers thin links, and the
/// long links of asqtad and HISQ.
class StaggeredLinks {
 public:
  StaggeredLinks(std::shared_ptr<const GaugeField> gauge, StaggeredReach reach, StaggeredPhases phases,
                 Compression compression)
      : gauge_(std::move(gauge)), reach_(reach), phases_(phases), compression_(compression) {}

  /// Up to date with the gauge field. Collective.
  abi::StaggeredTerm term(Precision precision, Sites sites, double weight);
  /// The bytes of one site's links, in the format that `term` last chose.
  std::size_t bytes(Precision precision) const {
    return block_bytes(precision,
                       compresses(precision) ? abi::compressed_staggered_links : abi::whole_staggered_links);
  }

 private:
  bool compresses(Precision precision) const { return compression_error_ <= compression_tolerance(precision); }
  /// Of the leg from a site with these global coordinates.
  std::complex<double> factor(const Coord& x, int direction) const;
  void build(FieldSpan whole);
  void survey(FieldView whole);
  void compress(FieldSpan compressed, FieldView whole) const;

  std::shared_ptr<const GaugeField> gauge_;
  StaggeredReach reach_;
  StaggeredPhases phases_;
  Compression compression_;
  /// In 64 bits.
  DerivedField whole_;
  std::array<DerivedField, abi::precisions> stored_;
  /// The length of the longest row. Compressed links are divided by it, so that their factors are phases.
  double size_ = 1;
  double compression_error_ = HUGE_VAL;
};

}  // namespace ql
