// Fields in the back end's memory. Each is an array [parity][vector][source][s][component][lane] of complex
// numbers, where a vector is a set of sites with one in each SIMD lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lattice/lattice.hpp"

namespace ql {

/// The bytes that this many complex numbers take at one site, including their scale in 16 bits.
constexpr std::size_t block_bytes(Precision precision, std::size_t numbers) {
  return numbers * 2 * bits(precision) / 8 + (precision == Precision::i16 ? sizeof(float) : 0);
}

struct FieldShape {
  Precision precision = Precision::f64;
  Sites sites = Sites::all;
  int components = abi::spinor_size;
  /// The number of independent fields that are stored together, so that one sweep serves them all.
  int sources = 1;
  /// The extent Ls of a domain wall in the fifth dimension, the two flavours of a doublet, or else 1.
  int ls = 1;

  /// The grid of a coarse field of multigrid, and null for a field on the lattice itself. A vector of a coarse
  /// field is one site, whose numbers run along the lanes.
  const CoarseGrid* coarse = nullptr;

  int blocks() const { return sources * ls; }
  FieldShape on(Sites other) const { return {precision, other, components, sources, ls, coarse}; }
  FieldShape in(Precision other) const { return {other, sites, components, sources, ls, coarse}; }
  FieldShape with_sources(int count) const { return {precision, sites, components, count, ls, coarse}; }
  /// This shape with one block per source, as the four-dimensional quarks of a domain wall have.
  FieldShape flat() const { return {precision, sites, components, sources, 1}; }
  bool operator==(const FieldShape&) const = default;
};

/// Whether the field's blocks are spinors, or the colour vectors of staggered quarks.
constexpr bool holds_quarks(const FieldShape& shape) {
  return shape.components == abi::spinor_size || shape.components == abi::colours;
}

/// The number of complex numbers in one source of a quark field, over the whole lattice.
///
/// Quark fields are zero on the boundaries in time, and those sites are not counted. An import and a random
/// fill set them to zero, and every operator keeps them so.
inline std::int64_t dimension_of(const Lattice& lattice, const FieldShape& shape) {
  return lattice.geometry().inner_volume() / (shape.sites == Sites::all ? 1 : 2) * shape.ls * shape.components;
}

/// The most sources in one field.
constexpr int max_sources = 4096;
/// The largest extent in s.
constexpr int max_ls = 1024;

/// A read-only view of a field, or of one parity of it. Like std::span, it owns nothing and is passed by value.
class FieldView {
 public:
  FieldView(Lattice& lattice, const FieldShape& shape, const std::byte* data)
      : lattice_(&lattice), shape_(shape), data_(data) {}

  Lattice& lattice() const { return *lattice_; }
  const FieldShape& shape() const { return shape_; }
  const Tiling& tiling() const { return lattice_->tiling(shape_.precision, shape_.coarse); }
  int lanes() const { return lattice_->tiling(shape_.precision).lanes(); }
  /// The numbers of one lane that lie side by side.
  int width() const;
  /// Says which site each lane holds. Its arrays are in the back end's memory.
  abi::SiteMap site_map() const;
  const std::byte* data() const { return data_; }

  std::size_t vector_bytes() const {
    return block_bytes(shape_.precision, shape_.components) * lanes() * shape_.blocks();
  }
  std::size_t bytes() const { return vector_bytes() * vectors(); }
  std::int64_t vectors_per_parity() const { return tiling().vectors(); }
  std::int64_t vectors() const { return vectors_per_parity() * (shape_.sites == Sites::all ? 2 : 1); }
  int live_lanes() const { return shape_.coarse != nullptr ? lanes() : tiling().live_lanes(); }

  FieldView operator[](Sites sites) const { return {*lattice_, shape_.on(sites), data_ + offset_of(sites)}; }

 protected:
  std::size_t offset_of(Sites sites) const {
    ensure(sites == shape_.sites || shape_.sites == Sites::all, "a field holds the sites taken from it");
    return sites == Sites::odd && shape_.sites == Sites::all ? bytes() / 2 : 0;
  }

 private:
  Lattice* lattice_;
  FieldShape shape_;
  const std::byte* data_;
};

/// A view through which the field can also be written.
class FieldSpan : public FieldView {
 public:
  FieldSpan(Lattice& lattice, const FieldShape& shape, std::byte* data)
      : FieldView(lattice, shape, data), data_(data) {}

  std::byte* data() const { return data_; }
  FieldSpan operator[](Sites sites) const { return {lattice(), shape().on(sites), data_ + offset_of(sites)}; }

 private:
  std::byte* data_;
};

/// A field that owns its memory.
class Field : public FieldSpan {
 public:
  /// The new field is zero. Its memory is first touched by the threads that will use it. Collective.
  Field(Lattice& lattice, const FieldShape& shape);

 private:
  Field(Lattice& lattice, const FieldShape& shape, SpareMemory::Block block);

  SpareMemory::Block block_;
};

/// Calls `work` in parallel on each thread's range of the field's vectors. `part` numbers the threads. In a
/// field on all sites, a thread gets the same range of each parity, in two calls.
void for_each_range(FieldView field, FunctionRef<void(int part, Range vectors)> work);

/// Runs a site kernel that reports nothing on all the sites of a field.
template <class Arguments>
void run_at_sites(FieldView field, abi::SiteKernel<Arguments> kernel,
                  const std::type_identity_t<Arguments>& args) {
  const abi::SiteMap map = field.site_map();
  for_each_range(field, [&](int, Range vectors) { kernel(args, map, {}, vectors); });
}

void zero(FieldSpan field);

/// Copies `count` sources between two fields, which may differ only in their number of sources and in
/// precision.
void copy_sources(FieldSpan out, int out_first, FieldView in, int in_first, int count);

/// A view of the same memory, labelled as a field of the other parity.
inline FieldView relabelled(FieldView field) {
  return {field.lattice(), field.shape().on(opposite(field.shape().sites)), field.data()};
}
inline FieldSpan relabelled(FieldSpan field) {
  return {field.lattice(), field.shape().on(opposite(field.shape().sites)), field.data()};
}

/// out = in, converting the precision. If the precisions differ, `out` may have fewer components. Each block is
/// then taken as `runs` equal runs of components, and `out` gets the start of each run, such as the first two
/// rows of each link.
void copy(FieldSpan out, FieldView in, int runs = 1);

}  // namespace ql
