// Run by mpirun on any number of ranks. Each rank holds its results against a serial lattice of its own.
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <span>

#include "tests/mpi/world.hpp"
#include "tests/support/asqtad.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host_run.hpp"
#include "tests/support/reference_values.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr const char* phased_clover =
    "action=clover kappa=0.11 csw=1.3 xi0=1.1 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1";

int reductions = 0;

Host parallel_host(const Coord& dims, const std::string& options) {
  world();
  return {lattice_on(MPI_COMM_WORLD, dims, options), dims, formula_links(dims), phased_clover};
}

/// Of formula(3)^dagger result, whose parts the ranks hold.
double probe_error(const Host& host, const ReferenceCase& wanted, const Array& result) {
  Complex probe = dot(host.local(formula(3, std::ssize(result) * world().size)), result);
  MPI_Allreduce(MPI_IN_PLACE, &probe, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::abs(probe - wanted.probe) / std::sqrt(wanted.norm2);
}

Coord usual_dims() { return {4, 2, 4, 2 * world().size}; }

struct Split {
  Coord ranks, dims;
};

/// Each axis split alone, then as many as possible together, with odd local extents wherever they can be.
std::vector<Split> splits() {
  const int size = world().size;
  std::vector<Coord> grids(axes, {1, 1, 1, 1});
  for (int axis = 0; axis < axes; ++axis) grids[axis][axis] = size;
  Coord together{1, 1, 1, 1};
  for (int rest = size, factor = 2, axis = 1; rest > 1; ++factor)
    for (; rest % factor == 0; rest /= factor) together[axis++ % axes] *= factor;
  grids.push_back(together);

  std::vector<Split> all;
  for (const Coord& ranks : grids) {
    Coord dims{2 * ranks[0], 4, 2, 4};
    for (int axis = 1; axis < axes; ++axis)
      if (ranks[axis] > 1) dims[axis] = ranks[axis] * (ranks[axis] % 2 == 1 ? 2 : ranks[axis] > 4 ? 1 : 3);
    all.push_back({ranks, dims});
  }
  all.push_back({together, together * Coord{4, 4, 2, 2}});
  // Thick enough for an interior.
  if (size <= 4) all.push_back({grids[3], {4, 4, 6, 8 * size}});
  return all;
}

}  // namespace

int MPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  ++reductions;
  return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

TEST_CASE("operators give the serial result on any grid, by either transport, on every back end", "[gpu]") {
  int turn = 0;
  for (const Split& split : splits()) {
    const Host serial(split.dims, "backend=scalar threads=1", phased_clover);
    const Array psi = formula_spinor(2, split.dims);
    const Array m_psi = serial.apply(QL_M, psi);
    const Array schur =
        spread_over(serial.apply(QL_SCHUR + QL_DAGGER, serial.local(psi, Sites::odd)), split.dims, Sites::odd);

    for (const std::string& backend : backend_names()) {
      const std::array engines{"transport=shared threads=1", "transport=messages threads=2",
                               "transport=shared threads=3 progress=thread",
                               "transport=messages threads=1 partition=1,1,1,1",
                               "transport=messages threads=2 progress=thread"};
      const std::string options =
          fmt::format("ranks={} backend={} {} fuse={}", coord_text(split.ranks), backend,
                      engines[turn % engines.size()], turn % 3 == 2 ? "off" : "on");
      ++turn;
      CAPTURE(extents_text(split.dims), options);
      const Host host = parallel_host(split.dims, options);
      CHECK(distance(host.apply(QL_M, host.local(psi)), host.local(m_psi)) < 1e-14);
      for (const auto& [bits, tolerance] : {std::pair{64, 1e-14}, {32, 1e-6}, {16, 1e-4}})
        CHECK(distance(host.apply_resident(QL_SCHUR + QL_DAGGER, host.local(psi, Sites::odd), Sites::odd,
                                           Sites::odd, bits),
                       host.local(schur, Sites::odd)) < tolerance);
    }
  }
}

