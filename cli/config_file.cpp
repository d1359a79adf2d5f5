#include "cli/config_file.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::cli {
namespace {

constexpr std::int64_t longest_config = 1 << 20;

std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool begins_value =
        i == 0 || line[i - 1] == '=' || blanks.find(line[i - 1]) != std::string_view::npos;
    if (quote == 0 && line[i] == '#') return line.substr(0, i);
    if (line[i] == quote) {
      quote = 0;
    } else if (quote == 0 && begins_value && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    }
  }
  return line;
}

void add_word(Invocation::Flags& flags, const Command& command, const std::string& flag,
              const std::string& value) {
  for (const FlagGroup& group : command.flags)
    for (const OptionSpec& spec : group.table->specs) {
      const std::string key(spec.key);
      if (std::string(group.prefix) + key != flag || std::ranges::count(group.without, key) > 0) continue;
      Options(*group.table).set(key, value);
      if (!flags[group.table].emplace(key, value).second) refuse("{} is given twice", flag);
      return;
    }
  refuse("unknown key '{}'; see quarkline {} --help", printable(flag), command.name);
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
        io::naming(fmt::format("line {}", ++number), [&] {
          for_each_word(without_comment(line), [&](const std::string& key, const std::string& value) {
            add_word(flags, command, key, value);
          });
        });
    });
  });
  for (auto& [table, values] : flags) invocation.flags[table].merge(values);
}

}  // namespace ql::cli
