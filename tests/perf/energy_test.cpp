#include "perf/energy.hpp"

#include <thread>

#include "perf/suites.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace energy_test {
namespace {

/// Stands in for /sys/class/powercap.
class MockPowercap {
 public:
  static constexpr std::uint64_t range = 262'143'328'850;

  std::filesystem::path path() const { return folder_.beside("powercap"); }

  void add(const std::string& zone, const std::string& name, std::uint64_t microjoules) const {
    std::filesystem::create_directories(path() / zone);
    std::ofstream(path() / zone / "name") << name << '\n';
    std::ofstream(path() / zone / "max_energy_range_uj") << range << '\n';
    set(zone, microjoules);
  }
  void set(const std::string& zone, std::uint64_t microjoules) const {
    std::ofstream(path() / "next") << microjoules << '\n';
    std::filesystem::rename(path() / "next", path() / zone / "energy_uj");
  }

 private:
  TemporaryFile folder_{""};
};

}  // namespace

TEST_CASE("the energy is that of the packages and the memory, each counted once, also when a counter wraps",
          "[perf]") {
  const MockPowercap mock;
  const std::array<std::pair<const char*, const char*>, 6> zones{{{"intel-rapl:0", "package-0"},
                                                                  {"intel-rapl:1", "package-1"},
                                                                  {"intel-rapl:0:1", "dram"},
                                                                  {"intel-rapl:0:0", "core"},
                                                                  {"intel-rapl:2", "psys"},
                                                                  {"intel-rapl-mmio:0", "package-0"}}};
  for (const auto& [zone, name] : zones) mock.add(zone, name, MockPowercap::range - 2'000'000);
  EnergyCounters counters(mock.path());
  for (const auto& [zone, name] : zones) mock.set(zone, MockPowercap::range - 1'000'000);
  CHECK(counters.joules() == 3.0);
  mock.set("intel-rapl:1", 4'000'000);
  CHECK(counters.joules() == 8.0);
  std::filesystem::remove(mock.path() / "intel-rapl:0:1" / "energy_uj");
  CHECK(!counters.joules());
}

TEST_CASE("a benchmark reports energy only where counters advance", "[perf]") {
  const Lattice lattice({2, 2, 2, 2});
  const MockPowercap mock;
  const auto figures = [&](FunctionRef<void()> work) {
    return with_energy({}, with_power(
                               lattice,
                               [&] {
                                 work();
                                 return 2.0;
                               },
                               mock.path()));
  };
  CHECK(figures([] {}).empty());
  mock.add("intel-rapl:0", "package-0", 0);
  CHECK(figures([] {}).empty());

  const BenchRow row = figures([&] {
    mock.set("intel-rapl:0", 1'000'000);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  });
  REQUIRE(row.size() == 3);
  // One joule in at least 50 ms is at most 20 W.
  const double joules = std::get<double>(row[0].value);
  CHECK((joules > 0 && joules <= 2 * 20));
  CHECK(std::get<double>(row[1].value) == 2 * joules);
  CHECK(std::get<double>(row[2].value) == 4 * joules);
}

}  // namespace energy_test
