// What is written, against files made from the descriptions of their formats; and what a failed write leaves.
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <functional>
#include <set>

#include "io/draft_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/file_formats.hpp"
#include "tests/support/host.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;
using namespace ql::test::formats;
namespace fs = std::filesystem;

namespace {

Host host_with(const Array& links) { return {serial_lattice(dims), dims, links, "action=wilson mass=1"}; }

void write(const std::string& path, const std::string& options = "", const Array& links = formula_links(dims)) {
  ok(ql_gauge_write(host_with(links).gauge.get(), path.c_str(), options.c_str()));
}

std::string written(const std::string& options, const Array& links = formula_links(dims)) {
  const TemporaryFile file("");
  write(file.path(), options, links);
  return contents_of(file.path());
}

/// From `start` up to `end`, or to the end of the text.
std::string between(const std::string& text, const std::string& start, const std::string& end = "") {
  const std::size_t first = text.find(start);
  REQUIRE(first != std::string::npos);
  const std::string rest = text.substr(first + start.size());
  return end.empty() ? rest : rest.substr(0, rest.find(end));
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("a written NERSC file has the body, checksum and plaquette of the format", "[io]") {
  const Array links = formula_links(dims);
  const int bits = GENERATE(64, 32);
  const int rows = GENERATE(3, 2);
  const std::string ours = written(fmt::format("format=nersc precision={} rows={}", bits, rows));
  const std::string theirs = nersc(links, bits, big, rows, "");
  CHECK((between(ours, "\nEND_HEADER\n") == between(theirs, "\nEND_HEADER\n")));
  CHECK(std::stoul(between(ours, "CHECKSUM = "), nullptr, 16) ==
        std::stoul(between(theirs, "CHECKSUM = "), nullptr, 16));
  CHECK(between(ours, "DATATYPE = ", "\n") == between(theirs, "DATATYPE = ", "\n"));
  CHECK(between(ours, "FLOATING_POINT = ", "\n") == fmt::format("IEEE{}BIG", bits));
  CHECK(std::abs(std::stod(between(ours, "PLAQUETTE = ")) - plaquette(links)) < 1e-10);
}

TEST_CASE("written MILC, ILDG and openQCD files are those of their formats", "[io]") {
  const Array links = formula_links(dims);
  CHECK((written("format=milc").replace(20, 64, 64, '\0') == milc(links, big)));
  for (const int bits : {64, 32}) {
    const std::string ours = written(fmt::format("precision={}", bits));
    CHECK(holds(ours, record("ildg-binary-data", body(links, bits, big))));
    CHECK(holds(ours, scidac_sums(body(links, bits, big))));
    CHECK(holds(ours, fmt::format("<precision>{}</precision><lx>4</lx><ly>2</ly><lz>6</lz><lt>2</lt>", bits)));
  }

  const std::string ours = written("format=openqcd");
  double stated = 0;
  std::memcpy(&stated, &ours[16], sizeof stated);
  CHECK(std::abs(stated - 3 * plaquette(links)) < 1e-15);
  CHECK((std::string(ours).erase(16, 8) == openqcd(links).erase(16, 8)));
}

TEST_CASE("the extension chooses the format, unless an option does", "[io]") {
  const TemporaryFile file("");
  write(file.beside("a.NERSC"));
  CHECK(contents_of(file.beside("a.NERSC")).starts_with("BEGIN_HEADER\n"));
  write(file.beside("a.nersc"), "format=milc");
  CHECK((contents_of(file.beside("a.nersc")) == written("format=milc")));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "cannot be written as ddalphaamg", write(file.beside("a.ddalphaamg")));
}

TEST_CASE("a label stays text, and what a format cannot hold is refused", "[io]") {
  CHECK(holds(written("label='a <b> & é' lfn=lfn://x/Y"), "<label>a &lt;b&gt; &amp; é</label>"));
  CHECK(holds(written("format=nersc label='B = 6' sequence=12"),
              "ENSEMBLE_LABEL = B = 6\nSEQUENCE_NUMBER = 12\n"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "label", written("format=nersc label='a\nCHECKSUM = 0'"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "END_HEADER", written("format=nersc label=END_HEADER"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "110 bytes", written("format=nersc label=" + std::string(111, 'a')));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "MILC format has no precision=64", written("format=milc precision=64"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "openQCD format has no label", written("format=openqcd label=a"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "two rows give", written("format=nersc rows=2", -1 * formula_links(dims)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "does not fit in 32 bits",
                written("format=milc", 1e50 * formula_links(dims)));
}

TEST_CASE("spinors are written in the plain order, each with its checksum and after its source", "[io]") {
  const Host host = host_with(formula_links(dims));
  const Array spinors = formula_spinor(2, dims, 2);
  const Array sources = formula_spinor(3, dims, 2);
  const auto field = host.field("count=2");
  const auto source_field = host.field("count=2");
  ok(ql_field_import(field.get(), nullptr, spinors.data()));
  ok(ql_field_import(source_field.get(), nullptr, sources.data()));
  const TemporaryFile file("");

  ok(ql_field_write(field.get(), source_field.get(), file.path(), "precision=32"));
  std::string rest = contents_of(file.path());
  for (int index = 0; index < 4; ++index) {
    const std::string data = body(column(index % 2 == 0 ? sources : spinors, index / 2, 2), 32, big);
    rest = between(between(rest, record("scidac-binary-data", data)), scidac_sums(data));
  }

  ok(ql_field_write(field.get(), nullptr, file.path(), "format=npy"));
  CHECK(holds(contents_of(file.path()), "'shape': (2, 2, 6, 2, 4, 4, 3)"));
  CHECK((contents_of(file.path()).substr(128) == body(spinors, 64, little)));

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "must have sites=all",
                ok(ql_field_write(host.field("sites=odd").get(), nullptr, file.path(), nullptr)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "sources has",
                ok(ql_field_write(field.get(), host.field("").get(), file.path(), nullptr)));
}

TEST_CASE("a write that runs out of room leaves the old file whole, and nothing beside it", "[io]") {
  const TemporaryFile file("old");
  const std::string options =
      fmt::format("overwrite=on format={}", GENERATE("ildg", "nersc", "milc", "openqcd"));
  const rlim_t size = written(options).size();
  const rlim_t room = GENERATE_COPY(size / 2, size - 1);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{room, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string error = error_of([&] { write(file.path(), options); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK(error == fmt::format("4: ql_gauge_write: {}: cannot be written: File too large", file.path()));
  CHECK(contents_of(file.path()) == "old");
  CHECK(file.files_in_folder() == 1);
}

TEST_CASE("a write follows a symbolic link, keeps permissions, and replaces only regular files", "[io]") {
  const TemporaryFile file("old");
  constexpr auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(file.path(), mode);
  fs::create_symlink(fs::path(file.path()).filename(), file.beside("link"));
  write(file.beside("link"), "overwrite=on");
  CHECK(fs::is_symlink(file.beside("link")));
  CHECK((contents_of(file.path()) == written("")));
  CHECK(fs::status(file.path()).permissions() == mode);

  REQUIRE_ERROR(QL_BAD_FILE, "does not name a regular file", write(file.beside(".")));
  REQUIRE_ERROR(QL_BAD_FILE, "No such file", write(file.beside("absent/a")));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "path is empty", write(""));
}

TEST_CASE("a write replaces only a file of its own kind, unless it is told to", "[io]") {
  const Array links = formula_links(dims);
  const Host host = host_with(links);
  const auto field = host.field("");
  const auto solver = host.solver("method=multigrid mg_vectors=2 mg_rounds=0 mg_block=2,2,2,2");
  const std::array<std::function<int(const char*)>, 3> writers{
      [&](const char* path) { return ql_gauge_write(host.gauge.get(), path, nullptr); },
      [&](const char* path) { return ql_field_write(field.get(), nullptr, path, nullptr); },
      [&](const char* path) { return ql_solver_write_setup(solver.get(), path); }};
  for (const auto& first : writers)
    for (const auto& second : writers) {
      const TemporaryFile file("");
      ok(first(file.path()));
      const std::string old = contents_of(file.path());
      CHECK(second(file.path()) == (&first == &second ? QL_OK : QL_BAD_FILE));
      CHECK((contents_of(file.path()) == old));
    }

  for (const std::string& old : {std::string("my thesis"), scidac(links), ildg(links) + ildg(links)}) {
    const TemporaryFile file(old);
    REQUIRE_ERROR(QL_BAD_FILE, "is not a single gauge field", write(file.path()));
    write(file.path(), "overwrite=on");
    CHECK((contents_of(file.path()) == written("")));
    REQUIRE_ERROR(QL_BAD_FILE, "already exists", write(file.path(), "overwrite=off"));
  }
  for (const std::string& old : {plain_nersc(links), milc(links, big), openqcd(links)})
    CHECK_NOTHROW(write(TemporaryFile(old).path()));
}

TEST_CASE("drafts never share a name, and one is kept if another job has taken its place", "[io]") {
  const TemporaryFile folder("");
  const std::string path = folder.beside("out");
  const auto comm = serial_communicator();
  std::set<fs::path> names;
  for (int i = 0; i < 3; ++i) {
    const DraftFile draft(*comm, path, {Overwrite::off});
    for (const auto& entry : fs::directory_iterator(folder.beside(""))) names.insert(entry.path());
  }
  CHECK(names.size() == 1 + 3);

  {
    DraftFile slower(*comm, path, {Overwrite::off});
    write_atomically(*comm, path, {Overwrite::off}, "first");
    REQUIRE_ERROR(QL_BAD_FILE, "is kept as", slower.commit());
  }
  CHECK(contents_of(path) == "first");
  CHECK(folder.files_in_folder() == 3);
}
