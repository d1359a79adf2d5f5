#include <cmath>

#include "gauge/fixed_links.hpp"
#include "gauge/observables/flow.hpp"
#include "gauge/smearing/smearing.hpp"
#include "gauge/update/heat_bath.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/boundary_values.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace boundary_test {
namespace {

GaugeField bounded_formula_links(Lattice& lattice) {
  GaugeField gauge(lattice);
  gauge.import_links(imported_links(lattice, formula_links(lattice.geometry().global)));
  return gauge;
}

/// How far the fixed links are from their values.
double boundary_defect(MatrixView links) {
  const MatrixField imposed(links.lattice(), links.shape());
  copy(imposed, links);
  impose_boundary(imposed);
  return distance(plain_numbers(links), plain_numbers(imposed));
}

}  // namespace

TEST_CASE("the gauge actions between boundaries are openQCD's", "[gauge][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  for (const BoundedAction& wanted : bounded_actions) {
    CAPTURE(backend, wanted.lattice, wanted.action.c1);
    Lattice lattice(reference_dims, lattice_with(fmt::format("backend={} {}", backend, wanted.lattice)));
    CHECK(std::abs(wanted.action.value(bounded_formula_links(lattice).links()) / wanted.value - 1) < 1e-13);
  }
}

TEST_CASE("the flow between boundaries gives openQCD's sums on every slice", "[gauge]") {
  const std::string options =
      "backend=" + GENERATE(from_range(cpu_backend_names())) + GENERATE(" ", " partition=0,0,1,1");
  for (const BoundedFlow& wanted : bounded_flows) {
    CAPTURE(options, wanted.lattice);
    Lattice lattice(reference_dims, lattice_with(fmt::format("{} {}", options, wanted.lattice)));
    const MatrixField links(lattice, matrix_shape(axes));
    const MatrixField work(lattice, links.shape());
    copy(links, bounded_formula_links(lattice).links());
    CHECK(std::abs(3 * openqcd_plaquette(links) - wanted.file_plaquette) < 1e-14);
    for (int step = 0; step < 5; ++step) flow_step(links, 0.02, work);
    CHECK(boundary_defect(links) == 0);

    const Geometry& geometry = lattice.geometry();
    const auto sites = static_cast<double>(geometry.slice_volume());
    const FieldStrength strength = field_strength(links);
    const Reals magnetic = 9 * sites * (1.0 - mean_loop_by_slice(links, spatial_plaquettes()));
    Reals electric = 9 * sites * (1.0 - mean_loop_by_slice(links, temporal_plaquettes()));
    if (geometry.time_boundary.ends_open()) electric[11] = 0;
    double middle = 0;
    for (int t = 0; t < 12; ++t) {
      CAPTURE(t);
      const double energy =
          (geometry.is_inner_slice(t) ? 2 : 1) * magnetic[t] + electric[t] + (t > 0 ? electric[t - 1] : 0);
      CHECK(std::abs(energy - wanted.plaquette_energy[t]) < 1e-10);
      CHECK(std::abs(sites * strength.energy_by_slice[t] - wanted.clover_energy[t]) < 1e-11);
      CHECK(std::abs(strength.charge_by_slice[t] + wanted.charge[t]) < 1e-14);
      if (t >= 3 && t <= geometry.far_slice() - 3)
        middle += wanted.clover_energy[t] / (geometry.far_slice() - 5);
    }
    CHECK(std::abs(sites * strength.energy - middle) < 1e-11);
  }
}

TEST_CASE("unit links between boundaries have a plaquette and a rectangle of one", "[gauge]") {
  Lattice lattice({2, 4, 2, 6},
                  lattice_with(GENERATE("time_boundary=open", "time_boundary=sf", "time_boundary=open-sf")));
  GaugeField gauge(lattice);
  gauge.set_unit();
  CHECK(std::abs(plaquette(gauge.links()) - 1) < 1e-15);
  CHECK(std::abs(rectangle(gauge.links()) - 1) < 1e-15);
}

TEST_CASE("smearing and the heat-bath keep the fixed links, and over-relaxation keeps the action",
          "[gauge][gpu]") {
  const std::string boundary = GENERATE(from_range(time_boundaries));
  Lattice lattice({4, 4, 4, 4}, lattice_with(boundary + " backend=" + backend_names().front()));
  GaugeField gauge = bounded_formula_links(lattice);
  // With alpha = 1, a fixed link would be the projection of a zero matrix.
  for (const Smearing& smearing :
       {Smearing{Smearing::Kind::stout, 2, 0.1}, {Smearing::Kind::ape, 2, 1}, {Smearing::Kind::ape, 2, 1, 3}}) {
    GaugeField smeared(lattice);
    smear(smeared, gauge, smearing);
    CHECK(boundary_defect(smeared.links()) == 0);
    CHECK(distance(plain_numbers(smeared.links()), plain_numbers(gauge.links())) > 0.1);
  }

  // With rectangles the action is not linear in a link next to a Schroedinger-functional boundary.
  const GaugeAction action{2.5, lattice.time_boundary().ends_open() ? GaugeAction::iwasaki : 0, 1.2, 0.8};
  heat_bath_update(gauge, {action, 1, 0, 5}, 0);
  CHECK(boundary_defect(gauge.links()) == 0);
  const Array before = plain_numbers(gauge.links());
  const double value = action.value(gauge.links());
  gauge.evolve([&](MatrixSpan links) { overrelax(links, action); });
  CHECK(std::abs(action.value(gauge.links()) / value - 1) < 1e-13);
  CHECK(distance(plain_numbers(gauge.links()), before) > 0.1);
}

