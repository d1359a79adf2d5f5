#include "cli/config_file.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::cli {
namespace {

constexpr std::int64_t longest_config = 1 << 20;

std::pair<const OptionTable*, const OptionSpec*> flag_named(const Command& command, const std::string& flag) {
  for (const FlagGroup& group : command.flags)
    for (const OptionSpec& spec : group.table->specs)
      if (fmt::format("{}{}", group.prefix, spec.key) == flag &&
          std::ranges::count(group.without, spec.key) == 0)
        return {group.table, &spec};
  refuse("unknown key '{}'; see quarkline {} --help", printable(flag), command.name);
}

/// Adds the words of one line. A # begins a comment, except inside a path or a text.
void add_line(Invocation::Flags& flags, const Command& command, std::string_view line) {
  while (!line.empty() && !line.starts_with('#')) {
    OptionWord word = take_word(line);
    const auto [table, spec] = flag_named(command, word.key);
    if (const auto comment = word.value.find('#');
        comment != std::string::npos && spec->type != OptionType::path && spec->type != OptionType::text) {
      word.value.erase(comment);
      line = {};
    }
    Options(*table).set(spec->key, word.value);
    if (!flags[table].emplace(spec->key, word.value).second) refuse("{} is given twice", word.key);
  }
}

}  // namespace

void read_config(Invocation& invocation, const Command& command, const std::string& path) {
  Invocation::Flags flags;
  io::naming(path, [&] {
    invocation.comm->together([&] {
      const std::unique_ptr<ParallelFile> file = open_alone(path, FileAccess::read);
      if (file->size() > longest_config)
        io::reject("a configuration file has at most {} bytes", longest_config);
      const std::string text = io::read_bytes(*file, 0, file->size());
      int number = 0;
      for (const std::string_view line : lines_of(text))
        io::naming(fmt::format("line {}", ++number), [&] { add_line(flags, command, line); });
    });
  });
  for (auto& [table, values] : flags) invocation.flags[table].merge(values);
}

}  // namespace ql::cli
