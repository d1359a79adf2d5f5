// The tests that hold for any number of colours, and so the only ones of a build with other than three.
#include <cmath>

#include "kernels/abi/backend.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/host.hpp"
#include "tests/support/properties.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace colours_test {
namespace {

constexpr Coord dims{4, 2, 6, 4};

constexpr std::array actions{"action=wilson mass=0.1", "action=clover mass=0.1 csw=1.2 mu=0.05",
                             "action=brillouin mass=0.1 csw=1 stout_steps=1 rho=0.1",
                             "action=clover mass=0.1 csw=1 ape_steps=1 alpha=0.3"};

/// formula(3)^dagger M formula(2) for two to six colours, from an independent implementation in NumPy.
constexpr Complex probes[][actions.size()] = {
    {{150.11779491866284, 118.57865041888857},
     {143.59113299718734, 129.95049911327504},
     {81.16949304737379, 6.376304359916688},
     {140.18114610465344, 108.56202126077747}},
    {{138.77251835096837, 109.19981927184753},
     {150.73369559767306, 109.14027766289644},
     {87.65079225235743, 25.61962731115532},
     {156.79348068695532, 100.8595957822588}},
    {{109.93357575844765, 38.56178322063069},
     {133.03271329250364, 71.55656833499694},
     {59.13432633462543, 64.11125727874523},
     {109.94141791013644, 67.69575994505001}},
    {{126.53392890199048, 54.2998624882664},
     {124.75502907511017, 52.896594163619056},
     {44.63719939394506, 49.289308223530824},
     {132.20835239666584, 44.227715221399606}},
    {{1.6542185400191416, -31.892269853380284},
     {-15.821829463797723, -60.899527802307006},
     {-9.187114515366929, 23.07009502954339},
     {-16.56000198922119, -31.659868530639052}},
};

}  // namespace

TEST_CASE("every operator matches its reference value", "[colours]") {
  int colours = 0;
  ok(ql_colours(&colours));
  const std::string tuning =
      "backend=" + GENERATE(from_range(backend_names())) + GENERATE("", " partition=1,1,1,1");
  const Array in = formula_spinor(2, dims);
  for (std::size_t i = 0; i < actions.size(); ++i) {
    CAPTURE(tuning, actions[i]);
    const Host host(dims, tuning, actions[i]);
    for (const int bits : {64, 32}) {
      const Array out = host.apply_resident(QL_M, in, Sites::all, Sites::all, bits);
      CHECK(std::abs(dot(formula_spinor(3, dims), out) - probes[colours - 2][i]) <
            tolerance_of(bits) * length(out));
    }
  }
}

TEST_CASE("the domain-wall and staggered operators agree with scalar, and are gauge covariant", "[colours]") {
  constexpr Coord box{4, 2, 2, 2};
  const auto [options, blocks] = GENERATE(table<std::string, int>(
      {{"action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5 ls=2", 8}, {"action=staggered mass=0.4 c3=0.1", 1}}));
  const Array psi = formula(2, volume(box) * blocks * abi::colours);
  check_parts_against_scalar(box, options, psi);
  check_covariance(Host(box, "", options), psi);
}

TEST_CASE("every method solves every operator", "[colours]") {
  const std::string action = GENERATE(from_range(actions));
  const std::string tuning = GENERATE("fuse=on", "partition=1,0,0,1 fuse=off");
  const Host host(dims, tuning, action);
  constexpr int count = 2;
  const Array b = formula_spinor(2, dims, count);
  for (const std::string options :
       {"method=cg", "method=bicgstab batch=2", "method=block-cg", "precision=16 batch=2"}) {
    if (options.starts_with("precision") && action.starts_with("action=brillouin")) continue;
    CAPTURE(action, tuning, options);
    CHECK(distance(host.apply(QL_M, host.solve(options, b, {}, count).x, count), b) <= 1e-10);
  }
}

TEST_CASE("the heat-bath reaches the plaquette of weak coupling", "[colours]") {
  constexpr Coord cube{4, 4, 4, 4};
  const Host host(serial_lattice(cube), cube, unit_links(cube), actions[0]);
  constexpr double beta = 40 * abi::matrix_size;
  ok(ql_gauge_heatbath(host.gauge.get(), fmt::format("beta={} updates=12 overrelaxation=1", beta).c_str()));
  double plaquette = 0;
  ok(ql_gauge_plaquette(host.gauge.get(), &plaquette));
  // One field of this size scatters by at most 3%.
  CHECK(std::abs((1 - plaquette) * 4 * beta / (abi::matrix_size - 1) - 1) < 0.1);
}

TEST_CASE("gauge files say that they need three colours", "[colours]") {
  const Host host(dims, "", actions[0]);
  const TemporaryFile file("");
  const std::string outcome = error_of([&] { ok(ql_gauge_write(host.gauge.get(), file.path(), nullptr)); });
  CHECK((outcome.find("gauge files hold SU(3) links") != std::string::npos) == (abi::colours != 3));
}

TEST_CASE("forces match finite differences in any group", "[colours]") {
  Lattice lattice({2, 2, 2, 2}, lattice_with("threads=1"));
  const Smearing one_step{.steps = 1, .weight = 0.1};
  CHECK(force_error(lattice,
                    {.gauge = {2, GaugeAction::iwasaki}, .transformation = one_step, .smearing = one_step},
                    {.pair = {clover_quarks(0.05, 0.1)}}) < 1e-7);
}

}  // namespace colours_test
