// Tells from an application's or a file's links which boundary conditions in time they were made with. Taking
// them with other ones would give a different operator, and no other sign of the mistake.
#pragma once

#include "gauge/matrix_field.hpp"

namespace ql {

/// The marks of each kind of boundary are these.
///
/// - open: the links in t on the last slice are zero.
/// - sf: the spatial links are diagonal on slice 0, but not on slice 1. They give phi. In a classical
/// background field they are diagonal on both, and the plaquettes in t are equal on all slices but the last.
/// - open-sf: the plaquettes that would join the last slice to slice 0 are significantly below those one slice
/// earlier.
///
/// Links without any of these marks may still have a boundary, if they are random or the same on every slice.
class BoundaryMarks {
 public:
  /// Only `plaquettes` can find open-sf and classical fields, and it costs as much as measuring half the
  /// plaquettes.
  enum class Search { links, plaquettes };

  /// The links must be as they were given, without the lattice's boundary imposed on them. Collective.
  BoundaryMarks(MatrixView links, Search search);

  /// The boundary that the marks show, or else a periodic one. Its phi_end is unknown, and left at zero.
  const TimeBoundary& boundary() const { return found_; }
  /// Refuses if the marks contradict the lattice's boundary. Links without marks suit any boundary.
  void require_fit() const;

 private:
  TimeBoundary own_, found_;
  /// The angles of the links at the origin, if all the spatial links of slice 0 are diagonal.
  TimeBoundary::Angles start_angles_{};
  bool has_own_start_, holds_phases_, is_classical_ = false;
};

}  // namespace ql
