// The readers of all gauge formats, through the C API.
#include <cmath>

#include "base/error.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/file_formats.hpp"
#include "tests/support/host.hpp"
#include "tests/support/temporary_file.hpp"

namespace ql::test {
namespace {

constexpr Coord smallest{2, 2, 2, 2};

std::vector<std::string> gauge_seeds() {
  const Host host(smallest, "threads=1", "action=wilson");
  const TemporaryFile file("");
  std::vector<std::string> seeds{formats::scidac(formula_links(formats::dims)),
                                 formats::ddalphaamg(formula_links(formats::dims))};
  for (const char* options : {"format=nersc precision=32 rows=2 label=a", "format=nersc", "format=milc",
                              "format=openqcd", "format=ildg precision=32 label=<a> lfn=b sequence=1"}) {
    ok(ql_gauge_write(host.gauge.get(), file.path(), options));
    seeds.push_back(contents_of(file.path()));
  }
  return seeds;
}

bool read_gauge_file(std::string_view input) {
  const char* const path = file_holding(input);
  // A file that stores no size is read as the smallest lattice.
  Coord dims = smallest;
  is_taken([&] { ok(ql_file_dims(path, dims.data())); });
  return is_taken([&] {
    const auto lattice = serial_lattice(dims, "threads=1");
    const auto gauge = make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr);
    ok(ql_gauge_read(gauge.get(), path, input.size() % 3 == 1 ? nullptr : "checksum=ignore"));
    Array links(volume(dims) * 36);
    ok(ql_gauge_export(gauge.get(), nullptr, links.data()));
    for (const Complex z : links)
      ensure(std::isfinite(z.real()) && std::isfinite(z.imag()), "links are finite");
  });
}

}  // namespace

const FuzzTarget gauge_files{"gauge_files", gauge_seeds, read_gauge_file};

}  // namespace ql::test
