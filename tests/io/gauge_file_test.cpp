// Reading files made from the descriptions of their formats. Real ones are read in tests/cli.
#include "io/gauge_file.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/file_formats.hpp"
#include "tests/support/host.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;
using namespace ql::test::formats;

namespace {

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
  CHECK(read(openqcd(links)) == links);
  CHECK(read(ddalphaamg(links)) == links);
  CHECK(read(record("ildg-binary-data", body(links, 64, big))) == links);
  CHECK(distance(read(record("ildg-binary-data", body(links, 32, big))), links) < 1e-7);
  CHECK(distance(read(scidac(links)), links) < 1e-7);
  CHECK(distance(read(nersc(links, 32, big, 2, "")), links) < 1e-7);
  CHECK(distance(read(nersc(links, 64, little, 2, "FLOATING_POINT = IEEE64LITTLE")), links) < 1e-14);
  for (const std::endian order : {big, little}) {
    CHECK(distance(read(milc(links, order)), links) < 1e-7);
    CHECK(distance(read(nersc(links, 32, order, 3, "FLOATING_POINT = IEEE32")), links) < 1e-7);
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
  const Array damaged = read(file, "checksum=ignore unitarity=ignore");
  CHECK(distance(Array(damaged.begin(), damaged.begin() + 1000), Array(links.begin(), links.begin() + 1000)) <
        1e-7);
}

TEST_CASE("a file cut short or a header that is wrong names its cause", "[io]") {
  const Array links = formula_links(dims);
  for (const std::string& file :
       {plain_nersc(links), milc(links, big), ildg(links), scidac(links), openqcd(links)})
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

TEST_CASE("the plaquette tells openQCD from DDalphaAMG, and the caller does where it cannot", "[io]") {
  const Array links = formula_links(dims);
  Coord found{};
  for (const std::string& file : {openqcd(links), ddalphaamg(links)}) {
    ok(ql_file_dims(TemporaryFile(file).path(), found.data()));
    CHECK(found == dims);
  }
  CHECK(read(ddalphaamg(unit_links(dims))) == unit_links(dims));
  REQUIRE_ERROR(QL_BAD_FILE, "holds a 6x2x4x2 lattice", read(ddalphaamg(links), "read_as=openqcd"));

  std::string wrong_plaquette = openqcd(links);
  wrong_plaquette[22] ^= GENERATE(1, 16, 32);
  ok(ql_file_dims(TemporaryFile(wrong_plaquette).path(), found.data()));
  CHECK(found == dims);
  REQUIRE_ERROR(QL_BAD_FILE, "so it is damaged", read(wrong_plaquette, "checksum=ignore"));
  REQUIRE_ERROR(QL_BAD_FILE, "gives the plaquette", read(wrong_plaquette, "read_as=openqcd"));
  CHECK(read(wrong_plaquette, "read_as=openqcd checksum=ignore") == links);
}

TEST_CASE("links that are not unitary are refused, unless the caller or the file expects them", "[io]") {
  const Array links = formula_links(dims);
  std::string zeroed = record("ildg-binary-data", body(links, 64, big));
  std::fill(zeroed.end() - 4608, zeroed.end(), '\0');
  REQUIRE_ERROR(QL_BAD_FILE, "32 of its 384 links are not unitary", read(zeroed));
  REQUIRE_ERROR(QL_BAD_FILE, "not unitary", read(zeroed, "checksum=ignore"));
  CHECK(read(zeroed, "unitarity=ignore").back() == 0.0);

  const Array fat = 1.001 * links;
  REQUIRE_ERROR(QL_BAD_FILE, "the link in x at site 0,0,0,0 is off by 2.0e-03", read(ildg(fat)));
  const std::string declared = record("scidac-record-xml", "Fat links") + ildg(fat);
  CHECK(read(declared) == fat);
  REQUIRE_ERROR(QL_BAD_FILE, "not unitary", read(declared, "unitarity=verify"));
}

TEST_CASE("a file that stores no size is refused with a size that is not its own", "[io]") {
  const auto bare_file_of = [](const Coord& size) {
    const Host host(size, "", "action=wilson");
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=6 updates=5"));
    return record("ildg-binary-data", body(host.links(), 64, big));
  };
  const TemporaryFile file(bare_file_of({4, 4, 4, 8}));
  const auto read_as = [&](const Coord& size) {
    ok(ql_gauge_read(Host(size, "", "action=wilson").gauge.get(), file.path(), nullptr));
  };
  CHECK_NOTHROW(read_as({4, 4, 4, 8}));
  REQUIRE_ERROR(QL_BAD_FILE, "4x4x4x16", read_as({4, 4, 4, 16}));
  for (const Coord& size : {Coord{8, 4, 4, 4}, Coord{4, 8, 4, 4}, Coord{4, 4, 8, 4}, Coord{4, 4, 2, 16}})
    REQUIRE_ERROR(QL_BAD_FILE, "far larger as 4x4x4x8", read_as(size));
  const TemporaryFile flat(bare_file_of({4, 4, 8, 8}));
  REQUIRE_ERROR(QL_BAD_FILE, "far larger as 4x4x8x8",
                ok(ql_gauge_read(Host({4, 4, 4, 16}, "", "action=wilson").gauge.get(), flat.path(), nullptr)));
}

TEST_CASE("a field with open boundaries is refused by name, in any format", "[io]") {
  Array links = formula_links(dims);
  for (std::int64_t site = volume(dims) / 2; site < volume(dims); ++site)
    std::fill_n(links.begin() + site * 36 + 27, 9, 0);
  for (const std::string& file : {openqcd(links), ildg(links)})
    REQUIRE_ERROR(QL_UNSUPPORTED, "open boundaries", read(file, "checksum=ignore unitarity=ignore"));
}

TEST_CASE("the figures in a LIME file's records are checked", "[io]") {
  const Array links = formula_links(dims);
  const auto [type, text] = GENERATE(table<std::string, std::string>({
      {"scidac-record-xml", "<usqcdInfo><plaq>{}</plaq><linktr></linktr></usqcdInfo>"},
      {"grid-format", "<FieldMetaData><plaquette>{}</plaquette></FieldMetaData>"},
      {"xlf-info", "\n plaquette = {}\n trajectory nr = 7"},
  }));
  const auto stating = [&](double figure) {
    return record(type, fmt::format(fmt::runtime(text), figure)) +
           record("ildg-binary-data", body(links, 64, big));
  };
  CHECK(read(stating(plaquette(links))) == links);
  REQUIRE_ERROR(QL_BAD_FILE, "gives the plaquette", read(stating(plaquette(links) + 1e-3)));
  REQUIRE_ERROR(QL_BAD_FILE, "the SciDAC record 2x4x6x2",
                read(record("scidac-private-file-xml", "<dims>2 4 6 2</dims>") + ildg(links)));
}
