// quarkline options: the reference page of the library's options, as Markdown.
#include <fmt/format.h>

#include "cli/command.hpp"

namespace ql::cli {
namespace {

Json run_options(const Invocation& /*invocation*/) {
  Json tables;
  for (const OptionTable* table : options::all())
    for (const OptionSpec& spec : table->specs)
      tables[std::string(table->subject)].push_back({{"key", spec.key},
                                                     {"values", accepted_values(spec)},
                                                     {"default", spec.fallback},
                                                     {"help", spec.help}});
  return tables;
}

void print_options(const Json& tables) {
  fmt::print(
      "# Options\n\n"
      "This page is the output of `quarkline options`. In the C API options are `key=value` words; on the "
      "command\n"
      "line they are `--key value`. [The API page](api.md#options) has their syntax.\n");
  for (const auto& table : tables.items()) {
    fmt::print("\n## {}\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n", table.key());
    for (const Json& spec : table.value())
      fmt::print("| `{}` | {} | {} | {} |\n", spec.value("key", ""), spec.value("values", ""),
                 spec.value("default", ""), spec.value("help", ""));
  }
}

}  // namespace

Command options_command() {
  return {"options", "List the library's options", {}, {}, run_options, print_options};
}

}  // namespace ql::cli
