// The links of one term of the staggered Dslash. A site's eight links are stored in one block, and include
// their staggered phases and signs.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "kernels/abi/staggered.hpp"
#include "lattice/geometry/staggered_phases.hpp"
#include "operators/stencil_links.hpp"

namespace ql {

/// How the link to each neighbour is made from a gauge field.
enum class StaggeredReach {
  one_link,
  /// The product of three consecutive links.
  three_links,
  /// One given link that spans three steps.
  long_link,
};

/// Links are compressed if they are multiples of unitary matrices, whatever their determinants. That covers
/// thin links, and the long links of asqtad and HISQ.
class StaggeredLinks {
 public:
  /// Calls its argument with the links.
  using Source = std::function<void(FunctionRef<void(MatrixView links)>)>;

  /// The links of `source` change only when the gauge field does.
  StaggeredLinks(std::shared_ptr<const GaugeField> gauge, Source source, StaggeredReach reach,
                 StaggeredPhases phases, Compression compression)
      : gauge_(std::move(gauge)),
        source_(std::move(source)),
        reach_(reach),
        phases_(phases),
        compression_(compression) {}

  bool are_long() const { return reach_ == StaggeredReach::long_link; }

  /// Returns the term for a kernel. Its links are rebuilt if the gauge field has changed. Collective.
  abi::StaggeredTerm term(Precision precision, Sites sites, double weight);
  /// The bytes of one site's links, in the format that `term` last chose.
  std::size_t bytes(Precision precision) const {
    return block_bytes(precision,
                       compresses(precision) ? abi::compressed_staggered_links : abi::whole_staggered_links);
  }

 private:
  bool compresses(Precision precision) const { return compression_error_ <= compression_tolerance(precision); }
  void build(FieldSpan whole);
  void survey(FieldView whole);

  std::shared_ptr<const GaugeField> gauge_;
  Source source_;
  StaggeredReach reach_;
  StaggeredPhases phases_;
  Compression compression_;
  /// The uncompressed links, in 64 bits.
  DerivedField whole_;
  std::array<DerivedField, abi::precisions> stored_;
  /// The largest norm of any link's first row. Compressed links are divided by it, so that the factors of their
  /// third rows are phases.
  double size_ = 1;
  double compression_error_ = HUGE_VAL;
};

}  // namespace ql
