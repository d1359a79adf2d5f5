// The kernel ABI: the table that every back end fills, and the plain structs that its functions take.
//
// A kernel does a range of steps or vectors on the calling thread, or queues them on its device. It knows
// nothing of threads or ranks, allocates nothing and cannot fail. Fields, plans and halos are in the back end's
// own memory; argument structs, coefficients and sums are in the host's.
//
// A field is an array [vector][source][s][component] of complex vectors, whose lanes are lattice sites.
//
// These structs have no methods, so that no code is shared between objects built for different CPUs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ql::abi {

constexpr int colours = QL_COLOURS;
/// Of a compressed link. Only in SU(3) do two rows give the rest by a cross product.
constexpr int fewest_rows = colours == 3 ? 2 : colours;
constexpr int spins = 4;
constexpr int max_lanes = 16;
/// Direction 2 mu steps forward along axis mu, and 2 mu + 1 backward.
constexpr int directions = 8;
/// xy, xz, xt, yz, yt, zt.
constexpr int planes = 6;

// Sizes in complex numbers.
constexpr int spinor_size = spins * colours;
constexpr int half_spinor_size = spinor_size / 2;
constexpr int matrix_size = colours * colours;
/// One Hermitian block per chirality: its real diagonal, two entries to a complex number, then its upper
/// triangle row by row.
constexpr int clover_block_size = half_spinor_size * half_spinor_size / 2;
constexpr int clover_size = 2 * clover_block_size;

/// How numbers are stored.
///
/// i16 is computed with in 32 bits. Each block of a field is a vector of float scales, then one vector of
/// 32-bit words per complex number. The real part is the scale times the word, and the imaginary part the scale
/// times the word shifted left by 16. So each has 16 bits, and the writer allows for the low ones when it
/// rounds.
enum class Precision { f64, f32, i16 };
constexpr int precisions = 3;

struct Range {
  std::int64_t begin, end;
};

// ---- Plans: where each vector finds its neighbours ----

struct Leg {
  std::int32_t vector;
  std::int32_t halo;   ///< Where the entries of Plan::halo_sites start, one per owner of the edge.
  std::uint16_t edge;  ///< 0 if the neighbour is that vector as it stands.
  bool cold;           ///< No recent step has read the vector.
};

/// What turns a vector into a neighbour: permute it, take remote lanes from the halo, apply boundary phases.
struct Edge {
  std::uint8_t from[max_lanes];  ///< Lane l comes from lane from[l].
  std::uint8_t to[max_lanes];    ///< The inverse.
  std::int32_t first_owner;      ///< In Plan::selections: the lanes that each other rank supplies.
  std::int32_t owners;
  bool permutes;
  bool phased;  ///< Multiply by this edge's entry in Plan::phases.
};

/// Some lanes, which travel packed together. A sender packs lane index[i] into place i; a receiver fills each
/// lane l of the mask from place index[l].
struct Selection {
  std::uint8_t index[max_lanes];
  std::uint32_t mask;
  std::int32_t count;
};

struct Plan {
  const std::int32_t* vectors;  ///< What each step writes. The steps end with a spare one, to look ahead into.
  const Leg* legs;              ///< [step][leg]
  int legs_per_step;
  const Edge* edges;
  const void* phases;  ///< One complex vector per edge.
  const Selection* selections;
  /// A halo is a row of records [source][s][component] of packed lanes. This counts the sites before each.
  const std::int32_t* halo_sites;
  const void* halo;  ///< May be read up to halo_padding bytes past its end.
  bool float_halo;   ///< The halo of a 16-bit field has 32 bits.
};
constexpr std::size_t halo_padding = 128;

/// One record of a message.
struct FaceRecord {
  std::int32_t vector;
  std::int32_t selection;
  std::int32_t sites_before;
};

struct Pack {
  void* message;
  const void* field;
  const FaceRecord* records;
  const Selection* selections;
  int blocks;     ///< Per vector: sources times s.
  int projector;  ///< For half spinors: 1 - gamma_mu if 2 mu, and 1 + gamma_mu if 2 mu + 1.
  bool float_halo;
};

// ---- Linear algebra on spinors ----

/// One bit for each of the first max_idle sources that a kernel need not compute, though it may. At least one
/// source is not idle.
using Idle = std::uint64_t;
constexpr int max_idle = 64;

constexpr int max_terms = 3;

struct Term {
  const void* field;
  const double* coefficients;  ///< (re, im) per source. A term is not read where this is zero.
};

/// out = the sum of the terms, any of which may be out itself.
struct Update {
  void* out;
  int terms;
  Term term[max_terms];
};

/// left^dagger right
struct Product {
  const void* left;
  const void* right;
};

/// Where sums go: each is a complex vector of doubles, to which the kernel adds lane by lane.
struct Sums {
  double* lanes;  ///< [source][product]
  /// Doubles from one vector's sums to the next's: 0 to add all up, or enough to keep every site apart.
  std::int64_t stride;
};

