// Gauge files of a 4x2x6x2 lattice, written from the descriptions of their formats with none of the library's
// code.
#pragma once

#include <bit>
#include <string>

#include "tests/support/arrays.hpp"

namespace ql::test::formats {

constexpr Coord dims{4, 2, 6, 2};
constexpr auto big = std::endian::big;
constexpr auto little = std::endian::little;

std::string body(const Array& numbers, int bits, std::endian order, std::size_t rows = 3);

/// `lines` go at the end of the header.
std::string nersc(const Array& links, int bits, std::endian order, std::size_t rows, const std::string& lines);
std::string plain_nersc(const Array& links, const std::string& lines = "");
std::string milc(const Array& links, std::endian order, const Coord& stated = dims);

std::string record(std::string type, const std::string& payload);
/// What a scidac-checksum record says of these data.
std::string scidac_sums(const std::string& data);
std::string ildg(const Array& links);
/// The links come after another field.
std::string scidac(const Array& links);

/// The mean of Re tr P / 3.
double plaquette(const Array& links);
std::string openqcd(const Array& links);
std::string ddalphaamg(const Array& links);

}  // namespace ql::test::formats
