// Kernels that work on one site at a time, because they need its coordinates or take their own branches there.
//
// Fields have 64 bits unless a table says otherwise. No multiply-add is fused, so all CPU back ends give the
// same bits. A GPU has its own logarithm and cosine, so its random numbers agree with a CPU's only to rounding.
#pragma once

#include "kernels/abi/blas.hpp"
#include "kernels/abi/site_matrices.hpp"

namespace ql::abi {

constexpr int axes = directions / 2;

/// Says which site each lane of a field holds.
struct SiteMap {
  /// [vector][axis]: the local coordinates of lane 0. A spare entry follows the last vector.
  const std::int32_t* first_sites;
  /// [lane][axis]: what each lane adds to those coordinates, modulo the local extents.
  const std::int32_t* lane_shifts;
  int lanes, live_lanes;
  bool interleaved;
  /// Whether each two numbers of a lane lie side by side, which is possible only in 32 bits.
  bool has_pairs;
  int local[axes], origin[axes], global[axes];
  /// Quarks live on the time slices from first_inner_slice up to, but without, far_slice. If far_slice is the
  /// last slice, it is an open boundary, and its links in t do not exist.
  int first_inner_slice, far_slice;
  /// Whether the spatial links of slice 0 are fixed, as a Schroedinger-functional boundary.
  bool starts_sf;
};

/// A kernel that reports something adds it to the sums, or keeps its largest value there. The arguments say
/// which. Real number k of the report is part k % 2 of complex sum k / 2.
template <class Arguments>
using SiteKernel = void (*)(const Arguments&, const SiteMap&, const Sums&, Range vectors);

/// Together with the global index of a site, this fixes a sequence of random numbers.
struct RandomStream {
  std::uint64_t seed, use, stream;
};

/// Fills each source from a stream of its own, counting up from the given one.
struct FillRandom {
  enum class Kind {
    gaussian,  ///< With weight exp(-|z|^2).
    phase,     ///< Uniform on the unit circle.
    square,    ///< Uniform in the square with the corners +-1 +- i.
  };
  void* field;
  int sources;
  int filled;   ///< Only this many sources are filled.
  int numbers;  ///< The complex numbers of one source at one site.
  Kind kind;
  RandomStream random;
  bool are_quarks;  ///< Whether the field is zero on the boundaries in time.
};

/// Sets component first_column + i of source i, for each i below `columns`. The field must be zero before.
struct FillSource {
  enum class Kind {
    point,  ///< 1 at the position.
    wall,   ///< 1 on the time slice of the position.
    noise,  ///< (+-1 +- i) / sqrt 2 on that time slice.
  };
  void* field;
  int sources, components, first_column, columns;
  Kind kind;
  int position[axes];
  RandomStream random;
  /// [axis][global coordinate] (re, im), in the back end's memory: factors for x, y and z that multiply the
  /// source. The axes follow each other without gaps. It may be null.
  const double* profile;
  /// A colour matrix g for each site, whose adjoint multiplies the source. It may be null.
  const void* transformation;
};

/// Sets source i to share number first_share + i of one noise field. A share is a class of sites together with
/// a class of components. The classes of components count fastest, then the two parities, and then those of t.
struct FillNoise {
  enum class Kind {
    z2,        ///< +-1.
    z4,        ///< (+-1 +- i) / sqrt 2.
    u1,        ///< Uniform on the unit circle.
    gaussian,  ///< With weight exp(-|z|^2).
  };
  void* field;
  int sources, ls, components;
  Kind kind;
  RandomStream random;
  int first_share;
  /// The noise is zero outside the slices from first_slice up to, but without, end_slice.
  int first_slice, end_slice;
  /// Slice t is in class (t - first_slice) modulo time_classes. Each of the other three is 1 if there is no
  /// dilution of its kind.
  int time_classes, parity_classes, spin_classes, colour_classes;
};

/// Multiplies each block by a real factor that depends on the time slice.
struct ScaleSlices {
  void* field;
  int sources, ls, components;
  const double* factors;  ///< [source][global t][s], in the back end's memory.
};

/// Reports a number for each source at each site, which is |r|^2 / |x|^2. It is |r|^2 if x is null, and 1 where
/// only x is zero.
struct SiteResiduals {
  void* r;
  const void* x;
  int sources;
  int numbers;  ///< The complex numbers of one source at one site.
  /// Whether the kernel keeps the largest of those numbers, or adds them up.
  Joining joining;
  /// r is set to zero wherever the number is below the source's entry here. The array is in the back end's
  /// memory, and may be null.
  const double* cleared_below;
};

/// Sets the four links of each site to one, or draws link mu from the Haar measure with stream mu.
struct StartLinks {
  void* links;
  bool is_random;
  RandomStream random;
};

/// Keeps the largest value of each of these findings.
struct SurveyLinks {
  enum Finding {
    /// The largest error in an entry when a link or its adjoint is rebuilt from two rows.
    compression_error,
    /// For a link that is not finite, the number of links in the lattice minus its own index, axes * site + mu.
    links_from_first_bad,
    /// 1 for a link that is a matrix of SU(N) times a phase that takes it out of the group.
    holds_phase,
    /// The squared modulus of the change that reunitarisation has made to an entry.
    change_squared,
    findings
  };
  void* links;
  bool looks_for_phases;
  /// Whether each finite link is replaced by its projection to SU(N), after the search for phases. Links that a
  /// boundary fixes are left as they are.
  bool reunitarises;
};

/// The diagonal of each spatial link on a Schroedinger-functional boundary, as [axis][colour] (re, im).
struct BoundaryLinks {
  double diagonals[axes - 1][colours][2];
};

/// Sets the links that a boundary fixes. Those that leave an open boundary become zero.
struct FixLinks {
  void* links;
  BoundaryLinks start;
};

/// Looks for the marks of a boundary in time, whatever the lattice's own. Keeps the largest value of each
/// finding.
struct SurveyBoundary {
  enum Finding {
    /// The squared modulus of an entry of a link in t on the last time slice.
    closing_entry,
    /// The same for an entry off the diagonal of a spatial link, on slice 0 and on slice 1.
    start_off_diagonal,
    next_off_diagonal,
    /// The squared distance of a diagonal entry of a spatial link on slice 0 from that in `start`.
    start_error,
    /// 1 for a spatial link on the last slice that holds a phase, as SurveyLinks::holds_phase defines it.
    spatial_phase,
    /// angle_offset plus the phase of the first and of the second diagonal entry of U_axis at the origin.
    first_angle,
    second_angle,
    findings
  };
  static constexpr double angle_offset = 4;

