#include "operators/wilson/temporal_gauge.hpp"

#include <bit>

#include "api/handles.hpp"
#include "lattice/field/random.hpp"
#include "operators/iteration_gauge.hpp"
#include "operators/linear_operator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"

using namespace ql;
using namespace ql::test;

namespace temporal_gauge_test {
namespace {

/// Checks that g^dagger A' g is the 64-bit matrix A, where A' is A in the gauge of the iterations.
void check_matrix(const LinearOperator& matrix, int sources) {
  DiracOperator& dirac = matrix.dirac;
  Lattice& lattice = dirac.lattice();
  const Field in(lattice, dirac.shape(Precision::f64, matrix.sites(), sources));
  const Field expected(lattice, in.shape());
  const Field found(lattice, in.shape());
  fill_gaussian(in, 1);
  matrix.apply(expected, in);
  for (const Precision precision : {Precision::f32, Precision::i16}) {
    CAPTURE(bits(precision));
    const Field narrow_in(lattice, in.shape().in(precision));
    const Field narrow_out(lattice, narrow_in.shape());
    const auto error = [&] {
      copy(found, narrow_out);
      return distance(plain_numbers(found), plain_numbers(expected));
    };
    {
      const IterationGauge gauge(dirac);
      copy(narrow_in, in);
      gauge.enter(narrow_in);
      matrix.apply(narrow_out, narrow_in);
      CHECK(error() > 0.1);
      gauge.leave(narrow_out);
      CHECK(error() < tolerance_of(bits(precision)));
    }
    copy(narrow_in, in);
    matrix.apply(narrow_out, narrow_in);
    CHECK(error() < tolerance_of(bits(precision)));
  }
}

void check_operator(const Host& host, int sources = 1) {
  DiracOperator& dirac = host.op->state->ready();
  check_matrix({dirac, FullOperator{}, Dagger::yes}, sources);
  check_matrix({dirac, SchurOperator{Sites::odd}}, sources);
  check_matrix({dirac, SchurOperator{Sites::even, SchurForm::symmetric}, Dagger::yes}, sources);
}

}  // namespace

TEST_CASE("an operator in temporal gauge is the given one, rotated", "[operators]") {
  const auto [dims, sweep, action, sources] = GENERATE(table<Coord, std::string, std::string, int>({
      {{4, 4, 4, 8},
       "fuse=on threads=2",
       "action=clover kappa=0.13 csw=1.2 boundary=-1,1,-1,-1 twist=0.3,0.7,-0.2,0.1 xi0=1.3",
       1},
      {{2, 2, 2, 16}, "fuse=off prefetch=on", "action=clover kappa=0.12 csw=1.2 compression=off", 1},
      {{6, 2, 6, 6}, "partition=1,0,0,1 threads=3", "action=clover kappa=0.12 csw=1.2 mu=0.1", 3},
      {{4, 4, 4, 8}, "time_boundary=open fuse=on", "action=clover kappa=0.12 csw=1.2 cf=1.3", 1},
      {{4, 4, 4, 6}, "time_boundary=sf phi=0.3,-0.7", "action=wilson kappa=0.12", 2},
      {{4, 4, 2, 6}, "prefetch=on", "action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5 ls=4", 1},
  }));
  const std::string backend = GENERATE(from_range(backend_names()));
  CAPTURE(extents_text(dims), sweep, action, backend);
  const Host host(dims, sweep + " backend=" + backend, action);
  if (host.op->state->ready().lattice().backend().temporal_gauge != nullptr) check_operator(host, sources);
}

TEST_CASE("temporal gauge follows new links, a new mass, and the clover term's own links", "[operators]") {
  constexpr Coord dims{4, 4, 4, 4};
  const Host host(dims, "", "action=clover kappa=0.12 csw=1.2");
  check_operator(host);
  ok(ql_operator_set(host.op.get(), "kappa", 0.1));
  check_operator(host);
  host.set_links("clover", formula_links(dims));
  check_operator(host);
  host.gauge->gauge->set_random(2);
  check_operator(host);
}

TEST_CASE("in temporal gauge only the links in t that close the lattice differ from one", "[operators]") {
  constexpr Coord dims{8, 8, 2, 16};
  const Host host(dims, "", "action=wilson kappa=0.1");
  StencilLinks given(host.gauge->gauge, Compression::where_exact);
  TemporalGauge temporal(given);
  REQUIRE(temporal.is_offered());
  const std::int64_t vectors = temporal.links(Precision::i16).vectors();
  std::int64_t units = 0;
  for (std::int64_t vector = 0; vector < vectors; ++vector)
    units += std::popcount(temporal.unit_links(Precision::i16)[vector]);
  CHECK(units == 2 * vectors * (dims[time_axis] - 1) / dims[time_axis]);
}

}  // namespace temporal_gauge_test