/// Updates in their order, then products, all made on one vector before the next is touched.
struct Algebra {
  int sources, depth;
  int update_count, product_count;
  const Update* updates;
  const Product* products;
  Sums sums;
  Idle idle;
};

/// Copies into another precision. A block is some runs of numbers, and `out` gets the start of each.
struct Convert {
  void* out;
  const void* in;
  int blocks, runs, out_run, in_run;
  /// 64-bit vectors per narrower one. If 2, they hold its first and its second half.
  int split;
};

/// The most sources that are mixed with one another.
constexpr int max_mixed = 32;

/// out_j = base_j + the sum over sources i of in_i matrix_ij. Any of the fields may be the same.
struct Mix {
  void* out;
  const void* base;  ///< May be null.
  const void* in;
  const void* matrix;  ///< [j][i] (re, im), in the precision of the fields.
};

/// Mixes in their order, then products, all made on one vector before the next is touched.
struct BlockAlgebra {
  int sources, depth;
  int mix_count;
  const Mix* mixes;
  /// Unless it is null, sum [j][i] gets left_i^dagger right_j: of a field with itself, only for i <= j.
  Product gram;
  Sums sums;
};

struct AlgebraKernels {
  void (*run[precisions])(const Algebra&, Range vectors);
  /// In 64 and 32 bits.
  void (*run_block[precisions])(const BlockAlgebra&, Range vectors);
  /// [to][from], for different precisions. The range counts the narrower field's vectors.
  void (*convert[precisions][precisions])(const Convert&, Range vectors);
};

// ---- Wilson fermions ----

/// diagonal + factor * clover + i gamma5 twist * twisted_clover
struct SiteTerm {
  const void* clover;  ///< May be null.
  double factor;
  double diagonal;
  double twist;
  const void* twisted_clover;  ///< Null stands for one.
};

/// What the caches cannot hold anyway should not displace what they can.
struct CacheHints {
  bool prefetch;
  bool stream_links;
  bool stream_stores;
};

/// How far the fused sweep has brought one step of a hop.
struct Partial {
  std::int32_t slot;        ///< Holds the sum of the legs that are done; negative if none is.
  std::uint32_t remaining;  ///< One bit per direction.
};

/// out = on_hop H in + on_x x, and then the algebra, which must not write `in`.
struct WilsonHop {
  Plan plan;  ///< One leg per direction. Its halo holds half spinors.
  void* out;
  const void* in;
  const void* x;      ///< May be null, or out itself.
  const void* links;  ///< [vector][direction][row][column], the backward ones already adjoint.
  int link_rows;      ///< If fewer than the colours, the third is the conjugate of their cross product.
  int blocks;
  Idle idle;
  bool dagger;
  double spatial_weight;  ///< Of the legs along x, y and z.
  SiteTerm on_hop, on_x;
  const Algebra* then;  ///< May be null.
  CacheHints hints;
  const Partial* partials;  ///< One per step, or null.
  void* slots;              ///< [slot][block] spinors, in the precision of the arithmetic.
};

/// The way back along one leg.
struct Scatter {
  std::int32_t slot;   ///< Negative if the neighbour will gather this leg instead.
  std::uint16_t edge;  ///< The neighbour's own, in the plan of the second hop. It has no remote lanes.
  /// Whether the slot holds nothing yet, if the legs are taken in order, and if opposite ones change places.
  bool first[2];
};

/// What a step of the fused sweep does besides the first hop.
struct Return {
  /// A vector of the input that is updated first, because it is about to be read. Negative if none.
  std::int32_t updated;
  Scatter legs[directions];
  /// A vector of the second hop whose slot now has all eight legs, and is free afterwards. Negative if none.
  std::int32_t finished, slot;
  /// Whether any neighbour will gather, so that the first hop's result must be stored.
  bool stores;
  /// One bit for each leg whose slot no recent step has used.
  std::uint8_t cold;
};

/// Two hops in a sweep over the steps of the first, which has no x and no algebra. Each result of the first is
/// sent straight back through the links that brought it. A hop with partials then completes the second.
struct WilsonSchur {
  const Algebra* before;  ///< Updates without products. May be null.
  WilsonHop first, second;
  const Return* returns;  ///< One per step, and a spare one.
};

/// out = term in
struct WilsonSite {
  void* out;
  const void* in;
  int blocks;
  SiteTerm term;
};

struct WilsonKernels {
  void (*hop[precisions])(const WilsonHop&, Range steps);
  /// May be null.
  void (*schur[precisions])(const WilsonSchur&, Range steps);
  void (*site[precisions])(const WilsonSite&, Range vectors);
  void (*pack[precisions])(const Pack&, Range records);
};

// ---- Brillouin fermions, in 64 and 32 bits ----

/// One for each pair of opposite neighbours in the 3^4 hypercube.
constexpr int brillouin_links = 40;

/// Where each link leads. Successive ones differ in x, so that they read nearly the same vectors.
constexpr struct BrillouinOffsets {
  int along[brillouin_links][4];
} brillouin_offsets = [] {
  BrillouinOffsets all{};
  for (int link = 0; link < brillouin_links; ++link)
    for (int mu = 0, digits = brillouin_links + 1 + link; mu < 4; ++mu, digits /= 3)
      all.along[link][mu] = digits % 3 - 1;
  return all;
}();

