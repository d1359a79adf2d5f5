#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/host_run.hpp"

using namespace ql;
using namespace ql::test;

namespace convention_check_test {
namespace {

constexpr Coord dims{4, 4, 2, 6};

struct Mistake {
  const char *host, *layout, *dirac;
  /// One phrase for each cause that is named.
  std::vector<std::string> causes;
};

HostRun mistaken(const Mistake& mistake, HostCode& code) {
  code = host_code(mistake.host);
  code.layout_options += std::string(" ") + mistake.layout;
  code.operator_options += std::string(" ") + mistake.dirac;
  return {code, serial_lattice(dims), dims};
}

void require_causes(int status, const std::vector<std::string>& causes) {
  const std::string message = ql_last_error();
  CAPTURE(message);
  REQUIRE(status == QL_MISMATCH);
  CHECK(std::ranges::count(message, ';') == std::ssize(causes));
  for (const std::string& cause : causes) CHECK(message.find(cause) != std::string::npos);
}

int check_m(const HostRun& run, const Array& result, double* difference = nullptr) {
  return ql_operator_check(run.op.get(), QL_M, run.layout.get(), result.data(), run.spinors(Sites::all).data(),
                           difference);
}

}  // namespace

TEST_CASE("the convention check passes every host that is described rightly", "[api]") {
  for (const HostCode& code : host_codes()) {
    CAPTURE(code.name);
    const HostRun run(code, serial_lattice(dims), dims);
    double difference = 1;
    ok(check_m(run, run.own_m(), &difference));
    CHECK(difference < 1e-14);
  }
}

TEST_CASE("the convention check names each mistake, and no others", "[api]") {
  const std::vector<Mistake> mistakes{
      {"doi", "link_order=direction,site,row,column", "", {"transposed"}},
      {"milc", "projector=minus", "", {"projector=plus"}},
      {"chroma", "projector=plus", "", {"projector=minus"}},
      {"bqcd", "basis=degrand-rossi", "", {"basis=ukqcd"}},
      {"cps", "link_boundary=1,1,1,1", "", {"boundary sign in t"}},
      {"bqcd", "", "boundary=-1,1,1,-1", {"boundary sign in x", "boundary sign in y"}},
      {"tmlqcd", "spread=0,0,0,0", "", {"spread=0.3,0,-0.4,1"}},
      {"doi", "spread=0,0,0,1", "", {"drop spread"}},
      {"openqcd", "", "gamma5=1", {"other sign: change gamma5"}},
      {"chroma", "", "mass=0.3", {"is that of mass=0.1666666667"}},
      {"duerr", "", "kappa=0.1", {"is that of kappa=0.12"}},
      {"cps", "", "csw=0.156", {"csw=1.3,"}},
      {"duerr", "", "kappa=0.119999997", {"is that of kappa=0.12"}},
      {"cps", "", "csw=2 csw_temporal=2", {"csw=1.3 csw_temporal=1.3,"}},
      {"cps", "", "csw=0", {"csw=1.3,"}},
      {"tmlqcd", "", "mu=0.0168", {"mu=0.07,"}},
      {"tmlqcd", "", "mu=0 mu_odd=0.07", {"mu=0 mu_even=0.07 mu_odd=0.07,"}},
      {"duerr",
       "link_order=site,direction,row,column basis=dirac-pauli projector=plus",
       "boundary=1,1,1,1 kappa=0.13",
       {"transposed", "basis=duerr", "projector=minus", "boundary sign in t", "kappa=0.12"}},
      {"doi", "axis_order=x,y,z,t", "", {"none of the usual causes"}},
  };
  for (const Mistake& mistake : mistakes) {
    CAPTURE(mistake.host, mistake.layout, mistake.dirac);
    HostCode code;
    const HostRun run = mistaken(mistake, code);
    const Array psi = run.spinors(Sites::all);
    const auto ours = [&] {
      Array out(psi.size());
      ok(ql_apply(run.op.get(), QL_M, run.layout.get(), 1, out.data(), psi.data()));
      return out;
    };
    const Array before = ours();
    double difference = 0;
    require_causes(check_m(run, run.own_m(), &difference), mistake.causes);
    CHECK(std::abs(difference - distance(run.own_m(), before)) < 1e-13);
    CHECK(ours() == before);
  }
}

TEST_CASE("the convention check finds a factor, rounding and the faults of a single hop", "[api]") {
  HostCode code;
  const HostRun run = mistaken({"milc", "", "", {}}, code);
  require_causes(check_m(run, 0.5 / HostRun::kappa * run.own_m()), {"is that of mass=0.1666666667"});
  require_causes(check_m(run, -1.0 * run.own_m()), {"-0.24 times that of mass=0.1666666667"});
  const Array exact = run.own_m();
  const std::vector<std::complex<float>> rounded(exact.begin(), exact.end());
  require_causes(check_m(run, {rounded.begin(), rounded.end()}), {"rounding to floats"});
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "result is zero", ok(check_m(run, 0.0 * exact)));

  const HostRun hops = mistaken({"doi", "projector=plus", "boundary_t=1", {}}, code);
  require_causes(
      ql_operator_check(hops.op.get(), QL_HOP_EO, hops.layout.get(), (-0.12 * hops.own_hop(Sites::even)).data(),
                        hops.spinors(Sites::odd).data(), nullptr),
      {"projector=minus", "boundary sign in t", "-0.12 times ours"});
}

}  // namespace convention_check_test
