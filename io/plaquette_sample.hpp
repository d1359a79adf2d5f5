// The plaquette of a file, from a few of its sites. It tells in which of several ways a file is to be read.
#pragma once

#include <complex>

#include "io/gauge_header.hpp"

namespace ql::io {

/// Reads links of three rows as the header says, on this rank alone.
class PlaquetteSample {
 public:
  PlaquetteSample(ParallelFile& file, GaugeHeader header);

  /// Takes this many more sites, spread over the lattice, or as many as are left.
  void add_sites(std::int64_t count);
  bool is_complete() const { return count_ == volume(header_.dims); }

  double mean() const { return mean_; }
  /// The standard error of that mean, which is zero once the sample is complete.
  double error() const;
  /// The same if the lattice itself is taken as a sample of a larger one.
  double scatter() const;

 private:
  using Matrix = std::array<std::complex<double>, 9>;

  Matrix link(const Coord& x, int mu) const;
  Matrix two_links(const Coord& x, int first, int second) const;

  ParallelFile& file_;
  GaugeHeader header_;
  std::int64_t stride_, next_ = 0, count_ = 0;
  double mean_ = 0, squared_deviations_ = 0;
};

/// For a file that stores no size: other extents of the same volume that give a far larger plaquette than the
/// header's, if there are any.
std::optional<Coord> better_extents(ParallelFile& file, const GaugeHeader& header);

}  // namespace ql::io