TEST_CASE("an openQCD array is refused by a lattice that has another boundary than its own", "[gauge]") {
  constexpr Coord dims{4, 4, 4, 6};
  const auto lattice_of = [&](const std::string& options) { return serial_lattice(dims, options); };
  const auto layout_on = [](ql_lattice* lattice, const char* options = "link_sites=odd") {
    return make(ql_layout_create, ql_layout_destroy, lattice, options);
  };
  std::vector<std::string> boundaries{time_boundaries.begin(), time_boundaries.end()};
  boundaries.emplace_back("time_boundary=periodic");
  for (const std::string& own : boundaries) {
    const auto source = lattice_of(own);
    const auto gauge = make(ql_gauge_create, ql_gauge_destroy, source.get(), "");
    ok(ql_gauge_heatbath(gauge.get(), "beta=6 updates=10"));
    Array array = unit_links(dims);
    ok(ql_gauge_export(gauge.get(), layout_on(source.get()).get(), array.data()));
    const auto import_into = [&](const std::string& options, const char* layout = "link_sites=odd") {
      const auto lattice = lattice_of(options);
      const auto target = make(ql_gauge_create, ql_gauge_destroy, lattice.get(), "");
      // An application's first links may show no boundary.
      ok(ql_gauge_import(target.get(), nullptr, unit_links(dims).data()));
      ok(ql_gauge_import(target.get(), layout_on(lattice.get(), layout).get(), array.data()));
    };
    for (const std::string& other : boundaries) {
      CAPTURE(own, other);
      if (other == own || own == boundaries.back()) {
        CHECK_NOTHROW(import_into(other));
      } else {
        REQUIRE_ERROR(QL_UNSUPPORTED, "give it " + own.substr(0, own.find(" phi_end")), import_into(other));
      }
    }
    if (own != time_boundaries[1]) continue;
    REQUIRE_ERROR(QL_MISMATCH, "they have phi=0.7,-0.2", import_into("time_boundary=sf"));
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, "link_spread", import_into(own, "link_sites=odd link_spread=0.5,0,0,0"));
  }
}

TEST_CASE("a classical background field is refused by a lattice with other angles", "[gauge]") {
  constexpr Coord dims{2, 2, 2, 4};
  const Array background =
      Host(serial_lattice(dims, "time_boundary=sf phi=0.3,-0.7"), dims, unit_links(dims), "action=wilson")
          .links();
  CHECK_NOTHROW(Host(serial_lattice(dims, "time_boundary=sf phi=0.3,-0.7"), dims, background, "action=wilson"));
  REQUIRE_ERROR(QL_MISMATCH, "they have phi=0.3,-0.7",
                Host(serial_lattice(dims, "time_boundary=sf"), dims, background, "action=wilson"));
}

TEST_CASE("an openQCD array of a classical background field is refused by a periodic lattice", "[gauge]") {
  constexpr Coord dims{2, 2, 2, 8};
  const auto import_into = [&](const std::string& options, double start, double end) {
    Array links = unit_links(dims);
    for (std::int64_t site = 0; site < volume(dims); ++site) {
      const double angle = (start + (end - start) * lexical_coord(site, dims)[time_axis] / dims[time_axis]) / 2;
      for (int mu = 0; mu < time_axis; ++mu) {
        links[(site * axes + mu) * abi::matrix_size] = std::polar(1.0, angle);
        links[(site * axes + mu) * abi::matrix_size + abi::colours + 1] = std::polar(1.0, -angle);
      }
    }
    const Host plain(serial_lattice(dims, ""), dims, links, "action=wilson");
    const auto layout_on = [](ql_lattice* lattice) {
      return make(ql_layout_create, ql_layout_destroy, lattice, "link_sites=odd");
    };
    ok(ql_gauge_export(plain.gauge.get(), layout_on(plain.lattice.get()).get(), links.data()));
    const auto lattice = serial_lattice(dims, options);
    ok(ql_gauge_import(make(ql_gauge_create, ql_gauge_destroy, lattice.get(), "").get(),
                       layout_on(lattice.get()).get(), links.data()));
  };
  REQUIRE_ERROR(QL_UNSUPPORTED, "time_boundary=sf phi=0.3,-0.3", import_into("", 0.3, 0.4));
  REQUIRE_ERROR(QL_UNSUPPORTED, "time_boundary=sf", import_into("", 0, 0.4));
  CHECK_NOTHROW(import_into("time_boundary=sf phi=0.3,-0.3 phi_end=0.4,-0.4", 0.3, 0.4));
  // An electric field that closes around the lattice is periodic.
  CHECK_NOTHROW(import_into("", 0.3, 0.3 + 4 * std::numbers::pi));
}

TEST_CASE("options of a boundary are refused where they would do nothing", "[gauge]") {
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "phi does nothing",
                serial_lattice({4, 4, 4, 4}, "time_boundary=open-sf phi=1,0"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "phi_end does nothing",
                serial_lattice({4, 4, 4, 4}, "time_boundary=open phi_end=1,0"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "two angles", serial_lattice({4, 4, 4, 4}, "time_boundary=sf phi=1,0,-1"));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at least 4 time slices",
                serial_lattice({4, 4, 4, 2}, "time_boundary=open"));
  const Host host({2, 2, 2, 4}, "", "action=wilson mass=1 cf=1.1");
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "cf does nothing", host.apply(QL_M, formula_spinor(2, host.dims)));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "cg does nothing",
                ok(ql_gauge_heatbath(host.gauge.get(), "beta=6 cg=1.1")));
  for (const char* action : {"mobius ls=4", "staggered", "brillouin"})
    REQUIRE_ERROR(QL_UNSUPPORTED,
                  "has no time_boundary=open, which is for the actions wilson, clover, doublet and laplacian",
                  Host({4, 4, 4, 4}, "time_boundary=open", fmt::format("action={}", action)));
}

}  // namespace boundary_test
