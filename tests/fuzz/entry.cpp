// libFuzzer's entry points. A program's name is that of its target, and its first argument the folder of its
// corpus, which gets the seeds.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>

#include "tests/fuzz/targets.hpp"

namespace {
const ql::test::FuzzTarget* chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::span<char*> arguments(*argv, *argc);
  const std::string name = std::filesystem::path(arguments[0]).filename();
  chosen = *std::ranges::find(ql::test::fuzz_targets, name, &ql::test::FuzzTarget::name);
  if (arguments.size() < 2 || !std::filesystem::is_directory(arguments[1])) return 0;
  int number = 0;
  for (const std::string& seed : chosen->seeds())
    std::ofstream(std::filesystem::path(arguments[1]) / ("seed" + std::to_string(++number)), std::ios::binary)
        << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
