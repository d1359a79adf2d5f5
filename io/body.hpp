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

/// Takes a number of 2, 4 or 8 bytes from this machine's byte order to the given one, or back.
template <class Number>
auto reordered(const void* bytes, std::endian order) {
  using Word = std::conditional_t<sizeof(Number) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint16_t>>;
  static_assert(sizeof(Word) == sizeof(Number));
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return order == std::endian::native ? word
                                      : static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word));
}

template <class Number>
Number decode(const void* bytes, std::endian order) {
  return std::bit_cast<Number>(reordered<Number>(bytes, order));
}

template <class Number>
void encode(void* bytes, Number number, std::endian order) {
  const auto word = reordered<Number>(&number, order);
  std::memcpy(bytes, &word, sizeof word);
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

  /// These two convert all the reals of one site.
  void decode_site(double* reals, const std::byte* site) const;
  void encode_site(std::byte* site, const double* reals) const;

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
