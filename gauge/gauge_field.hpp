// The links of a lattice, exactly as they were given.
#pragma once

#include <cstdint>
#include <optional>

#include "base/function_ref.hpp"
#include "gauge/colour_matrix.hpp"
#include "gauge/matrix_field.hpp"
#include "lattice/geometry/phases.hpp"

namespace ql {

enum class Reunitarise { off, on };

/// The largest error of a link's third row with which this precision stores only two.
double compression_tolerance(Precision precision);

/// What an import has divided out of a host's links, taking each for one step.
struct RemovedPhases {
  /// From those of the last slice, and from all.
  BoundaryPhases boundary = periodic, spread = periodic;
  /// Whether the caller has said which boundary signs the links hold, even if that is none.
  bool signs_stated = false;
};

/// Every function that changes the links is collective.
class GaugeField {
 public:
  /// With no links yet.
  explicit GaugeField(Lattice& lattice, Reunitarise reunitarise = Reunitarise::off)
      : lattice_(lattice), reunitarise_(reunitarise) {}

  Lattice& lattice() const { return lattice_; }
  bool has_links() const { return links_.has_value(); }
  /// Refuses if there are none.
  FieldView links() const { return stored(); }

  /// Grows with every change, so that what is derived from the links can tell that it is stale.
  std::uint64_t version() const { return version_; }
  /// Of the links rounded to 32 bits, and the same for any ranks. Collective.
  std::int64_t checksum() const;

  /// Whether two rows of every link, and of its adjoint, give the third to within this precision's rounding.
  bool compressible(Precision precision) const {
    return compression_error_ <= compression_tolerance(precision);
  }
  double compression_error() const { return compression_error_; }

  /// Gives U_mu at a site. It is called in parallel, and more than once.
  using LinkAt = FunctionRef<ColourMatrix(const Site& site, int mu)>;
  /// Refuses links that are not finite, and then keeps the earlier ones.
  void import_links(LinkAt link_at, const RemovedPhases& removed = {});
  const RemovedPhases& removed_phases() const { return removed_; }
  /// The same, for a field that is given up or copied, and never reunitarised.
  void adopt(Field links);
  void copy_from(FieldView links);
  void set_unit();
  /// Drawn from the Haar measure.
  void set_random(std::uint64_t seed);

  /// For an algorithm that changes the links in place. They are projected to SU(N) afterwards.
  void evolve(FunctionRef<void(FieldSpan links)> change);
  /// Calls of `evolve` since the links were last set.
  std::uint64_t evolutions() const { return evolutions_; }
  /// What tells the random numbers of this field's evolution from those of another: the checksum of the links
  /// when it is first asked for after they were set, or 0 after `set_unit`. Collective.
  std::uint64_t lineage();

 private:
  FieldSpan stored() const;
  void assign(LinkAt link_at);
  void note_new_links(double compression_error);

  Lattice& lattice_;
  Reunitarise reunitarise_;
  std::optional<Field> links_;
  std::uint64_t version_ = 0, evolutions_ = 0;
  std::optional<std::uint64_t> lineage_;
  double compression_error_ = 0;
  RemovedPhases removed_;
  /// The version that the checksum was last found for.
  mutable std::uint64_t summed_version_ = 0;
  mutable std::int64_t checksum_ = 0;
};

}  // namespace ql