TEST_CASE("the smeared Brillouin operator gives the serial result for several sources on any grid", "[gpu]") {
  const std::string options = "action=brillouin mass=0.1 csw=1 stout_steps=1 rho=0.1 twist=0.3,0.7,-0.2,0.1";
  const std::vector<std::string> backends = backend_names();
  std::size_t turn = world().size;
  for (const Split& split : splits()) {
    const std::string lattice =
        fmt::format("ranks={} backend={} {}", coord_text(split.ranks), backends[turn % backends.size()],
                    turn % 3 == 0 ? "transport=messages threads=2" : "threads=1");
    ++turn;
    CAPTURE(extents_text(split.dims), lattice);
    const Host serial(split.dims, "threads=1", options);
    const Host host(lattice_on(MPI_COMM_WORLD, split.dims, lattice), split.dims, formula_links(split.dims),
                    options);
    const Array psi = formula_spinor(2, split.dims);
    const Array chi = serial.apply(QL_M, psi);
    const Array expected = joined({host.local(chi), host.local(serial.apply(QL_M, chi))});
    for (const auto& [bits, tolerance] : {std::pair{64, 1e-14}, {32, 1e-6}})
      CHECK(distance(host.apply_resident(QL_M, joined({host.local(psi), host.local(chi)}), Sites::all,
                                         Sites::all, bits, 2),
                     expected) < tolerance);
  }
}

TEST_CASE("the reference values hold across ranks, on every back end") {
  if (world().size > 4) return;
  for (const std::string& backend : backend_names())
    for (const ReferenceCase& reference : std::span(reference_applications).last(7)) {
      CAPTURE(backend, reference.options);
      const Host host(lattice_on(MPI_COMM_WORLD, reference_dims, "threads=1 backend=" + backend),
                      reference_dims, formula_links(reference_dims), reference.options);
      CHECK(probe_error(host, reference, host.apply(reference.part, host.local(reference.input()))) < 1e-13);
      if (&reference != &reference_applications.back()) continue;
      ok(ql_gauge_smear(host.gauge.get(), host.gauge.get(), reference_stout.options));
      CHECK(probe_error(host, reference_stout, host.links()) < 1e-13);
    }
}

TEST_CASE("the reference domain-wall propagator and MILC's asqtad solutions hold across ranks") {
  if (world().size != 2 && world().size != 4) return;
  const Host host(lattice_on(MPI_COMM_WORLD, reference_dims, "threads=1"), reference_dims,
                  formula_links(reference_dims), reference_propagator.options);
  const Solution solution =
      host.solve("system=physical tolerance=1e-12", host.local(reference_propagator.input()));
  CHECK(probe_error(host, reference_propagator, solution.x) < 1e-10);
  if (has_test_data()) check_asqtad(lattice_on(MPI_COMM_WORLD, asqtad_dims, "threads=1"));
}

TEST_CASE("domain-wall and staggered operators give the serial result on any grid, even one site thick",
          "[gpu]") {
  const std::vector<std::string> backends = backend_names();
  std::size_t turn = world().size;
  for (const Split& split : splits())
    for (const auto& [action, site_size] :
         {std::pair{"mobius m5=1.8 b=1.5 c=0.5 ls=3", 36}, {"staggered c1=9/8 c3=-1/24", 3}}) {
      const std::string options = fmt::format("action={} mass=0.3 twist=0.3,0.7,-0.2,0.1", action);
      const std::string lattice =
          fmt::format("ranks={} backend={} {}", coord_text(split.ranks), backends[turn / 2 % backends.size()],
                      turn % 3 == 0 ? "transport=messages threads=2" : "threads=1");
      ++turn;
      CAPTURE(extents_text(split.dims), lattice, options);
      const Host serial(split.dims, "threads=1", options);
      const Host host(lattice_on(MPI_COMM_WORLD, split.dims, lattice), split.dims, formula_links(split.dims),
                      options);
      const Array psi = formula(2, volume(split.dims) * site_size);
      CHECK(distance(host.apply(QL_NORMAL, host.local(psi)), host.local(serial.apply(QL_NORMAL, psi))) < 1e-14);
      const Array schur =
          spread_over(serial.apply(QL_SCHUR, serial.local(psi, Sites::odd)), split.dims, Sites::odd);
      for (const auto& [bits, tolerance] : {std::pair{32, 1e-6}, {16, 1e-4}})
        CHECK(distance(host.apply_resident(QL_SCHUR, host.local(psi, Sites::odd), Sites::odd, Sites::odd, bits),
                       host.local(schur, Sites::odd)) < tolerance);
    }
}

