#include "lattice/tuning/tuning_file.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace ql {
namespace {

using enum OptionType;

constexpr int format_version = 1;
constexpr std::int64_t longest_file = 1 << 16;

constexpr OptionSpec head_specs[] = {
    {"quarkline_tuning", integer, "", ""},
    {"cpu", path, "", ""},
    {"backend", path, "", ""},
    {"local", four_integers, "", "", "", 1, max_extent},
    {"threads", integer, "", "", "", 1, 1e6},
};
constexpr OptionSpec tile_specs[] = {
    {"block_y", integer, "", "", "", 1, max_extent},
    {"block_z", integer, "", "", "", 1, max_extent},
    {"slabs", integer, "", "", "", 1, max_extent},
};
constexpr OptionSpec sweep_specs[] = {
    {"precision", integer, "", "", "64|32|16"},      {"prefetch", choice, "", "", "auto|on|off"},
    {"stream_links", choice, "", "", "auto|on|off"}, {"stream_stores", choice, "", "", "auto|on|off"},
    {"fuse", choice, "", "", "auto|on|off"},
};
constexpr OptionTable head_table{"tuning", head_specs};
constexpr OptionTable tile_table{"tuning", tile_specs};
constexpr OptionTable sweep_table{"tuning", sweep_specs};

/// Returns the CPU's name in a form that can stand between quotes on one line.
std::string cpu_name(const TuningSubject& subject) {
  std::string name = printable(trimmed(subject.cpu));
  std::erase(name, '"');
  return name.empty() ? "unknown" : name;
}

std::string read_text(const std::string& file_path) {
  const auto file = open_alone(file_path, FileAccess::read);
  if (file->size() > longest_file) refuse("it is too large to be one");
  std::string text(file->size(), ' ');
  file->read(0, std::as_writable_bytes(std::span(text)));
  return text;
}

Tuning parse(std::string_view text, const TuningSubject& subject) {
  std::vector<std::string_view> lines = lines_of(text);
  std::erase(lines, "");
  if (lines.empty() || !lowered(lines[0]).starts_with("quarkline_tuning=")) refuse("it is not a tuning file");
  // The version is checked first, because another version of the format may have other keys.
  const auto version = Options(head_table, split(lines[0], blanks)[0]).integer("quarkline_tuning");
  if (version != format_version) refuse("its format is {}, and this release reads {}", version, format_version);
  const Options head(head_table, lines[0]);
  const auto require = [](std::string_view key, const std::string& theirs, const std::string& ours) {
    if (lowered(theirs) != lowered(ours)) refuse("it is for {}={}, not {}", key, printable(theirs), ours);
  };
  require("cpu", head.text("cpu"), cpu_name(subject));
  require("backend", head.text("backend"), subject.backend);
  require("local", extents_text(head.four_integers("local")), extents_text(subject.local));
  require("threads", std::to_string(head.integer("threads")), std::to_string(subject.threads));
  if (lines.size() != 2 + all_precisions.size())
    refuse("it has {} lines, not {}", lines.size(), 2 + all_precisions.size());

  Tuning tuning;
  read_tiles(tuning, Options(tile_table, lines[1]));
  for (const Precision precision : all_precisions) {
    const Options line(sweep_table, lines[2 + index_of(precision)]);
    if (line.integer("precision") != bits(precision)) refuse("its precisions are out of order");
    tuning[precision] = sweep_tuning(line);
  }
  return tuning;
}

}  // namespace

std::string tuning_text(const TuningSubject& subject, const Tuning& tuning) {
  std::string text =
      fmt::format("quarkline_tuning={} cpu=\"{}\" backend={} local={} threads={}\n", format_version,
                  cpu_name(subject), subject.backend, extents_text(subject.local), subject.threads);
  for (const auto& knob : tile_knobs)
    text +=
        fmt::format("{}{}={}", text.ends_with('\n') ? "" : " ", knob.key, (tuning.*knob.member).value_or(1));
  for (const Precision precision : all_precisions) {
    text += fmt::format("\nprecision={}", bits(precision));
    for (const auto& knob : sweep_knobs)
      text += fmt::format(" {}={}", knob.key, switch_name(tuning[precision].*knob.member));
  }
  return text + '\n';
}

LoadedTuning load_tuning(Communicator& comm, const std::string& file_path, const TuningSubject& subject,
                         const Tuning& given) {
  comm.require_same("the option tuning", file_path);
  LoadedTuning loaded{given, {}};
  if (file_path.empty()) return loaded;
  try {
    std::string text;
    comm.on_first_rank([&] { text = read_text(file_path); });
    comm.broadcast(text, 0);
    const Tuning saved = parse(text, subject);
    const auto fill = [](auto& choice, const auto& fallback) { choice = choice ? choice : fallback; };
    for (const auto& knob : tile_knobs) fill(loaded.tuning.*knob.member, saved.*knob.member);
    for (const Precision precision : all_precisions)
      for (const auto& knob : sweep_knobs)
        fill(loaded.tuning[precision].*knob.member, saved[precision].*knob.member);
  } catch (const Error& error) {
    loaded.warning = fmt::format("the tuning file {} is ignored: {}", file_path, error.what());
  }
  return loaded;
}

}  // namespace ql
