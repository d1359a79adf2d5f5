// The targets without libFuzzer: their seeds, a few changes of those, and what it has found.
#include <random>

#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

using namespace ql::test;

TEST_CASE("every target takes its seeds, and survives changes to them", "[fuzz]") {
  std::mt19937 engine(1);
  for (const FuzzTarget* target : fuzz_targets) {
    CAPTURE(target->name);
    int refused = 0;
    for (const std::string& seed : target->seeds()) {
      CAPTURE(seed.substr(0, 60));
      CHECK(target->run(seed));
      for (int change = 0; change < 20; ++change) {
        std::string changed = seed;
        // Headers come first.
        changed[engine() % std::min<std::size_t>(seed.size(), 400)] ^= static_cast<char>(1 << engine() % 8);
        refused += target->run(changed) ? 0 : 1;
      }
    }
    CHECK(refused > 10);
  }
}