TEST_CASE("reproducible domain-wall and staggered solves give the serial bits") {
  if (world().size > 4) return;
  const Split split = splits()[4];
  for (const auto& [options, site_size] :
       {std::pair{"action=mobius mass=0.5 m5=1 b=1.5 c=0.5 ls=2", 12}, {"action=staggered mass=1 c3=0.1", 3}}) {
    const Host host(
        lattice_on(MPI_COMM_WORLD, split.dims, "reproducible=on threads=1 ranks=" + coord_text(split.ranks)),
        split.dims, formula_links(split.dims), options);
    const Array b = formula(2, volume(split.dims) * site_size);
    const std::string solver = "system=physical tolerance=1e-4 precision=16";
    CHECK(host.solve(solver, host.local(b)).x ==
          host.local(Host(split.dims, "reproducible=on threads=2", options).solve(solver, b).x));
  }
}

TEST_CASE("reproducible solves for several sources give the serial bits") {
  const Split split = splits()[4];
  const Host serial(split.dims, "reproducible=on threads=1", phased_clover);
  const Host host = parallel_host(split.dims, "reproducible=on threads=1 ranks=" + coord_text(split.ranks));
  const Array b = formula_spinor(2, split.dims, 3);
  const auto local = [&](const Array& three) {
    return joined(
        {host.local(column(three, 0, 3)), host.local(column(three, 1, 3)), host.local(column(three, 2, 3))});
  };
  for (const std::string options : {"", "batch=2", "method=block-cg"}) {
    CAPTURE(options);
    const Solution solution = host.solve(options, local(b), {}, 3);
    CHECK(solution.status == QL_OK);
    CHECK(solution.x == local(serial.solve(options, b, {}, 3).x));
  }
}

TEST_CASE("each preset gives what its host's own operator gives, also on blocks of odd extent and origin") {
  const std::vector<Split> all = splits();
  std::size_t turn = world().size;
  for (const HostCode& code : host_codes())
    for (const Split& split : {all[4], all[turn++ % axes]}) {
      CAPTURE(code.name, extents_text(split.dims), coord_text(split.ranks));
      HostRun run(code, lattice_on(MPI_COMM_WORLD, split.dims, "threads=1", split.ranks.data()), split.dims);
      CHECK(host_error(run) < 1e-13);
    }
}

TEST_CASE("every rank gets the same verdict on conventions, and a bad table on one fails on all") {
  HostCode code = host_code("openqcd");
  code.layout_options += " link_boundary_t=1";
  const HostRun run(code, lattice_on(MPI_COMM_WORLD, usual_dims(), "threads=1"), usual_dims());
  REQUIRE_ERROR(QL_MISMATCH, "boundary sign in t",
                ok(ql_operator_check(run.op.get(), QL_M, run.layout.get(), run.own_m().data(),
                                     run.spinors(Sites::all).data(), nullptr)));
  std::vector<int> table(volume(usual_dims()) / world().size);
  if (world().rank != 1) std::iota(table.begin(), table.end(), 0);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: the table",
                ok(ql_layout_set_sites(run.layout.get(), table.data(), 0)));
}

