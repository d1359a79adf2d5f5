// The body of a lattice file is its binary data. It holds the same number of reals for one site after another.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "base/function_ref.hpp"
#include "kernels/abi/backend.hpp"
#include "lattice/layout/site_order.hpp"

namespace ql::io {

using abi::Range;

enum class ChecksumKind { none, nersc, milc, scidac };
using ChecksumWords = std::array<std::uint32_t, 2>;

template <class Number>
Number decode(const void* bytes, std::endian order) {
  std::array<std::byte, sizeof(Number)> copy;
  std::memcpy(copy.data(), bytes, copy.size());
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

template <class Number>
void encode(void* bytes, Number number, std::endian order) {
  auto copy = std::bit_cast<std::array<std::byte, sizeof(Number)>>(number);
  if (order != std::endian::native) std::ranges::reverse(copy);
  std::memcpy(bytes, copy.data(), copy.size());
}

template <class Number>
std::string encoded(Number number, std::endian order) {
  std::string bytes(sizeof number, '\0');
  encode(bytes.data(), number, order);
  return bytes;
}

struct Body {
  Coord dims{};
  int site_reals = 0, real_bytes = 0;
  std::endian byte_order = std::endian::big;
  ChecksumKind checksum = ChecksumKind::none;
  AxisOrder axis_order = x_fastest;
  Sites sites = Sites::all;

  int site_bytes() const { return site_reals * real_bytes; }
  std::int64_t site_count() const { return volume(dims) / (sites == Sites::all ? 1 : 2); }
  std::int64_t bytes() const { return site_count() * site_bytes(); }

  bool holds(const Coord& x) const { return sites == Sites::all || sites == parities[parity_of(x)]; }
  /// These two convert between a site that the body holds and its position among the body's sites.
  std::int64_t position(const Coord& x) const;
  Coord site(std::int64_t position) const;

  double real_at(const std::byte* site, std::ptrdiff_t k) const {
    return real_bytes == 4 ? decode<float>(site + 4 * k, byte_order) : decode<double>(site + 8 * k, byte_order);
  }
};

/// The most sites that are read or written at once. This is enough for a fast transfer, and few enough to
/// buffer.
constexpr std::int64_t longest_run = 4096;

/// Visits the positions in the body of this rank's sites, in rising order, as runs of consecutive positions.
void for_each_run(const Body& body, const Geometry& geometry, FunctionRef<void(Range positions)> visit);

}  // namespace ql::io
