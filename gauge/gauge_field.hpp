// The links of a lattice, exactly as they were given, apart from those that a boundary in time fixes.
#pragma once

#include <cstdint>
#include <optional>

#include "base/function_ref.hpp"
#include "gauge/matrix_field.hpp"
#include "lattice/geometry/phases.hpp"

namespace ql {

enum class Reunitarise { off, on };

/// Links are stored as two rows in this precision only if the rebuilt third row has at most this error.
double compression_tolerance(Precision precision);

/// The phases that an import has divided out of an application's links. It takes each link to span one step.
struct RemovedPhases {
  /// `boundary` was removed from the links of the last slice along each axis, and `spread` from all links.
  BoundaryPhases boundary = periodic, spread = periodic;
  /// Whether the caller has said which boundary signs the links hold, even if that is none.
  bool signs_stated = false;
};

/// Every function that changes the links is collective.
class GaugeField {
 public:
  /// The new field has no links yet.
  explicit GaugeField(Lattice& lattice, Reunitarise reunitarise = Reunitarise::off)
      : lattice_(lattice), reunitarise_(reunitarise) {}

  Lattice& lattice() const { return lattice_; }
  bool has_links() const { return links_.has_value(); }
  /// Refuses if the field has no links yet.
  MatrixView links() const { return stored(); }

  /// This number grows with every change of the links, so that whatever is derived from them can tell that it
  /// is out of date.
  std::uint64_t version() const { return version_; }
  /// A checksum of the links rounded to 32 bits. It does not depend on the division into ranks. Collective.
  std::int64_t checksum() const;

  /// Whether two rows of every link, and of its adjoint, give the third to within this precision's rounding.
  bool compressible(Precision precision) const {
    return compression_error_ <= compression_tolerance(precision);
  }
  double compression_error() const { return compression_error_; }

  /// Takes over a field of links, imposes the boundary on it, and reunitarises it if this gauge field was made
  /// to. If any new link is not finite, it refuses and keeps the earlier links.
  void import_links(MatrixField links, const RemovedPhases& removed = {});
  const RemovedPhases& removed_phases() const { return removed_; }
  /// These two take over or copy a field. They check it as `import_links` does, but never reunitarise it.
  void adopt(MatrixField links);
  void copy_from(MatrixView links);
  void set_unit();
  /// Draws every link from the Haar measure.
  void set_random(std::uint64_t seed);

  /// Lets `change` update the links in place, and then projects them to SU(N).
  void evolve(FunctionRef<void(MatrixSpan links)> change);
  /// The number of calls of `evolve` since the links were last set.
  std::uint64_t evolutions() const { return evolutions_; }
  /// A number to mix into a seed, so that different fields evolve with different random numbers. It is 0 after
  /// `set_unit`. Otherwise it is the checksum that the links had at the first call after they were set.
  /// Collective.
  std::uint64_t lineage();

 private:
  MatrixSpan stored() const;
  void start(abi::StartLinks args);
  void note_new_links(double compression_error);

  Lattice& lattice_;
  Reunitarise reunitarise_;
  std::optional<MatrixField> links_;
  std::uint64_t version_ = 0, evolutions_ = 0;
  std::optional<std::uint64_t> lineage_;
  double compression_error_ = 0;
  RemovedPhases removed_;
  /// The version of the links for which `checksum_` was computed.
  mutable std::uint64_t summed_version_ = 0;
  mutable std::int64_t checksum_ = 0;
};

}  // namespace ql
