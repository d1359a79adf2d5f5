// The header readers of the single formats, and what they share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "io/gauge_header.hpp"

namespace ql::io {

GaugeHeader read_nersc_header(InputFile& file);
GaugeHeader read_milc_header(InputFile& file, std::endian order);
/// ILDG or SciDAC.
GaugeHeader read_lime_header(InputFile& file, const std::optional<Coord>& dims);

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  fail(Status::bad_file, format, std::forward<Args>(args)...);
}

/// Up to `count` bytes; fewer at the end of the file.
std::string read_bytes(InputFile& file, std::int64_t offset, std::int64_t count);

/// Rejects extents that no lattice has, before anything is computed from them.
void check_dims(const Coord& dims);
/// Rejects a body that is not as long as the header implies.
void check_body(const GaugeHeader& header, std::int64_t bytes);

/// A header's integer or hexadecimal word, or a rejection that names its key.
int extent_value(std::string_view key, std::string_view text);
std::uint32_t checksum_value(std::string_view key, std::string_view text);

template <class Number>
Number decode(const void* bytes, std::endian order) {
  std::array<std::byte, sizeof(Number)> copy;
  std::memcpy(copy.data(), bytes, copy.size());
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

}  // namespace ql::io
