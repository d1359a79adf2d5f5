#include "io/spinor_reader.hpp"

#include <filesystem>

#include "lattice/blas/time_slices.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/file_formats.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace spinor_reader_test {

using enum SpinorFormat;

namespace {

constexpr Coord dims{4, 2, 2, 6};

Field formula_field(Lattice& lattice, const FieldShape& shape, std::uint64_t seed) {
  Field field(lattice, shape);
  import_plain(field, formula(seed, static_cast<std::int64_t>(plain_size(field))).data());
  return field;
}

/// The bytes of a file with the formula field 2, and in a propagator the formula field 3 as its sources.
std::string file_of(Lattice& lattice, const FieldShape& shape, const SpinorFileSettings& settings,
                    SpinorFile::Content content = SpinorFile::Content::propagator) {
  const TemporaryFile file("");
  SpinorFile writer(lattice, file.path(), settings, content, shape);
  writer.append(formula_field(lattice, shape, 2), formula_field(lattice, shape, 3));
  writer.commit();
  return contents_of(file.path());
}

/// Replaces the last of these words.
std::string changed(std::string bytes, const std::string& from, const std::string& to) {
  REQUIRE(bytes.find(from) != std::string::npos);
  return bytes.replace(bytes.rfind(from), from.size(), to);
}

/// Requires that the file is refused, and that both fields stay as they were.
void require_refused(Lattice& lattice, const std::string& bytes, const std::string& words,
                     const FieldShape& shape = {.sources = 2}, const SpinorReadSettings& settings = {}) {
  const TemporaryFile file(bytes);
  const Field fields = formula_field(lattice, shape, 7);
  const Field sources = formula_field(lattice, shape, 7);
  const Array before = plain_numbers(fields);
  const bool has_sources = bytes.find("Source_Sink_Pairs") != std::string::npos;
  REQUIRE_ERROR(QL_BAD_FILE, words,
                read_spinors(fields, has_sources ? std::optional<FieldSpan>(sources) : std::nullopt,
                             file.path(), settings));
  CHECK(plain_numbers(fields) == before);
  CHECK(plain_numbers(sources) == before);
}

}  // namespace

TEST_CASE("every kind of quark field is read as it was written", "[io][spinors]") {
  const FieldShape shape = GENERATE(FieldShape{.sources = 13}, FieldShape{.components = 3, .sources = 3},
                                    FieldShape{.sources = 2, .ls = 4}, FieldShape{.ls = 2});
  const SpinorFormat format = GENERATE(scidac, npy);
  const int bits = GENERATE(64, 32);
  const auto content = GENERATE(SpinorFile::Content::spinors, SpinorFile::Content::propagator);
  if (format == scidac && shape.ls > 1) return;
  CAPTURE(shape.components, shape.ls, format == npy, bits);
  Lattice lattice(dims);
  const TemporaryFile file(file_of(lattice, shape, {format, bits, "<type> & é"}, content));

  const SpinorFileInfo info = spinor_file_info(file.path());
  CHECK(std::tuple(info.format, info.dims, info.count, info.components, info.ls, info.bits) ==
        std::tuple(format, dims, shape.sources, shape.components, shape.ls, bits));
  CHECK(info.label.value_or("none") == (format == scidac ? "<type> & é" : "none"));
  REQUIRE(info.has_sources ==
          (format == scidac && content == SpinorFile::Content::propagator && shape.components == 12));

  const auto expected = [&](std::uint64_t seed) {
    Array numbers = plain_numbers(formula_field(lattice, shape, seed));
    for (Complex& z : numbers) z = bits == 32 ? Complex(std::complex<float>(z)) : z;
    return numbers;
  };
  const Field fields(lattice, shape);
  const Field sources(lattice, shape);
  read_spinors(fields, {}, file.path());
  CHECK(plain_numbers(fields) == expected(2));
  const Field last(lattice, shape.with_sources(1));
  read_spinors(last, {}, file.path(), {.first = shape.sources - 1});
  CHECK(plain_numbers(last) == column(expected(2), shape.sources - 1, shape.sources));
  if (!info.has_sources) {
    REQUIRE_ERROR(QL_BAD_FILE, "holds no sources", read_spinors(fields, sources, file.path()));
    return;
  }
  zero(fields);
  read_spinors(fields, sources, file.path());
  CHECK(plain_numbers(fields) == expected(2));
  CHECK(plain_numbers(sources) == expected(3));
}

