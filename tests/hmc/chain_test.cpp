#include <cmath>

#include "hmc/run.hpp"
#include "measure/statistics.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace chain_test {
namespace {

constexpr Coord tiny{2, 2, 2, 2};

/// Two flavours on two levels, and the links on a third.
ActionSettings nested(const Quarks& light, const Quarks& heavy, const std::optional<Quarks>& single = {}) {
  return {.gauge = {5},
          .monomials = monomials_of(
              {.pair = {light, heavy}, .single = single, .solves = {1e-13, 1e-13}, .pair_levels = {0, 1}}),
          .gauge_level = 2};
}

Quarks hisq_quarks(double mass) {
  return Quarks(Options(options::dirac(), fmt::format("action=hisq mass={}", mass)));
}

ActionSettings exponential_with_doublet() {
  const Flavours flavours = flavours_with(
      "action=clover kappa=0.1 csw=1.9 clover_form=exponential mu_bar=0.3 epsilon_bar=0.2 | hasenbusch=1 "
      "hasenbusch_sites=odd");
  return nested(flavours.pair[0], flavours.pair[1], flavours.single);
}

double energy_error(Lattice& lattice, const ActionSettings& settings, const TrajectorySettings& trajectory) {
  Action action(lattice, settings);
  set_formula_links(action.changed_links());
  Dynamics dynamics(action, trajectory);
  TrajectoryNoise noise(1, 0);
  const double before = dynamics.refresh(noise);
  dynamics.integrate();
  return dynamics.energy() - before;
}

History history_of(Lattice& lattice, const RunSettings& settings) {
  return run_chain(lattice, settings,
                   [&] {
                     RunStart start{GaugeField(lattice), 9};
                     start.links.set_unit();
                     return start;
                   })
      .history;
}

Estimate average(const History& history, std::string_view name) {
  const std::vector<NamedEstimate> all = summarise(history, history.size() / 10);
  return std::ranges::find(all, name, &NamedEstimate::name)->estimate;
}

RunSettings hmc_run(const ActionSettings& action, const std::vector<int>& steps, int updates) {
  RunSettings run;
  run.chain.algorithm = Algorithm::hmc;
  run.chain.action = action;
  run.chain.trajectory.steps = steps;
  run.chain.thermalise = 10;
  run.updates = updates;
  return run;
}

}  // namespace

TEST_CASE("the error in the energy falls with each integrator's order, nested or not", "[hmc]") {
  const auto [integrator, order] =
      GENERATE(std::pair{Integrator::leapfrog, 2}, std::pair{Integrator::omelyan, 2},
               std::pair{Integrator::force_gradient, 4});
  CAPTURE(integrator);
  Lattice lattice(tiny, lattice_with("threads=1"));
  for (const ActionSettings& action :
       {ActionSettings{.gauge = {2, GaugeAction::iwasaki}, .transformation = {.steps = 1, .weight = 0.1}},
        nested(clover_quarks(0.1), clover_quarks(0.1, 1))}) {
    TrajectorySettings trajectory{integrator, 0.3, std::vector(action.gauge_level + 1, 1)};
    trajectory.steps[0] = 6;
    const double coarse = energy_error(lattice, action, trajectory);
    trajectory.steps[0] = 12;
    CHECK(std::abs(std::log2(coarse / energy_error(lattice, action, trajectory)) - order) < 0.1);
  }
}