  const void* links;
  BoundaryLinks start;
  int axis;
};

/// Sets a packed clover term to zero on the boundaries in time, and adds a number to its diagonal on the first
/// and on the last inner slice.
struct BoundClover {
  void* clover;
  double on_first, on_last;
};

/// Reports the largest squares of the entries of some matrices X, and of those of X + X^dagger.
struct SurveyMatrices {
  enum Finding { entry_squared, hermitian_squared, findings };
  const void* matrices;
  int per_site;
};

/// Sums the low and the high 16 bits of a CRC-32 of each site's index and its links, rounded to 32 bits.
struct ChecksumLinks {
  const void* links;
};

/// Sums the phases of the determinants of the links in t. The four complex sums are for the first and the last
/// time slice, and then for both again with the sign (-1)^(x + y + z).
struct SliceDeterminants {
  const void* links;
};

/// Updates U_mu in each of its SU(2) subgroups, by a heat-bath or by over-relaxation.
struct UpdateLinks {
  /// With rectangles, or with parallelograms too, the sites of one parity fall into this many classes, in which
  /// no two links share a loop.
  static constexpr int rectangle_classes = 4, parallelogram_classes = 16;

  void* links;
  /// Each site has the sum of the staples, and then `squared_staples` single ones.
  const void* staples;
  int mu;
  int classes, only_class;
  bool overrelaxes;
  double beta;
  RandomStream random;
  /// The action also has -squared_weight Re tr(P^2 - 4 P) for the plaquette P of each single staple. These
  /// staples are zero except next to a boundary in time. A Metropolis test after each rotation accounts for the
  /// term.
  int squared_staples;
  double squared_weight;
  RandomStream acceptance;
};

/// Sets the gauge transformation g to one, in a field whose sites have their four links and then g.
struct StartGauge {
  void* field;
};

/// The sites whose gauge is being fixed.
struct GaugeSites {
  void* field;  ///< Each site has its four links, and then its gauge transformation g.
  /// A matrix K for each site. Gauge fixing maximises Re tr g K.
  const void* sums;
  /// [global t], in the back end's memory. A kernel passes over the slices that have a zero here.
  const std::uint8_t* chosen_slices;
};

/// Rotates g along each generator of the group in turn, by `overrelaxation` times the angle that would be best.
struct RelaxGauge {
  GaugeSites sites;
  double overrelaxation;
  bool reunitarises;
};

/// Sums a real function of W = g K.
struct MeasureGauge {
  enum class Quantity {
    divergence,  ///< tr D^2, where D is the traceless part of (W - W^dagger) / 2i.
    trace,       ///< Re tr W.
  };
  GaugeSites sites;
  Quantity quantity;
};

/// For each axis mu, one bit for each coordinate whose sum gives the sign eta_mu.
struct StaggeredSigns {
  std::uint32_t counted_axes[axes];
};

/// Multiplies the four matrices of each site by their staggered signs.
struct SignMatrices {
  void* matrices;
  StaggeredSigns signs;
};

/// Multiplies the eight links of each site by their staggered phases and signs.
struct PhaseStaggeredLinks {
  void* links;
  StaggeredSigns signs;
  /// Long links still hold the application's phases of their second and third steps, which are divided out.
  bool are_long;
  double spread[axes][2], boundary[axes][2];
};

/// Fits the third row of each of a site's eight links by a factor times the conjugated cross product of the
/// others. If `compressed` is null, the kernel keeps the largest value of each finding. Otherwise it writes
/// there the first two rows divided by `size`, and the factors times `size`.
struct CompressStaggeredLinks {
  enum Finding { first_row_squared, factor_squared, error_squared, findings };
  void* compressed;
  const void* links;
  double size;
};

struct SiteKernels {
  SiteKernel<FillRandom> fill_random[precisions];  ///< In 64 and 32 bits.
  SiteKernel<FillSource> fill_source;
  SiteKernel<FillNoise> fill_noise[precisions];  ///< In 64 and 32 bits.
  SiteKernel<ScaleSlices> scale_slices;
  SiteKernel<SiteResiduals> site_residuals;
  SiteKernel<StartLinks> start_links;
  SiteKernel<SurveyLinks> survey_links;
  SiteKernel<SurveyMatrices> survey_matrices;
  SiteKernel<FixLinks> fix_links;
  SiteKernel<SurveyBoundary> survey_boundary;
  SiteKernel<BoundClover> bound_clover;
  SiteKernel<ChecksumLinks> checksum_links;
  SiteKernel<SliceDeterminants> slice_determinants;
  SiteKernel<UpdateLinks> update_links;
  SiteKernel<StartGauge> start_gauge;
  SiteKernel<RelaxGauge> relax_gauge;
  SiteKernel<MeasureGauge> measure_gauge;
  SiteKernel<SignMatrices> sign_matrices;
  SiteKernel<PhaseStaggeredLinks> phase_staggered_links;
  SiteKernel<CompressStaggeredLinks> compress_staggered_links;
  SiteMatrixKernels matrices;
};

}  // namespace ql::abi