TEST_CASE("a file is read into fields of any precision, on any back end", "[io][spinors][gpu]") {
  for (const std::string& backend : backend_names()) {
    CAPTURE(backend);
    Lattice lattice(dims, lattice_with("backend=" + backend));
    const TemporaryFile file(file_of(lattice, {.sources = 2}, {}));
    const Field fields(lattice, {.precision = Precision::f32, .sources = 2});
    const Field sources(lattice, {.precision = Precision::i16, .sources = 2});
    read_spinors(fields, sources, file.path());
    CHECK(distance(plain_numbers(fields), formula_spinor(2, dims, 2)) < 1e-7);
    CHECK(distance(plain_numbers(sources), formula_spinor(3, dims, 2)) < 1e-4);
  }
}

TEST_CASE("NumPy's later versions and its other byte order are read", "[io][spinors]") {
  const std::string dictionary = "{'shape':(1,6,2,2,4,3,),'fortran_order':False,'descr':'>c16'}\n";
  std::string bytes = std::string("\x93NUMPY\x02") + '\0' + static_cast<char>(dictionary.size()) +
                      std::string(3, '\0') + dictionary;
  const Array numbers = formula(2, volume(dims) * 3);
  for (const Complex z : numbers)
    for (const double part : {z.real(), z.imag()})
      for (int shift = 56; shift >= 0; shift -= 8)
        bytes += static_cast<char>(std::bit_cast<std::uint64_t>(part) >> shift);
  Lattice lattice(dims);
  const Field field(lattice, {.components = 3});
  read_spinors(field, {}, TemporaryFile(bytes).path());
  CHECK(plain_numbers(field) == numbers);
}

TEST_CASE("a file of quarks that is cut anywhere is refused", "[io][spinors]") {
  Lattice lattice(dims);
  const std::string pairs = file_of(lattice, {.sources = 2}, {});
  const std::string magic = pairs.substr(0, 4);
  const std::size_t first_pair = file_of(lattice, {}, {}).size();
  int cuts = 0;
  for (std::size_t at = pairs.find(magic, 1); at != std::string::npos; at = pairs.find(magic, at + 1), ++cuts) {
    CAPTURE(at);
    // The format does not say how many fields there are.
    require_refused(lattice, pairs.substr(0, at), at == first_pair ? "fields in it is 1, not 2" : "truncated");
    require_refused(lattice, pairs.substr(0, at + 100), "truncated");
    require_refused(lattice, pairs.substr(0, at + 150), "truncated");
  }
  CHECK(cuts == 17);
  const std::string array = file_of(lattice, {.sources = 2}, {npy});
  for (const std::size_t size : {std::size_t{7}, std::size_t{60}, std::size_t{128}, array.size() - 1})
    require_refused(lattice, array.substr(0, size), "truncated");
  require_refused(lattice, array + ' ', "longer than its header says");
  require_refused(lattice, "", "empty");
}

TEST_CASE("a wrong checksum is refused unless it is to be ignored", "[io][spinors]") {
  Lattice lattice(dims);
  const std::string good = file_of(lattice, {.sources = 2}, {});
  // These are the lowest bytes of the first numbers in the last solution and in its source.
  const std::size_t solution = good.rfind("scidac-binary-data") + 128 + 7;
  const std::size_t source = good.rfind("scidac-binary-data", solution - 200) + 128 + 7;
  for (const auto& [at, name] :
       {std::pair{solution, "its field 1 gives"}, std::pair{source, "its source 1 gives"}}) {
    std::string bytes = good;
    bytes[at] ^= 1;
    require_refused(lattice, bytes, name);
    const Field fields(lattice, {.sources = 2});
    const Field sources(lattice, {.sources = 2});
    read_spinors(fields, sources, TemporaryFile(bytes).path(), {.ignore_checksum = true});
    CHECK(distance(plain_numbers(fields), formula_spinor(2, dims, 2)) < 1e-15);
    CHECK(distance(plain_numbers(sources), formula_spinor(3, dims, 2)) < 1e-15);
  }
}

