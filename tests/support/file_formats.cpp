#include "tests/support/file_formats.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace ql::test::formats {
namespace {

template <class Number>
std::string bytes_of(Number number, std::endian order) {
  auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

std::vector<std::uint32_t> words_of(const std::string& native) {
  std::vector<std::uint32_t> words(native.size() / 4);
  std::memcpy(words.data(), native.data(), native.size());
  return words;
}

std::array<std::uint32_t, 2> rotated_sums(const std::vector<std::uint32_t>& words) {
  std::array<std::uint32_t, 2> sums{};
  for (int i = 0; i < std::ssize(words); ++i)
    sums = {sums[0] ^ std::rotl(words[i], i % 29), sums[1] ^ std::rotl(words[i], i % 31)};
  return sums;
}

std::string lime_data(const std::string& type, const std::string& data) {
  return record(type, data) + record("scidac-checksum", scidac_sums(data));
}

Array link(const Array& links, const Coord& x, int mu) {
  const auto first = links.begin() + (lexical_index(wrapped(x, dims), dims) * axes + mu) * 9;
  return {first, first + 9};
}

Array product(const Array& a, const Array& b) {
  Array c(9);
  for (int k = 0; k < 27; ++k) c[k / 3] += a[k / 9 * 3 + k % 3] * b[k % 3 * 3 + k / 3 % 3];
  return c;
}

std::string extents_and_plaquette(const Array& links, const Coord& order) {
  std::string bytes;
  for (const int axis : order) bytes += bytes_of(dims[axis], little);
  return bytes + bytes_of(3 * plaquette(links), little);
}

}  // namespace

std::string body(const Array& numbers, int bits, std::endian order, std::size_t rows) {
  std::string bytes;
  for (std::size_t k = 0; k < numbers.size(); ++k)
    for (const double real : {numbers[k].real(), numbers[k].imag()})
      if (k % 9 < 3 * rows)
        bytes += bits == 64 ? bytes_of(real, order) : bytes_of(static_cast<float>(real), order);
  return bytes;
}

std::string nersc(const Array& links, int bits, std::endian order, std::size_t rows, const std::string& lines) {
  std::uint32_t sum = 0;
  for (const std::uint32_t word : words_of(body(links, bits, std::endian::native, rows))) sum += word;
  return fmt::format(
             "BEGIN_HEADER\nDIMENSION_1 = 4\nDIMENSION_2 = 2\nDIMENSION_3 = 6\nDIMENSION_4 = 2\nCHECKSUM = "
             "{:x}\n"
             "DATATYPE = 4D_SU3_GAUGE{}\n{}\nEND_HEADER\n",
             sum, rows == 3 ? "_3x3" : "", lines) +
         body(links, bits, order, rows);
}

std::string plain_nersc(const Array& links, const std::string& lines) {
  return nersc(links, 64, big, 3, "FLOATING_POINT = IEEE64BIG\n" + lines);
}

std::string milc(const Array& links, std::endian order, const Coord& stated) {
  std::string header = bytes_of(20103, order);
  for (const int extent : stated) header += bytes_of(extent, order);
  header += std::string(68, '\0');
  for (const std::uint32_t sum : rotated_sums(words_of(body(links, 32, std::endian::native))))
    header += bytes_of(sum, order);
  return header + body(links, 32, order);
}

std::string record(std::string type, const std::string& payload) {
  type.resize(128);
  return bytes_of(0x456789ab, big) + bytes_of(0x00010000, big) + bytes_of<std::uint64_t>(payload.size(), big) +
         type + payload + std::string((8 - payload.size() % 8) % 8, '\0');
}

std::string ildg(const Array& links) {
  return record("xlf-info", "x") +
         record(
             "ildg-format",
             "<field> su3gauge </field><precision>64</precision><lx>4</lx><ly>2</ly><lz> 6 </lz><lt>2</lt>") +
         lime_data("ildg-binary-data", body(links, 64, big));
}

std::string scidac(const Array& links) {
  const std::string kind = "scidac-private-record-xml";
  return record("scidac-private-file-xml", "<dims>4 2 6 2 </dims><volfmt>0</volfmt>") +
         record(kind, "<precision>F</precision><typesize>24</typesize><datacount>1</datacount>") +
         lime_data("scidac-binary-data", body(formula(4, 3 * volume(dims)), 32, big)) +
         record(kind, "<precision>F</precision><typesize>72</typesize><datacount>4</datacount>") +
         lime_data("scidac-binary-data", body(links, 32, big));
}

std::string scidac_sums(const std::string& data) {
  const std::size_t site_bytes = data.size() / volume(dims);
  std::vector<std::uint32_t> crcs;
  for (std::size_t at = 0; at < data.size(); at += site_bytes)
    crcs.push_back(crc32(0, reinterpret_cast<const Bytef*>(&data[at]), site_bytes));
  const auto sums = rotated_sums(crcs);
  return fmt::format("<suma>{:x}</suma><sumb>{:x}</sumb>", sums[0], sums[1]);
}

double plaquette(const Array& links) {
  long double sum = 0;
  for (std::int64_t site = 0; site < volume(dims); ++site)
    for (int mu = 0; mu < axes; ++mu)
      for (int nu = 0; nu < mu; ++nu) {
        const Coord x = lexical_coord(site, dims);
        sum += dot(product(link(links, x, nu), link(links, x + along(nu), mu)),
                   product(link(links, x, mu), link(links, x + along(mu), nu)))
                   .real();
      }
  return static_cast<double>(sum / (18 * volume(dims)));
}

std::string openqcd(const Array& links) {
  std::string bytes = extents_and_plaquette(links, {3, 0, 1, 2});
  for (std::int64_t site = 0; site < volume(dims); ++site) {
    const Coord zyxt = lexical_coord(site, {dims[2], dims[1], dims[0], dims[3]});
    const Coord x{zyxt[2], zyxt[1], zyxt[0], zyxt[3]};
    if (parity_of(x) == 0) continue;
    for (const int mu : {3, 0, 1, 2})
      bytes += body(link(links, x, mu), 64, little) + body(link(links, x + along(mu, -1), mu), 64, little);
  }
  return bytes;
}

std::string ddalphaamg(const Array& links) {
  std::string bytes = extents_and_plaquette(links, {3, 2, 1, 0});
  for (std::int64_t site = 0; site < volume(dims); ++site)
    for (const int mu : {3, 2, 1, 0}) bytes += body(link(links, lexical_coord(site, dims), mu), 64, little);
  return bytes;
}

}  // namespace ql::test::formats
