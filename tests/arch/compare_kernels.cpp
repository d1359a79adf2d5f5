// Holds the back end that is chosen automatically against scalar. It needs no test library, so that it can be
// cross-compiled. Its argument is the name that the back end must have.
#include <fmt/format.h>

#include "options/settings.hpp"
#include "tests/support/all_kernels.hpp"

int main(int argc, char** argv) try {
  using namespace ql;
  const abi::Backend& chosen = choose_backend("auto");
  if (argc != 2 || std::string_view(argv[1]) != chosen.name) refuse("the back end is {}", chosen.name);
  for (const auto& [dims, words] : {std::pair{Coord{2, 2, 2, 2}, "threads=1"},
                                    std::pair{Coord{4, 2, 2, 6}, "threads=2 prefetch=on stream_stores=on"},
                                    std::pair{Coord{2, 6, 2, 4}, "threads=1 partition=1,1,1,1"}}) {
    LatticeSettings settings = lattice_settings(Options(options::lattice, words), 0);
    settings.backend = &chosen;
    test::check_all_kernels(dims, settings);
    fmt::print("{} agrees with scalar on {} with {}\n", chosen.name, extents_text(dims), words);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
