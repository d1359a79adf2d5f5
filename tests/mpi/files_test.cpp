#include <sys/resource.h>

#include <csignal>

#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("files have the serial bytes on any grid, and are read back") {
  const TemporaryFile own("");
  std::string shared = own.beside("shared");
  shared.resize(4096);
  world();
  MPI_Bcast(shared.data(), 4096, MPI_CHAR, 0, MPI_COMM_WORLD);
  const auto files = [](const Host& host, const char* path) {
    const Array links = host.local(formula_links(host.dims));
    const auto field = host.field("count=2");
    const Array first = host.local(formula_spinor(2, host.dims));
    Array both = host.local(formula_spinor(3, host.dims));
    both.insert(both.begin(), first.begin(), first.end());
    ok(ql_field_import(field.get(), nullptr, both.data()));

    std::vector<std::size_t> hashes;
    const auto keep = [&](int status) {
      ok(status);
      hashes.push_back(std::hash<std::string>()(contents_of(path)));
    };
    keep(ql_field_write(field.get(), field.get(), path, "format=scidac overwrite=on"));
    keep(ql_field_write(field.get(), nullptr, path, "format=npy"));
    for (const char* format : {"format=ildg overwrite=on", "format=nersc", "format=milc", "format=openqcd"})
      keep(ql_gauge_write(host.gauge.get(), path, format));
    Array read(links.size());
    ok(ql_gauge_read(host.gauge.get(), path, nullptr));
    ok(ql_gauge_export(host.gauge.get(), nullptr, read.data()));
    CHECK(read == links);
    return hashes;
  };
  const std::vector<Split> all = splits();
  for (const Split& split : {all[4], all[world().size % axes]}) {
    CAPTURE(extents_text(split.dims), coord_text(split.ranks));
    CHECK(files(parallel_host(split.dims, "threads=1 ranks=" + coord_text(split.ranks)), shared.c_str()) ==
          files(Host(split.dims, "threads=1", phased_clover), own.path()));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST_CASE("a rank that runs out of room fails the write on all, and the old file stays whole") {
  const Host host = parallel_host(usual_dims(), "threads=1");
  const TemporaryFile file("old");
  std::string path = file.path();
  MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{50000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  if (world().rank == world().size - 1) setrlimit(RLIMIT_FSIZE, &tight);
  const int status = ql_gauge_write(host.gauge.get(), path.c_str(), nullptr);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(status == QL_BAD_FILE);
  CHECK(contents_of(file.path()) == "old");
  CHECK(file.files_in_folder() == 1);
}