TEST_CASE("trajectories reverse", "[hmc]") {
  const Integrator integrator = GENERATE(Integrator::leapfrog, Integrator::omelyan, Integrator::force_gradient);
  ActionSettings settings =
      GENERATE(nested(clover_quarks(0.1), clover_quarks(0.1, 1), clover_quarks(0.1)),
               nested(mobius_quarks(0.1), mobius_quarks(0.4), mobius_quarks(0.1)), exponential_with_doublet(),
               nested(hisq_quarks(0.1), hisq_quarks(0.4), hisq_quarks(0.2)));
  settings.transformation = settings.smearing = {.steps = 1, .weight = 0.1};
  Lattice lattice(tiny, lattice_with("threads=1"));
  Action action(lattice, settings);
  const MatrixField start(lattice, matrix_shape(axes));
  set_formula_links(start);
  copy(action.changed_links(), start);
  Dynamics dynamics(action, {integrator, 0.5, {2, 1, 1}});
  TrajectoryNoise noise(1, 0);
  const double before = dynamics.refresh(noise);
  dynamics.integrate();
  CHECK(std::abs(dynamics.energy() - before) > 1e-5);
  combine(dynamics.momenta(), 0, -1, dynamics.momenta());
  dynamics.integrate();
  CHECK(std::abs(dynamics.energy() - before) < 1e-9);
  combine(start, 1, -1, action.links());
  CHECK(std::sqrt(real_product(start, start)) < 1e-10);
}

TEST_CASE("the heat-bath, HMC and its transformed form sample the same plaquette", "[hmc]") {
  Lattice lattice(tiny, lattice_with("threads=1"));
  RunSettings local;
  local.chain.action.gauge = {4};
  local.updates = 3000;
  const Estimate expected = average(history_of(lattice, local), "plaquette");
  for (const int transformations : {0, 1}) {
    CAPTURE(transformations);
    // The steps are so long that the test for acceptance matters.
    const History history = history_of(
        lattice,
        hmc_run({.gauge = {4}, .transformation = {.steps = transformations, .weight = 0.1}}, {2}, 2000));
    const Estimate found = average(history, "plaquette");
    const Estimate weight = average(history, "exp_minus_delta_h");
    CHECK(found.error < 0.005);
    CHECK(std::abs(found.mean - expected.mean) < 3.5 * std::hypot(found.error, expected.error));
    CHECK(average(history, "accepted").mean < 0.95);
    CHECK(std::abs(weight.mean - 1) < 3.5 * weight.error);
  }
}

TEST_CASE("with quarks the mean of exp(-Delta H) is 1", "[hmc]") {
  const Quarks quarks = GENERATE(clover_quarks(0.1), mobius_quarks(0.3));
  Lattice lattice(tiny, lattice_with("threads=1"));
  const History history = history_of(
      lattice, hmc_run({.gauge = {4},
                        .monomials = monomials_of(
                            {.pair = {quarks}, .single = quarks, .solves = {1e-6, 1e-4}, .pair_levels = {0}})},
                       {3}, 200));
  const Estimate weight = average(history, "exp_minus_delta_h");
  CHECK(weight.error < 0.07);
  CHECK(std::abs(weight.mean - 1) < 3.5 * weight.error);
}

TEST_CASE("a rational approximation that the spectrum has left is widened for the next attempt", "[hmc]") {
  Lattice lattice(tiny, lattice_with("threads=1"));
  // On periodic unit links this quark is almost massless, and on random ones it is heavy.
  const Quarks quarks(Options(options::dirac(), "action=wilson mass=0.01 boundary=1,1,1,1"));
  Action action(lattice, {.gauge = {5}, .monomials = monomials_of({.single = quarks})});
  GaugeField rough(lattice);
  GaugeField unit(lattice);
  rough.set_random(1);
  unit.set_unit();
  const auto leaves_its_range = [&] {
    TrajectoryNoise noise(1, 0);
    copy(action.changed_links(), rough.links());
    action.refresh(noise);
    copy(action.changed_links(), unit.links());
    action.value();
    return action.is_outrun();
  };
  CHECK(leaves_its_range());
  CHECK_FALSE(leaves_its_range());
  CHECK(leaves_its_range());
}

