// Each rank holds its results against a serial lattice of its own.
#include <cmath>
#include <span>

#include "tests/mpi/splits.hpp"
#include "tests/support/asqtad.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/milc_values.hpp"
#include "tests/support/production_values.hpp"

using namespace ql;
using namespace ql::test;

namespace {

/// Of formula(3)^dagger result, whose parts the ranks hold.
double probe_error(const Host& host, const ReferenceCase& wanted, const Array& result) {
  Complex probe = dot(host.local(formula(3, std::ssize(result) * world().size)), result);
  MPI_Allreduce(MPI_IN_PLACE, &probe, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::abs(probe - wanted.probe) / std::sqrt(wanted.norm2);
}

}  // namespace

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

TEST_CASE("the reference values hold across ranks, on every back end", "[up_to_4]") {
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

TEST_CASE("MILC's links, operators and forces hold across ranks", "[up_to_4]") {
  const std::vector<std::string> backends = cpu_backend_names();
  std::size_t turn = 0;
  for (const MilcCase& one : milc_cases()) {
    const std::string options = fmt::format("threads=1 backend={} {}", backends[turn % backends.size()],
                                            world().size == 3 && turn % 2 == 0 ? "ranks=3,1,1,1" : "");
    ++turn;
    CAPTURE(options, one.result.norm2);
    const Host host(lattice_on(MPI_COMM_WORLD, reference_dims, options), reference_dims,
                    formula_links(reference_dims), one.result.options);
    CHECK(probe_error(host, one.result, one.compute(host)) < 1e-12);
  }
}

TEST_CASE("the operators of production ensembles give the serial result across ranks", "[up_to_4]") {
  std::size_t turn = 0;
  for (const ProductionCase& one : production_applications) {
    const std::string lattice = fmt::format("threads=1 fuse={} {} backend={}", turn % 2 == 0 ? "on" : "off",
                                            one.lattice, backend_names()[turn / 2 % backend_names().size()]);
    ++turn;
    CAPTURE(lattice, one.result.options);
    const Host serial(reference_dims, lattice, one.result.options);
    const Host host(lattice_on(MPI_COMM_WORLD, reference_dims, lattice), reference_dims,
                    formula_links(reference_dims), one.result.options);
    const Array expected = serial.apply(one.result.part, serial.local(one.input(), one.sites));
    CHECK(one.error(expected) < 1e-13);
    CHECK(distance(
              host.apply(one.result.part, host.local(one.input(), one.sites)),
              host.local(one.sites == Sites::all ? expected : spread_over(expected, reference_dims, one.sites),
                         one.sites)) < 1e-14);
  }
}

TEST_CASE("the reference domain-wall propagator holds across ranks", "[even_ranks][up_to_4]") {
  const Host host(lattice_on(MPI_COMM_WORLD, reference_dims, "threads=1"), reference_dims,
                  formula_links(reference_dims), reference_propagator.options);
  const Solution solution =
      host.solve("system=physical tolerance=1e-12", host.local(reference_propagator.input()));
  CHECK(probe_error(host, reference_propagator, solution.x) < 1e-10);
}

TEST_CASE("MILC's asqtad solutions hold across ranks", "[.][asqtad]") {
  SKIP_UNLESS(has_test_data(), "there is no QUARKLINE_TEST_DATA");
  world();
  check_asqtad(lattice_on(MPI_COMM_WORLD, asqtad_dims, "threads=1"));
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

TEST_CASE("SSOR gives the serial solution on any grid, also where ranks have unequal threads") {
  int with_ssor = 0;
  for (const Split& split : splits()) {
    const std::string options =
        fmt::format("ranks={} threads={}", coord_text(split.ranks), 1 + world().rank % 3);
    CAPTURE(extents_text(split.dims), options);
    const Array b = formula_spinor(2, split.dims);
    const Array wanted = Host(split.dims, "threads=1", phased_clover).solve("ssor=off", b).x;
    const Host host = parallel_host(split.dims, options);
    const Solution plain = host.solve("ssor=off", host.local(b));
    const Solution solution = host.solve("ssor=on", host.local(b));
    CHECK(solution.status == QL_OK);
    CHECK(distance(solution.x, host.local(wanted)) < 1e-8);
    // A wrong matrix would stall, and leave the solve to the even-odd system.
    CHECK(solution.iterations <= 1.5 * plain.iterations);
    if (solution.x != plain.x) ++with_ssor;
  }
  CHECK(with_ssor > 0);
}