/// In H a leg along d has the spin matrix 1 - slope gamma . d. This is the slope if d has four steps, and it
/// doubles with each one fewer.
constexpr double brillouin_slope = 8.0 / 27;

/// out = on_hop H in + on_x x, and then the algebra, which must not write `in`.
struct BrillouinHop {
  Plan plan;       ///< Leg 2 i goes along link i, and 2 i + 1 the opposite way. Its halo holds whole spinors.
  Plan link_plan;  ///< The same without phases, and with a halo of whole sites of links.
  void* out;
  const void* in;
  const void* x;      ///< May be null.
  const void* links;  ///< [vector][link][row][column], with their weights in H.
  int blocks;
  Idle idle;
  bool dagger;
  SiteTerm on_hop, on_x;
  const Algebra* then;  ///< May be null.
  CacheHints hints;     ///< Only prefetch may be set.
};

struct BrillouinKernels {
  void (*hop[precisions])(const BrillouinHop&, Range steps);
  void (*pack_spinors[precisions])(const Pack&, Range records);
  void (*pack_links[precisions])(const Pack&, Range records);
};

// ---- Colour matrices, in 64 bits ----

struct Factor {
  int leg;
  int matrix;  ///< Which of that site's matrices.
  bool adjoint;
};

constexpr int max_factors = 6;

struct Path {
  int output;  ///< The paths of one output follow one another.
  double weight;
  int length;
  Factor factor[max_factors];
};

/// Each output matrix is a weighted sum of products of matrices from nearby sites.
struct PathSum {
  Plan plan;  ///< Its halo holds whole sites.
  void* out;
  const void* in;
  int outputs, inputs;  ///< Matrices per site.
  int output_rows;      ///< The rest are not stored.
  int path_count;
  const Path* paths;
};

/// Sums the traces of all the matrices.
struct Trace {
  const void* in;
  int matrices;
  Sums sums;
};

/// How any matrix X is turned into one of SU(N).
enum class ToGroup {
  /// The exponential of the traceless part of (X - X^dagger) / 2.
  exponential,
  /// X (X^dagger X)^(-1/2), over the principal N-th root of its determinant. Not finite if X is singular.
  projection,
};

/// Multiplies each site's first links from the left by what becomes of offset + its matrix in `sums`.
struct Rotate {
  void* links;
  const void* sums;
  int links_per_site, sums_per_site;
  double offset;
  ToGroup map;
  int live_lanes;
};

/// No multiply-add is fused, so that links evolve to the same bits on every back end.
struct LinkKernels {
  void (*path_sum)(const PathSum&, Range steps);
  void (*rotate)(const Rotate&, Range vectors);
  void (*trace)(const Trace&, Range vectors);
  void (*pack)(const Pack&, Range records);
};

// ---- The clover term, in 64 bits ----

/// term^-1 = out + i gamma5 twisted_out, by a method that is stable for indefinite blocks too.
struct CloverInvert {
  void* out;
  void* twisted_out;  ///< Null if the term has no twist.
  SiteTerm term;      ///< Without a twisted_clover.
  int live_lanes;
};

struct CloverKernels {
  /// The paths give the leaves Q of each plane, and out gets the sum over mu < nu of
  /// gamma_mu gamma_nu (Q - Q^dagger) / 8.
  void (*assemble)(const PathSum&, Range steps);
  void (*invert)(const CloverInvert&, Range vectors);
};

// ---- The limits of the machine, which benchmarks are held against ----

struct ProbeKernels {
  /// Does nothing but multiply-add in registers, and returns the number of flops.
  double (*multiply_adds[precisions])(std::int64_t rounds);
  /// a = b + 1.5 c on 64-bit complex vectors, with streaming stores.
  void (*triad)(void* a, const void* b, const void* c, Range vectors);
};

// ---- A back end ----

struct Memory {
  /// Aligned for any vector, and untouched. Null if there is no room.
  void* (*allocate)(std::size_t bytes);
  void (*release)(void* data, std::size_t bytes);
  /// Either side may be host memory.
  void (*copy)(void* to, const void* from, std::size_t bytes);
  void (*zero)(void* data, std::size_t bytes);
  /// Waits for the kernels that this thread has queued.
  void (*fence)();
  bool host_accessible;
  /// Whether host threads share out each range. If not, one thread passes it whole.
  bool host_threads;
};

struct Backend {
  const char* name;
  /// Powers of two. The narrower precisions have as many lanes as 64 bits, or twice as many.
  int lanes[precisions];
  /// Whether a complex vector is (re, im) pairs, rather than all real parts and then all imaginary ones.
  bool interleaved;
  const Memory* memory;
  const AlgebraKernels* algebra;
  const WilsonKernels* wilson;
  const BrillouinKernels* brillouin;
  const CloverKernels* clover;
  const LinkKernels* links;
  const ProbeKernels* probes;
};

}  // namespace ql::abi