TEST_CASE("a reproducible solve gives the serial bits on any grid") {
  int turn = 0;
  for (const Split& split : splits()) {
    const std::string method = std::array{"method=cg", "method=bicgstab", "precision=16"}[turn % 3];
    const Array b = formula_spinor(2, split.dims);
    const Solution serial = Host(split.dims, "reproducible=on threads=1", phased_clover).solve(method, b);
    const Host host = parallel_host(
        split.dims, fmt::format("reproducible=on ranks={} threads={} transport={}", coord_text(split.ranks),
                                1 + world().rank % 2, turn++ % 2 == 0 ? "shared" : "messages"));
    const Solution solution = host.solve(method, host.local(b));
    CAPTURE(coord_text(split.ranks), method);
    CHECK(solution.status == QL_OK);
    CHECK(solution.x == host.local(serial.x));
    CHECK(solution.residual == serial.residual);
  }
}

TEST_CASE("the heat-bath gives the serial links") {
  const Split split = splits()[4];
  const auto evolved = [&](const Host& host) {
    Array links = host.local(formula_links(split.dims));
    ok(ql_gauge_heatbath(host.gauge.get(), "beta=6 updates=1 overrelaxation=1"));
    ok(ql_gauge_export(host.gauge.get(), nullptr, links.data()));
    return links;
  };
  const Host host = parallel_host(split.dims, "ranks=" + coord_text(split.ranks));
  CHECK(evolved(host) == host.local(evolved(Host(split.dims, "threads=1", phased_clover))));
}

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
    keep(ql_field_write(field.get(), field.get(), path, "format=scidac"));
    keep(ql_field_write(field.get(), nullptr, path, "format=npy"));
    for (const char* format : {"format=ildg", "format=nersc", "format=milc", "format=openqcd"})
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

TEST_CASE("a host's own coordinates are kept, on sub-communicators and with several lattices alive") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank < 2 ? 0 : 1, 0, &half);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &size);
  const Coord dims{2, 4, 2 * size, 2};
  const Coord ranks{1, 1, size, 1};
  const Coord coords{0, 0, size - 1 - rank, 0};
  const Host own(lattice_on(half, dims, "", ranks.data(), coords.data()), dims, formula_links(dims),
                 phased_clover);
  MPI_Comm_free(&half);
  const Host& shared = world().survivors.emplace_back(parallel_host(usual_dims(), ""));

  Coord origin{};
  ok(ql_lattice_local(own.lattice.get(), nullptr, origin.data()));
  CHECK(origin == Coord{0, 0, 2 * coords[2], 0});
  for (const Host* host : {&own, &shared, &own}) {
    const Array b = formula_spinor(2, host->dims);
    const Array expected = Host(host->dims, "threads=1", phased_clover).solve("", b).x;
    CHECK(distance(host->solve("", host->local(b)).x, host->local(expected)) < 1e-9);
  }
}

TEST_CASE("an application makes no reduction, and an iteration two") {
  const Host host = parallel_host(usual_dims(), "");
  const Array b = host.local(formula_spinor(2, host.dims));
  host.apply(QL_M, b);
  reductions = 0;
  host.apply(QL_M, b);
  CHECK(reductions == 0);

  // Near the critical mass a few iterations do not bring a reliable update.
  ok(ql_operator_set(host.op.get(), "kappa", 0.2));
  for (const char* method : {"method=cg", "method=bicgstab"}) {
    const auto solver = host.solver(method);
    const auto count = [&](int iterations) {
      Array x(b.size());
      ok(ql_solver_set(solver.get(), "max_iterations", iterations));
      reductions = 0;
      CHECK(ql_solve(solver.get(), nullptr, 1, x.data(), b.data()) == QL_NOT_CONVERGED);
      return reductions;
    };
    count(1);
    const int one = count(1);
    CHECK(count(2) == one + 2);
  }
}

