// Random numbers that depend on a seed and a global site, and never on ranks, threads or the back end.
#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "lattice/field/field.hpp"

namespace ql {

/// The purpose for which numbers are drawn. One seed gives independent numbers for different purposes.
enum class RandomUse : std::uint64_t {
  gaussian_field = 1,
  random_links = 2,
  heat_bath = 3,
  noise_source = 4,
  start_vector = 5,
  trajectory = 6,
  acceptance = 7,
  condensate = 8
};

/// One of a site's independent streams, from the counter-based generator Philox.
class SiteRandom {
 public:
  SiteRandom(std::uint64_t seed, RandomUse use, std::int64_t global_site, std::uint64_t stream)
      : key_{seed, static_cast<std::uint64_t>(use)}, site_(global_site), stream_(stream) {}

  /// A uniform number in (0, 1].
  double uniform();
  /// A complex number z drawn with the weight exp(-|z|^2).
  std::complex<double> gaussian();

 private:
  std::array<std::uint64_t, 2> key_;
  std::uint64_t site_, stream_;
  std::uint64_t drawn_ = 0;
  std::array<std::uint64_t, 4> words_{};
};

/// Fills a field with Gaussian numbers. Source i uses the stream first_stream + i.
void fill_gaussian(FieldSpan field, std::uint64_t seed, RandomUse use = RandomUse::gaussian_field,
                   std::uint64_t first_stream = 0);

}  // namespace ql