TEST_CASE("a file of another shape is refused", "[io][spinors]") {
  Lattice lattice(dims);
  const std::string bytes = file_of(lattice, {.sources = 2}, {GENERATE(scidac, npy)});
  require_refused(lattice, bytes, "is 2, not 3", {.sources = 3});
  require_refused(lattice, bytes, "is 2, not 1; to read only some", {});
  require_refused(lattice, bytes, "only the fields 0 to 1, not 1 to 2", {.sources = 2}, {.first = 1});
  require_refused(lattice, bytes, "holds spinors, not staggered fields", {.components = 3, .sources = 2});
  require_refused(lattice, bytes, "not spinors with 2 flavours or slices in s", {.ls = 2});
  Lattice turned({6, 2, 2, 4});
  require_refused(turned, bytes, "holds a 4x2x2x6 lattice, not 6x2x2x4");
  Lattice open(dims, lattice_with("time_boundary=open"));
  require_refused(open, bytes, "not zero on the slice t=0");
  const Field field(open, {.sources = 2});
  read_spinors(field, {}, TemporaryFile(file_of(open, {.sources = 2}, {})).path());
  CHECK(plain_numbers(field) == plain_numbers(formula_field(open, {.sources = 2}, 2)));

  const TemporaryFile file(bytes);
  const Field two(lattice, {.sources = 2});
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on all sites", read_spinors(two[Sites::odd], {}, file.path()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same field", read_spinors(two, two, file.path()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the count", read_spinors(two, Field(lattice, {}), file.path()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "cannot be -1", read_spinors(two, {}, file.path(), {.first = -1}));
  REQUIRE_ERROR(QL_BAD_FILE, "missing: ", read_spinors(two, {}, file.beside("missing")));
}

TEST_CASE("a file that holds something else is refused", "[io][spinors]") {
  Lattice lattice(dims);
  require_refused(lattice, "beta = 6\n", "not a SciDAC or NumPy file");
  require_refused(lattice, formats::ddalphaamg(formula_links(formats::dims)), "is a single gauge field");

  const std::string pairs = file_of(lattice, {.sources = 2}, {});
  require_refused(lattice, changed(pairs, "Source_Sink_Pairs", "ScalarSource_Sink"),
                  "of the type 'USQCD_DiracFermion_Scalar");
  require_refused(lattice, changed(pairs, "D3_DiracFermion", "D3_ColorMatrix "), "'USQCD_D3_ColorMatrix'");
  require_refused(lattice, changed(pairs, "<recordtype>0", "<recordtype>2"), "only a part of the lattice");
  require_refused(lattice, changed(pairs, "<typesize>192", "<typesize>128"), "for 3 colours");
  require_refused(lattice, changed(pairs, "<precision>D", "<precision>Q"), "the precision 'Q'");
  require_refused(lattice, changed(pairs, "<dims>4", "<dims>8"), "its header is wrong");
  require_refused(lattice, changed(pairs, "<spin>0</spin><color>1", "<spin>1</spin><color>0"),
                  "its column 1 is not that of spin 0 and colour 1");
  const auto plain = [&](int bits) {
    return file_of(lattice, {}, {scidac, bits}, SpinorFile::Content::spinors);
  };
  require_refused(lattice, plain(64) + plain(32), "differs from the first");

  const std::string array = file_of(lattice, {.sources = 2}, {npy});
  require_refused(lattice, changed(array, "<c16", "<f16"), "the type '<f16'");
  require_refused(lattice, changed(array, "False", "True "), "Fortran's order");
  require_refused(lattice, changed(array, "4, 3)", "3, 4)"), "shape (2, 6, 2, 2, 4, 3, 4), but");
  require_refused(lattice, changed(array, "(2, 6, 2, 2, 4, 4, 3)", "(192, 4, 3)          "),
                  "shape (192, 4, 3), but");
  require_refused(lattice, changed(array, "(2, 6", "(0, 6"), "impossible shape");
  require_refused(lattice, changed(array, "NUMPY\x01", "NUMPY\x04"), "version 4");
  require_refused(lattice, array.substr(0, array.size() - 2) + "\xf8\x7f",
                  "its field 1 holds numbers that are not finite");
  require_refused(lattice, array.substr(0, array.size() - 2) + "\xe0\x7f", "not finite in 32 bits",
                  {.precision = Precision::f32, .sources = 2});
}

TEST_CASE("the propagators that release 0.1.0 wrote give the pions that it printed", "[io][spinors]") {
  struct Stored {
    const char* name;
    int components;
    std::array<double, 2> pion;
  };
  const Stored stored = GENERATE(Stored{"wilson.scidac", 12, {0.716839793, 0.0690693284}},
                                 Stored{"wilson.npy", 12, {0.716839793, 0.0690693284}},
                                 Stored{"staggered.scidac", 3, {1.13814529, 1.15129191}});
  const std::string path = std::filesystem::path(__FILE__).parent_path() / "../released/0.1.0" / stored.name;
  Lattice lattice(spinor_file_info(path).dims);
  const Field fields(lattice, {.components = stored.components, .sources = stored.components});
  read_spinors(fields, {}, path);
  const SliceTable squares = slice_squares(fields);
  for (int t = 0; t < 2; ++t) {
    double pion = 0;
    for (int i = 0; i < stored.components; ++i) pion += squares(i, t);
    CHECK(std::abs(pion / stored.pion[t] - 1) < 1e-7);
  }
}

}  // namespace spinor_reader_test
