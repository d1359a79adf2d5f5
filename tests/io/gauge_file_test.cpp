// Files are written here, from the descriptions of their formats. Real ones are read in tests/cli.
#include "io/gauge_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord dims{4, 2, 6, 2};
constexpr auto big = std::endian::big;
constexpr auto little = std::endian::little;

template <class Number>
std::string bytes_of(Number number, std::endian order) {
  auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

template <class Real>
std::string body(const Array& links, std::endian order, std::size_t rows = 3) {
  std::string bytes;
  for (std::size_t k = 0; k < links.size(); ++k)
    if (k % 9 < 3 * rows)
      bytes += bytes_of(static_cast<Real>(links[k].real()), order) +
               bytes_of(static_cast<Real>(links[k].imag()), order);
  return bytes;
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

template <class Real>
std::string nersc(const Array& links, std::endian order, std::size_t rows, const std::string& lines) {
  std::uint32_t sum = 0;
  for (const std::uint32_t word : words_of(body<Real>(links, std::endian::native, rows))) sum += word;
  return fmt::format(
             "BEGIN_HEADER\nDIMENSION_1 = 4\nDIMENSION_2 = 2\nDIMENSION_3 = 6\nDIMENSION_4 = 2\nCHECKSUM = "
             "{:x}\n"
             "DATATYPE = 4D_SU3_GAUGE{}\n{}\nEND_HEADER\n",
             sum, rows == 3 ? "_3x3" : "", lines) +
         body<Real>(links, order, rows);
}

std::string plain_nersc(const Array& links, const std::string& lines = "") {
  return nersc<double>(links, big, 3, "FLOATING_POINT = IEEE64BIG\n" + lines);
}

std::string milc(const Array& links, std::endian order, const Coord& stated = dims) {
  std::string header = bytes_of(20103, order);
  for (const int extent : stated) header += bytes_of(extent, order);
  header += std::string(68, '\0');
  for (const std::uint32_t sum : rotated_sums(words_of(body<float>(links, std::endian::native))))
    header += bytes_of(sum, order);
  return header + body<float>(links, order);
}

std::string record(std::string type, const std::string& payload) {
  type.resize(128);
  return bytes_of(0x456789ab, big) + bytes_of(0x00010000, big) + bytes_of<std::uint64_t>(payload.size(), big) +
         type + payload + std::string((8 - payload.size() % 8) % 8, '\0');
}

std::string lime_data(const std::string& type, const std::string& data) {
  const std::size_t site_bytes = data.size() / volume(dims);
  std::vector<std::uint32_t> crcs;
  for (std::size_t at = 0; at < data.size(); at += site_bytes)
    crcs.push_back(crc32(0, reinterpret_cast<const Bytef*>(&data[at]), site_bytes));
  const auto sums = rotated_sums(crcs);
  return record(type, data) +
         record("scidac-checksum", fmt::format("<suma>{:x}</suma><sumb>{:x}</sumb>", sums[0], sums[1]));
}

std::string ildg(const Array& links) {
  return record("xlf-info", "x") +
         record(
             "ildg-format",
             "<field> su3gauge </field><precision>64</precision><lx>4</lx><ly>2</ly><lz> 6 </lz><lt>2</lt>") +
         lime_data("ildg-binary-data", body<double>(links, big));
}

/// The links come after another field.
std::string scidac(const Array& links) {
  const std::string kind = "scidac-private-record-xml";
  return record("scidac-private-file-xml", "<dims>4 2 6 2 </dims><volfmt>0</volfmt>") +
         record(kind, "<precision>F</precision><typesize>24</typesize><datacount>1</datacount>") +
         lime_data("scidac-binary-data", body<float>(formula(4, 3 * volume(dims)), big)) +
         record(kind, "<precision>F</precision><typesize>72</typesize><datacount>4</datacount>") +
         lime_data("scidac-binary-data", body<float>(links, big));
}

Array read(const std::string& bytes, const char* options = nullptr) {
  const TemporaryFile file(bytes);
  const auto lattice = serial_lattice(dims);
  const auto gauge = make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr);
  Array links(volume(dims) * 36);
  ok(ql_gauge_read(gauge.get(), file.path(), options));
  ok(ql_gauge_export(gauge.get(), nullptr, links.data()));
  return links;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("every format is recognised by content and read in either byte order", "[io]") {
  const Array links = formula_links(dims);
  CHECK(read(plain_nersc(links)) == links);
  CHECK(read(ildg(links)) == links);
  CHECK(read(ildg(links) + "\n") == links);
  CHECK(read(record("ildg-binary-data", body<double>(links, big))) == links);
  CHECK(distance(read(record("ildg-binary-data", body<float>(links, big))), links) < 1e-7);
  CHECK(distance(read(scidac(links)), links) < 1e-7);
  CHECK(distance(read(nersc<float>(links, big, 2, "")), links) < 1e-7);
  CHECK(distance(read(nersc<double>(links, little, 2, "FLOATING_POINT = IEEE64LITTLE")), links) < 1e-14);
  for (const std::endian order : {big, little}) {
    CHECK(distance(read(milc(links, order)), links) < 1e-7);
    CHECK(distance(read(nersc<float>(links, order, 3, "FLOATING_POINT = IEEE32")), links) < 1e-7);
  }
}

TEST_CASE("a NERSC header may have CRLF, other case, other spacing and = in a value", "[io]") {
  const Array links = formula_links(dims);
  std::string file = plain_nersc(links, "CREATOR = a=b\r\n\r\n");
  file =
      replaced(replaced(file, "END_HEADER\n", "end_header \r\n"), "DIMENSION_3 = 6\n", "\tDimension_3=6\r\n");
  CHECK(read(replaced(file, "3x3", "3X3")) == links);
}

TEST_CASE("a flipped bit is refused in every format, unless the caller overrides", "[io]") {
  const Array links = formula_links(dims);
  std::string file = GENERATE_COPY(plain_nersc(links), milc(links, little), ildg(links), scidac(links));
  file[file.size() - 1001] ^= 1;
  REQUIRE_ERROR(QL_BAD_FILE, "checksum mismatch", read(file));
  const Array damaged = read(file, "checksum=ignore");
  CHECK(distance(Array(damaged.begin(), damaged.begin() + 1000), Array(links.begin(), links.begin() + 1000)) <
        1e-7);
}

TEST_CASE("a file cut short or a header that is wrong names its cause", "[io]") {
  const Array links = formula_links(dims);
  for (const std::string& file : {plain_nersc(links), milc(links, big), ildg(links), scidac(links)})
    for (const std::size_t kept : {std::size_t{50}, file.size() / 2, file.size() - 9})
      REQUIRE_ERROR(QL_BAD_FILE, "truncated", read(file.substr(0, kept), "checksum=ignore"));
  REQUIRE_ERROR(QL_BAD_FILE, "longer than its header says", read(milc(links, big) + "more"));
  REQUIRE_ERROR(QL_BAD_FILE, "truncated, or its header is wrong",
                read(milc(links, big, {4096, 4096, 4096, 4096})));
  REQUIRE_ERROR(QL_BAD_FILE, "impossible size", read(milc(links, big, {-4, -2, 6, 2})));
  REQUIRE_ERROR(QL_BAD_FILE, "holds a 2x4x6x2 lattice, not 4x2x6x2", read(milc(links, big, {2, 4, 6, 2})));
  REQUIRE_ERROR(QL_BAD_FILE, "its header is wrong", read(replaced(ildg(links), "<lt>2", "<lt>4")));
  REQUIRE_ERROR(QL_BAD_FILE, "no DIMENSION_2", read(replaced(plain_nersc(links), "DIMENSION_2", "WIDTH")));
  REQUIRE_ERROR(QL_BAD_FILE, "gives the plaquette 0.9", read(plain_nersc(links, "PLAQUETTE = 0.9")));
  REQUIRE_ERROR(QL_BAD_FILE, "empty", read(""));
  REQUIRE_ERROR(QL_BAD_FILE, "not a NERSC, MILC", read("0.25\n0.5\n"));
}

TEST_CASE("links that are not finite are refused by site, even with a good checksum", "[io]") {
  Array links = formula_links(dims);
  links[lexical_index({3, 1, 4, 1}, dims) * 36 + 20] = HUGE_VAL;
  REQUIRE_ERROR(QL_BAD_FILE, "the link in z at site 3,1,4,1 is not finite",
                read(milc(links, big), "checksum=ignore"));
}

TEST_CASE("a file gives its size, or says that it stores none", "[io]") {
  Coord found{};
  ok(ql_file_dims(TemporaryFile(scidac(formula_links(dims))).path(), found.data()));
  CHECK(found == dims);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "--lattice",
                ok(ql_file_dims(TemporaryFile(record("ildg-binary-data", "12345678")).path(), found.data())));
  REQUIRE_ERROR(QL_BAD_FILE, "no such: cannot be read: No such file",
                ok(ql_file_dims("no such", found.data())));
}
