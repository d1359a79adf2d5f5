// Every function of the C API, with each of its allocations failing in turn.
#include <cstdlib>

#include "tests/memory/allocations.hpp"
#include "tests/support/api_calls.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

namespace {

std::vector<CallerOptions> callers() {
  const std::string mobius = "action=mobius mass=0.5 m5=1 b=1.5 c=0.5 ls=2";
  const std::string clover = "action=clover kappa=0.05 csw=1";
  const std::string loose = "tolerance=1e-2 ";
  const std::string multigrid = loose + "method=multigrid mg_vectors=2 mg_rounds=1 ";
  return {{"threads=1", clover, loose},
          {"threads=1 partition=0,0,1,1 fuse=on", clover + " stout_steps=1 rho=0.1",
           loose + "precision=16 batch=1"},
          {"threads=1 reproducible=on", clover + " mu=0.1", loose + "method=block-cg deflate=1"},
          {"threads=1", clover, multigrid},
          {"threads=1", mobius, loose, 24},
          {"threads=1", mobius, multigrid, 24},
          {"threads=1", mobius,
           multigrid + "mg_setup=rational mg_coarse=chebyshev mg_coarse_modes=1 mg_block=1,1,2,2", 24},
          {"threads=1", "action=staggered mass=2 c3=0.1", loose, 3},
          {"threads=1", "action=hisq mass=2", loose, 3},
          {"threads=1", "action=laplacian mass=2", loose, 3},
          {"threads=1", "action=brillouin mass=2 csw=1 ape_steps=1 alpha=0.5", loose}};
}

struct Trial {
  Trial(const CallerOptions& options, std::size_t index) : caller(options), call(caller.calls()[index]) {
    call.prepare();
  }

  /// Makes the call again after it has failed. A sum of forces may have been lost, but must then be refused.
  void repeat() const {
    const int status = call();
    if (call.name != "ql_force_finish" || status != QL_INVALID_ARGUMENT) return ok(status);
    call.prepare();
    ok(call());
  }

  Caller caller;
  Call call;
};

/// The indices of the calls that these handles can serve.
std::vector<std::size_t> served(const CallerOptions& options) {
  std::vector<std::size_t> indices;
  const std::size_t count = Caller(options).calls().size();
  std::string refusals;
  for (std::size_t index = 0; index < count; ++index) {
    const std::string error = error_of([&] { ok(Trial(options, index).call()); });
    if (error == "no error") {
      indices.push_back(index);
    } else {
      refusals += error + '\n';
    }
  }
  CAPTURE(options.dirac, options.solver, refusals);
  REQUIRE(indices.size() > count - 10);
  return indices;
}

}  // namespace

TEST_CASE("an allocation that fails inside a parallel region fails only its call", "[allocation]") {
  int failed = 0;
  for (CallerOptions options : callers()) {
    options.lattice += " threads=2";
    for (const std::size_t index : served(options)) {
      const Trial trial(options, index);
      CAPTURE(trial.call.name, options.dirac, options.solver);
      const int status = with_failed_allocations_in_threads(trial.call);
      if (status == QL_OK) continue;
      ++failed;
      CHECK(status == QL_OUT_OF_MEMORY);
      trial.repeat();
    }
  }
  CHECK(failed > 0);
}

TEST_CASE("a sum of forces that has lost a term gives no force", "[allocation]") {
  const Array x = formula(2, 3 * volume(Caller::dims));
  const double weight = 1;
  const auto add_to = [&](const Host& host) {
    return ql_force_add(host.op.get(), QL_M, nullptr, 1, &weight, x.data(), x.data());
  };
  const auto begun = [&] {
    Host host(Caller::dims, "threads=1", "action=hisq mass=1");
    ok(add_to(host));
    return host;
  };
  const Host clean = begun();
  const std::vector<std::int64_t> novel = novel_allocations([&] { add_to(clean); });
  Array expected = clean.links();
  ok(ql_force_finish(clean.op.get(), nullptr, expected.data(), nullptr));
  int lost = 0;
  for (const std::int64_t number : novel) {
    const Host host = begun();
    CHECK(with_failed_allocation(number, Shortage::passes, [&] { return add_to(host); }) == QL_OUT_OF_MEMORY);
    const int repeated = add_to(host);
    Array force(expected.size());
    CHECK(ql_force_finish(host.op.get(), nullptr, force.data(), nullptr) == repeated);
    if (repeated == QL_OK) CHECK(force == expected);
    if (repeated != QL_OK) ++lost;
  }
  CHECK(lost > 0);
}

TEST_CASE("a call whose allocation fails says so, and can be made again", "[allocation]") {
  const int sampled = std::getenv("QUARKLINE_TEST_ALL") != nullptr ? 1 : 13;
  int places = 0;
  for (const CallerOptions& options : callers())
    for (const std::size_t index : served(options)) {
      const Trial clean(options, index);
      CAPTURE(clean.call.name, options.lattice, options.dirac, options.solver);
      const std::vector<std::int64_t> novel = novel_allocations([&] { clean.call(); });
      const Array expected = clean.caller.state();
      for (const std::int64_t number : novel) {
        if (++places % sampled != 0) continue;
        CAPTURE(number);
        const Trial trial(options, index);
        const Shortage shortage = places % 2 == 0 ? Shortage::passes : Shortage::lasts;
        REQUIRE_ERROR(QL_OUT_OF_MEMORY, "out of memory",
                      ok(with_failed_allocation(number, shortage, trial.call)));
        trial.repeat();
        // An update that was cut short has still moved the links.
        if (trial.call.name != "ql_gauge_heatbath") CHECK(trial.caller.state() == expected);
      }
    }
  CHECK(places > 1000);
}
