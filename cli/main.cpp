// The quarkline command parses its flags, runs a subcommand, and prints the result.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/config_file.hpp"
#include "cli/tables.hpp"
#include "comm/world.hpp"

namespace ql::cli {
namespace {

/// Prints warnings on standard error. If that is a terminal, it also shows progress there, each line replacing
/// the last.
class Console {
 public:
  void show(LogLevel level, const std::string& message) {
    if (level == LogLevel::info || (level == LogLevel::progress && isatty(STDERR_FILENO) == 0)) return;
    clear();
    showing_progress_ = level == LogLevel::progress;
    std::fprintf(stderr, showing_progress_ ? "%s" : "quarkline: warning: %s\n", message.c_str());
  }

  void report(const std::string& line) {
    clear();
    std::fprintf(stderr, "%s\n", line.c_str());
  }

  void clear() {
    if (showing_progress_) std::fputs("\r\033[K", stderr);
    showing_progress_ = false;
  }

 private:
  bool showing_progress_ = false;
};

void add_flags(CLI::App& app, const FlagGroup& group, Invocation& invocation) {
  for (const OptionSpec& spec : group.table->specs) {
    if (std::ranges::count(group.without, spec.key) > 0) continue;
    const std::string key(spec.key);
    const std::string flag = std::string(group.prefix) + key;
    std::string dashed = flag;
    std::ranges::replace(dashed, '_', '-');
    const auto keep = [&invocation, table = group.table, key, dashed](const std::string& value) {
      // If a value is missing, the parser takes the next flag as the value, and that flag would then be lost.
      if (value.starts_with("--"))
        refuse("--{} needs a value, but is followed by {}", dashed, printable(value));
      invocation.flags[table][key] = value;
    };
    if (group.table == &overwrite_flags) {
      app.add_flag_function(
          "--" + dashed, [keep](std::int64_t count) { keep(count > 0 ? "on" : "off"); },
          std::string(spec.help));
      continue;
    }
    app.add_option_function<std::string>("--" + dashed + (dashed == flag ? "" : ",--" + flag), keep,
                                         fmt::format("{} ({}{}{})", spec.help, accepted_values(spec),
                                                     spec.fallback.empty() ? "" : "; default ", spec.fallback))
        ->type_name("VALUE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->ignore_case()
        ->group(fmt::format("Options of the {}", group.table->subject));
  }
}

void add_files(CLI::App& app, const FileArgument& argument, Invocation& invocation) {
  const auto keep = [&invocation](const std::string& path) { invocation.files.push_back(path); };
  if (argument.repeats)
    app.add_option(argument.name, invocation.files, argument.help)->required();
  else
    app.add_option_function<std::string>(argument.name, keep, argument.help)->required();
}

/// Returns the arguments in reverse order, as the parser takes them. --overwrite needs no value, but may be
/// followed by on or off like the other switches.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> words;
  for (const std::string word : std::span(argv, argc).subspan(1))
    if (!words.empty() && words.back() == "--overwrite" && (word == "on" || word == "off")) {
      words.back() += "=" + word;
    } else {
      words.push_back(word);
    }
  std::ranges::reverse(words);
  return words;
}

void run(int argc, char** argv, const World& world, Console& console) {
  world.check_launch();
  const bool speaks = world.comm()->rank() == 0;
  Invocation invocation;
  invocation.comm = world.comm();
  if (speaks) {
    invocation.log = Log([&](LogLevel level, const std::string& message) { console.show(level, message); });
    invocation.report = [&](const std::string& line) { console.report(line); };
  }

  const std::vector commands{info_command(),     inspect_command(), convert_command(),  solve_command(),
                             generate_command(), measure_command(), spectrum_command(), bench_command(),
                             tune_command(),     options_command()};
  CLI::App app("Lattice QCD Dirac kernels and solvers", "quarkline");
  app.set_version_flag("--version", ql_version());
  app.require_subcommand(0, 1);
  bool json = false;
  bool csv = false;

  const std::string json_help = "Print one JSON object";
  app.add_flag("--json", json, json_help);
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(std::string(command.name), std::string(command.summary));
    sub.add_flag("--json", json, json_help);
    if (command.has_rows) sub.add_flag("--csv", csv, "Print comma-separated values")->excludes("--json");
    if (command.takes_config)
      sub.add_option("--config", invocation.config,
                     "A file of key=value words, for the flags that are not given here")
          ->type_name("FILE");
    for (const FileArgument& file : command.files) add_files(sub, file, invocation);
    for (const FlagGroup& group : command.flags) add_flags(sub, group, invocation);
  }
  try {
    app.parse(arguments_of(argc, argv));
  } catch (const CLI::Success& help) {
    if (speaks) app.exit(help);
    return;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    refuse("{}; see quarkline {}--help", error.what(), chosen.empty() ? "" : chosen[0]->get_name() + " ");
  }

  const auto command =
      std::ranges::find_if(commands, [&](const Command& c) { return app.got_subcommand(std::string(c.name)); });
  if (command == commands.end())
    refuse(
        "a command is needed: info, inspect, convert, solve, generate, measure, spectrum, bench, tune or "
        "options; see "
        "quarkline --help");
  if (command->takes_config && app.get_subcommands()[0]->count("--config") > 0)
    read_config(invocation, *command, invocation.config);
  // Every value is checked before any work begins.
  world.comm()->together([&] {
    for (const FlagGroup& group : command->flags) invocation.options(*group.table);
  });
  const Json result = command->run(invocation);
  console.clear();
  if (!speaks) return;
  if (json) {
    fmt::print("{}\n", json_text(result));
  } else if (csv) {
    print_csv(result["results"]);
  } else {
    command->print(result);
  }
  if (std::fflush(stdout) != 0) fail(Status::bad_file, "the output could not be written");
}

}  // namespace
}  // namespace ql::cli

int main(int argc, char** argv) {
  const ql::World world;
  ql::cli::Console console;
  try {
    ql::cli::run(argc, argv, world, console);
    return 0;
  } catch (...) {
    const ql::Error error = ql::as_error(std::current_exception());
    world.comm()->release_others(error.status());
    console.clear();
    if (world.comm()->rank() == 0) std::fprintf(stderr, "quarkline: %s\n", error.what());
    return static_cast<int>(error.status());
  }
}
