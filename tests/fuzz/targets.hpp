// What libFuzzer feeds: each target takes any bytes, and throws on a fault that no sanitizer would see.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"

namespace ql::test {

struct FuzzTarget {
  std::string_view name;
  /// Good inputs to start from.
  std::vector<std::string> (*seeds)();
  /// Whether the library took the input.
  bool (*run)(std::string_view input);
};

extern const FuzzTarget gauge_files, spinor_files, other_files, option_words;
inline constexpr std::array fuzz_targets{&gauge_files, &spinor_files, &other_files, &option_words};

/// Whether `work` ends without an error. Throws on an error that blames the library and not the input.
bool is_taken(FunctionRef<void()> work);

/// The path of a file in memory, which holds these bytes until the next call.
const char* file_holding(std::string_view bytes);

}  // namespace ql::test
