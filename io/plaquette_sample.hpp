// Estimates the plaquette of a file from a few of its sites, to tell in which of several ways to read the file.
#pragma once

#include <Eigen/Core>

#include "io/gauge_header.hpp"

namespace ql::io {

/// Reads the links in the way that the header describes, without communication. The links must have three rows.
class PlaquetteSample {
 public:
  PlaquetteSample(ParallelFile& file, GaugeHeader header);

  /// Adds `count` more sites, spread over the lattice, or as many as are left.
  void add_sites(std::int64_t count);
  bool is_complete() const { return count_ == volume(header_.dims); }

  double mean() const { return mean_; }
  /// The standard error of `mean` as an estimate of the file's plaquette. It is zero once the sample is
  /// complete.
  double error() const;
  /// The standard error of `mean` if the lattice is itself taken as a sample of a larger one.
  double scatter() const;

 private:
  Eigen::Matrix3cd link(const Coord& x, int mu) const;

  ParallelFile& file_;
  GaugeHeader header_;
  std::int64_t stride_, next_ = 0, count_ = 0;
  double mean_ = 0, squared_deviations_ = 0;
};

/// For a file that stores no size, looks for other extents of the same volume that give a far larger plaquette
/// than the header's extents do.
std::optional<Coord> better_extents(ParallelFile& file, const GaugeHeader& header);

}  // namespace ql::io
