// A subcommand takes its flags from option tables, returns a JSON object, and can print that object for a
// reader.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "options/settings.hpp"

namespace ql::cli {

using Json = nlohmann::ordered_json;

/// The keys of an option table that a command offers as flags.
struct FlagGroup {
  const OptionTable* table;
  /// Keys that are left out, because they mean nothing to this command.
  std::vector<std::string_view> without{};
  /// A prefix for each flag, for use where another group has the same keys.
  std::string_view prefix{};
};

/// The flag --overwrite, which sets the option of that name in the tables of output files.
extern const OptionTable overwrite_flags;
/// The flag --u0, which sets the option of that name for the quarks and for the gauge action, where they have
/// it.
extern const OptionTable tadpole_flags;

struct Invocation {
  std::shared_ptr<Communicator> comm;
  /// What was typed, by table and key.
  using Flags = std::map<const OptionTable*, std::map<std::string, std::string>>;
  Flags flags;
  /// The positional arguments.
  std::vector<std::string> files;
  /// The path given with --config, if there is one.
  std::string config;
  Log log;
  /// Shows a line of progress that stays, in a batch job's output too.
  std::function<void(const std::string&)> report = [](const std::string&) {};

  bool gives(const OptionTable& table) const { return flags.contains(&table); }
  bool gives(const OptionTable& table, const std::string& key) const {
    return gives(table) && flags.at(&table).contains(key);
  }
  Options options(const OptionTable& table) const;
  /// The path that a flag gives, or an empty string.
  std::string path(const OptionTable& table, const std::string& key) const;
  /// Collective.
  LatticeSettings lattice_settings() const;

  /// Returns the solver's settings. The check of absolute_tolerance assumes sources whose norm is at least one.
  SolverSettings solver_settings() const;

  Overwrite overwrite() const;
  /// Returns `own` together with the files that any command may read, which are the --config and --tuning
  /// files.
  std::vector<NamedPath> inputs(std::vector<NamedPath> own) const;
  /// Refuses, before any work, outputs that cannot be written, that exist without --overwrite, or that are the
  /// same file as one another or as an input. Collective.
  void check_files(std::vector<NamedPath> own_inputs, const std::vector<NamedPath>& outputs) const;
};

struct FileArgument {
  std::string name, help;
  /// Whether it stands for one or more files.
  bool repeats = false;
};

struct Command {
  std::string_view name, summary;
  std::vector<FlagGroup> flags;
  std::vector<FileArgument> files;
  /// Collective.
  Json (*run)(const Invocation&);
  void (*print)(const Json&);
  /// Whether the member `results` of the command's output is a list of rows, which --csv prints.
  bool has_rows = false;
  /// Whether the command can read its flags from a file, with --config.
  bool takes_config = false;
};

/// A result on one line. Bytes of a file's name that are not UTF-8 are replaced.
inline std::string json_text(const Json& result) {
  return result.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Command info_command();
Command inspect_command();
Command convert_command();
Command solve_command();
Command generate_command();
Command measure_command();
Command spectrum_command();
Command bench_command();
Command tune_command();
Command options_command();

}  // namespace ql::cli
