// A back end with a planted fault must be refused at its first use.
#include "gauge/observables/flow.hpp"
#include "kernels/abi/forces.hpp"
#include "kernels/abi/mobius.hpp"
#include "operators/configured_operator.hpp"
#include "options/settings.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace {

const abi::Backend& sound() { return choose_backend("qpx"); }

/// Runs a kernel with a table in which no lane is permuted, as a miscompiled load of the permutation would
/// give.
template <class Arguments>
void with_wrong_permutation(void (*kernel)(const Arguments&, Range), Arguments& arguments,
                            abi::StencilTable& table, Range steps) {
  std::size_t count = 0;
  for (std::int64_t neighbour = 0; neighbour < steps.end * table.neighbours_per_step; ++neighbour)
    count = std::max<std::size_t>(count, table.neighbours[neighbour].permutation + 1);
  const int lanes = sound().lanes[0];
  std::vector<std::uint8_t> unpermuted(count * 2 * lanes);
  for (std::size_t i = 0; i < unpermuted.size(); ++i) unpermuted[i] = i % lanes;
  table.permuted_lanes = unpermuted.data();
  kernel(arguments, steps);
}

LatticeSettings vetted(const abi::Backend& backend) {
  LatticeSettings settings = lattice_settings(Options(options::lattice), 0);
  settings.backend = &backend;
  return settings;
}

}  // namespace

TEST_CASE("a wrong permutation in an operator's kernel is refused when that action is first used", "[arch]") {
  static abi::WilsonKernels wilson = *sound().wilson;
  static abi::MobiusKernels mobius = *sound().mobius;
  wilson.dslash[index_of(Precision::f32)] = [](const abi::WilsonDslash& given, Range steps) {
    abi::WilsonDslash dslash = given;
    with_wrong_permutation(sound().wilson->dslash[index_of(Precision::f32)], dslash, dslash.stencil.table,
                           steps);
  };
  mobius.dslash[index_of(Precision::f64)] = [](const abi::MobiusDslash& given, Range steps) {
    abi::MobiusDslash dslash = given;
    with_wrong_permutation(sound().mobius->dslash[index_of(Precision::f64)], dslash, dslash.stencil.table,
                           steps);
  };
  static abi::Backend planted = sound();
  planted.wilson = &wilson;
  planted.mobius = &mobius;

  Lattice lattice({4, 4, 4, 4}, vetted(planted));
  const auto gauge = std::make_shared<GaugeField>(lattice);
  const auto use = [&](const char* action) { ConfiguredOperator(gauge, Options(options::dirac(), action)); };
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "in 32 bits, with action=clover", use("action=wilson"));
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "in 64 bits, with action=mobius", use("action=mobius"));
  CHECK_NOTHROW(use("action=staggered"));
}

TEST_CASE("a wrong permutation in the link or force kernels is refused too", "[arch]") {
  static abi::LinkKernels links = *sound().links;
  static abi::ForceKernels forces = *sound().forces;
  links.path_sum = [](const abi::PathSum& given, Range steps) {
    abi::PathSum sum = given;
    with_wrong_permutation(sound().links->path_sum, sum, sum.table, steps);
  };
  forces.add_antihermitian = [](const abi::PathSum& given, Range steps) {
    abi::PathSum sum = given;
    with_wrong_permutation(sound().forces->add_antihermitian, sum, sum.table, steps);
  };
  static abi::Backend wrong_links = sound();
  static abi::Backend wrong_forces = sound();
  wrong_links.links = &links;
  wrong_forces.forces = &forces;

  REQUIRE_ERROR(QL_INTERNAL_ERROR, "differs from scalar", Lattice({4, 4, 4, 4}, vetted(wrong_links)));
  Lattice lattice({4, 4, 4, 4}, vetted(wrong_forces));
  GaugeField gauge(lattice);
  gauge.set_unit();
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "with forces", flow_curve(gauge.links(), {}));
}
