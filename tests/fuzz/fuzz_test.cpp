// The targets without libFuzzer: their seeds, a few changes of those, and what it has found.
#include <cctype>
#include <random>

#include "solvers/multigrid/setup_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

using namespace ql::test;

namespace {

void check_seeds(const FuzzTarget& target) {
  CAPTURE(target.name);
  std::mt19937 engine(1);
  int refused = 0;
  for (const std::string& seed : target.seeds()) {
    CAPTURE(seed.substr(0, 60));
    CHECK(target.run(seed));
    for (int change = 0; change < 20; ++change) {
      std::string changed = seed;
      // Headers come first.
      char& byte = changed[engine() % std::min<std::size_t>(seed.size(), 400)];
      byte = static_cast<char>(byte ^ (1 << engine() % 8));
      refused += target.run(changed) ? 0 : 1;
    }
  }
  CHECK(refused > 10);
}

}  // namespace

TEST_CASE("the readers take their seeds, and survive changes to them", "[files]") {
  check_seeds(gauge_files);
  check_seeds(spinor_files);
  check_seeds(other_files);
}

TEST_CASE("the options take their seeds, and survive changes to them", "[options]") {
  check_seeds(option_words);
}

TEST_CASE("an extreme number for any option is refused, or leads to a solve that ends", "[options]") {
  int taken = 0;
  for (const std::string& seed : option_words.seeds())
    for (std::size_t at = 1; at < seed.size(); ++at) {
      if (seed[at - 1] != '=' || std::isdigit(seed[at]) == 0) continue;
      for (const char* number : {"0", "-4", "1e-310", "1e-30", "1e30", "-1e300"}) {
        const std::string input = std::string(seed).replace(at, seed.find_first_of(", \n", at) - at, number);
        CAPTURE(input);
        taken += option_words.run(input) ? 1 : 0;
      }
    }
  CHECK(taken > 50);
}

TEST_CASE("a number in a header that no integer can hold is called corrupt", "[files]") {
  const std::string header =
      "quarkline-multigrid 1\nlattice=2x2x2x3e77\nmatrix=odd\nnumbers=12\nlinks=1\nvectors=1\n";
  ql::Lattice lattice({2, 2, 2, 2});
  REQUIRE_ERROR(QL_BAD_FILE, "the header is corrupt: lattice=2x2x2x3e77",
                ql::read_setup(file_holding(header), {"odd", 1}, lattice, {}));
}