TEST_CASE("an error on one rank is the same error on all") {
  const bool culprit = world().rank == world().size - 1;
  const std::string blame = fmt::format("on rank {}: ", world().size - 1);
  const Coord dims = usual_dims();
  const Host host = parallel_host(dims, "");
  Array b = host.local(formula_spinor(2, dims));
  Array x(b.size());
  const Array before = host.solve("", b).x;

  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "unknown lattice option",
                parallel_host(dims, culprit ? "thread=1" : ""));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                lattice_on(MPI_COMM_WORLD, dims + along(0, culprit ? 2 : 0), ""));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "both have the coordinates",
                lattice_on(MPI_COMM_WORLD, dims, "", Coord{1, 1, 1, world().size}.data(), Coord{}.data()));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "ranks=1,1,3,1 does not divide", parallel_host(dims, "ranks=1,1,3,1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                ok(ql_operator_set(host.op.get(), "kappa", culprit ? 0.1 : 0.2)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "b is NULL",
                ok(ql_solve(host.solver("").get(), nullptr, 1, x.data(), culprit ? nullptr : b.data())));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "the same on every rank",
                ok(ql_gauge_read(host.gauge.get(), culprit ? "no such file" : __FILE__, nullptr)));
  Array links = host.local(formula_links(dims, 4));
  links[0] = culprit ? std::nan("") : links[0];
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "the link in x",
                ok(ql_gauge_import(host.gauge.get(), nullptr, links.data())));

  // An application cannot share its error, so it poisons its neighbours and reports at the next call.
  CHECK(ql_apply(host.op.get(), QL_HOP_EO, nullptr, 1, x.data(), b.data()) == QL_OK);
  CHECK(ql_apply(host.op.get(), QL_HOP_EO, nullptr, 1, x.data(), culprit ? nullptr : b.data()) ==
        (culprit ? QL_INVALID_ARGUMENT : QL_OK));
  if (world().rank == 0) CHECK(std::isnan(length(x)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, blame + "in an earlier call: in is NULL", host.solver(""));

  CHECK(host.solve("", b).x == before);
}

TEST_CASE("a failed allocation on one rank fails on all, and can be tried again") {
  const Host host = parallel_host({8, 8, 8, 2 * world().size}, "threads=1");
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  if (world().rank == 1) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit tight{pages * 4096 + (8 << 20), usual.rlim_max};
    setrlimit(RLIMIT_AS, &tight);
  }
  const std::string error = error_of([&] { host.field("count=100"); });
  setrlimit(RLIMIT_AS, &usual);
  CHECK(error.starts_with("3: ql_field_create: on rank 1: out of memory"));
  CHECK(host.field("count=100") != nullptr);
}

TEST_CASE("ranks agree on a back end") {
  // To the others, a rank that is given one back end looks like a rank whose CPU has no other.
  const char* name = nullptr;
  ok(ql_lattice_backend(parallel_host(usual_dims(), world().rank == 1 ? "backend=scalar" : "").lattice.get(),
                        &name));
  CHECK(std::string(name) == "scalar");
  REQUIRE_ERROR(QL_UNSUPPORTED, "no back end suits",
                parallel_host(usual_dims(), world().rank == 1 ? "backend=scalar" : "backend=qpx"));
}

TEST_CASE("a bad resident field on one rank leaves nobody waiting") {
  const bool culprit = world().rank == 1;
  const Host host = parallel_host(usual_dims(), "");
  const auto in = host.field("precision=32");
  const auto out = host.field("precision=32");
  CHECK(ql_field_apply(host.op.get(), QL_NORMAL, culprit ? nullptr : out.get(), in.get()) ==
        (culprit ? QL_INVALID_ARGUMENT : QL_OK));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "on rank 1: in an earlier call: out is NULL", host.solver(""));
  CHECK(ql_field_apply(host.op.get(), QL_NORMAL, out.get(), in.get()) == QL_OK);
}

TEST_CASE("the host's own messages move while a rank waits for its halo") {
  const Host host = parallel_host(usual_dims(), "transport=shared");
  const Array psi = host.local(formula_spinor(2, host.dims));
  const Array expected = host.apply(QL_M, psi);
  constexpr int count = 1 << 18;
  std::vector message(count, world().rank);
  MPI_Request request = MPI_REQUEST_NULL;
  if (world().rank == 0) MPI_Irecv(message.data(), count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (world().rank == 1) MPI_Send(message.data(), count, MPI_INT, 0, 0, MPI_COMM_WORLD);
  CHECK(host.apply(QL_M, psi) == expected);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(message.back() == std::max(world().rank, 1));
}
