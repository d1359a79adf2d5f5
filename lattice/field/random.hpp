// Random numbers that depend on a seed and a global site, and never on ranks, threads or the back end.
#pragma once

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
  condensate = 8,
  link_acceptance = 9,
  reweighting = 10,
  diluted_noise = 11
};

constexpr abi::RandomStream random_stream(std::uint64_t seed, RandomUse use, std::uint64_t stream = 0) {
  return {seed, static_cast<std::uint64_t>(use), stream};
}

/// The first number of a stream at the origin, which is uniform in (0, 1].
double uniform_number(const abi::RandomStream& stream);

/// Fills a field with the weight exp(-|z|^2). Source i takes the stream first_stream + i.
void fill_gaussian(FieldSpan field, std::uint64_t seed, RandomUse use = RandomUse::gaussian_field,
                   std::uint64_t first_stream = 0);

/// Fills a field with real and imaginary parts that are uniform between -1 and 1, which is several times
/// faster.
void fill_uniform(FieldSpan field, const abi::RandomStream& first);

/// Fills the first `sources` sources of a field with random phases. Source i takes the i-th stream from `first`
/// on.
void fill_phases(FieldSpan field, int sources, const abi::RandomStream& first);

}  // namespace ql