TEST_CASE("a checkpoint that is damaged or of another run is refused, and left as it is", "[hmc]") {
  Lattice lattice(tiny, lattice_with("threads=1"));
  const TemporaryFile file("");
  RunSettings run = hmc_run({.gauge = {5}}, {4}, 2);
  run.identity = {"beta=5", "seed=9"};
  run.files.checkpoint = file.path();
  const History history = history_of(lattice, run);
  CHECK(read_checkpoint(file.path(), run.identity, lattice).history.csv() == history.csv());
  const std::string whole = contents_of(file.path());

  REQUIRE_ERROR(QL_MISMATCH, "with beta=5 where this one has beta=6",
                read_checkpoint(file.path(), {"beta=6", "seed=9"}, lattice));
  REQUIRE_ERROR(QL_MISMATCH, "with seed=9 where this one has the default",
                read_checkpoint(file.path(), {"beta=5"}, lattice));
  Lattice other({2, 2, 2, 4});
  REQUIRE_ERROR(QL_MISMATCH, "the lattice 2x2x2x2, not 2x2x2x4", history_of(other, run));
  run.updates = 1;
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "already after update 2", history_of(lattice, run));
  CHECK(contents_of(file.path()) == whole);

  const auto read = [&](const std::string& bytes) {
    read_checkpoint(TemporaryFile(bytes).path(), run.identity, lattice);
  };
  const auto with_bit_flipped = [&](std::size_t place) {
    std::string bytes = whole;
    bytes[place] ^= 2;
    return bytes;
  };
  REQUIRE_ERROR(QL_BAD_FILE, "not a checkpoint", read(with_bit_flipped(0)));
  REQUIRE_ERROR(QL_BAD_FILE, "version 3", read(std::string(whole).replace(whole.find('2'), 1, "3")));
  REQUIRE_ERROR(QL_BAD_FILE, "mismatch in the links", read(with_bit_flipped(1000)));
  REQUIRE_ERROR(QL_BAD_FILE, "mismatch in the history", read(with_bit_flipped(whole.size() - 5)));
  REQUIRE_ERROR(QL_BAD_FILE, "its header implies", read(whole.substr(0, whole.size() - 1)));
}

TEST_CASE("a checkpoint that is cut anywhere in an appended record gives the state before it", "[hmc]") {
  Lattice lattice(tiny, lattice_with("threads=1"));
  ChainSettings heat_bath;
  heat_bath.action.gauge = {5};
  Chain chain(lattice, heat_bath);
  GaugeField links(lattice);
  links.set_unit();
  ChainState state = chain.start(std::move(links), 3);
  const TemporaryFile file("");
  CheckpointWriter writer(file.path(), {});
  std::string before;
  std::string after;
  std::int64_t earlier_links = 0;
  while (before.empty() || !after.starts_with(before)) {
    REQUIRE(state.history.size() < 100);
    earlier_links = state.links.checksum();
    chain.advance(state);
    writer.write(state);
    before = std::exchange(after, contents_of(file.path()));
  }
  const auto read = [&](const std::string& bytes) {
    return read_checkpoint(TemporaryFile(bytes).path(), {}, lattice);
  };
  CHECK(read(after).history.csv() == state.history.csv());
  CHECK(read(after).links.checksum() == state.links.checksum());
  for (const std::string& torn :
       {after.substr(0, before.size() + 9), after.substr(0, before.size() + 2000),
        after.substr(0, after.size() - 1), std::string(after).replace(before.size() + 2000, 99, 99, 0)}) {
    CHECK(read(torn).history.size() == state.history.size() - 1);
    CHECK(read(torn).links.checksum() == earlier_links);
  }
}

TEST_CASE("the bytes that a run writes to its checkpoint grow as its length", "[hmc]") {
  const auto bytes_so_far = [] {
    std::ifstream counts("/proc/self/io");
    std::string word;
    while (counts >> word && word != "wchar:") continue;
    double bytes = 0;
    counts >> bytes;
    return bytes;
  };
  Lattice lattice(tiny, lattice_with("threads=1"));
  const auto written_for = [&](int updates) {
    const TemporaryFile file("");
    RunSettings run;
    run.chain.action.gauge = {5};
    run.updates = updates;
    run.files.checkpoint = file.path();
    const double before = bytes_so_far();
    history_of(lattice, run);
    return bytes_so_far() - before;
  };
  const double short_run = written_for(100);
  CHECK(short_run > 100 * 9216);
  CHECK(written_for(500) < 5.5 * short_run);
}

}  // namespace chain_test
