#include "cli/kept_results.hpp"

#include <filesystem>

#include "base/digest.hpp"
#include "io/draft_file.hpp"
#include "io/formats.hpp"

namespace ql::cli {
namespace {

/// The version must rise whenever a key comes to mean other numbers.
constexpr int kept_version = 1;
constexpr std::int64_t longest_kept_file = 1 << 24;

std::string digest_of(const Json& value) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(Digest().add(value.dump()).value()));
}

Json whole_record(Json head, const Json& result) {
  head.update({{"result", result}, {"digest", digest_of(result)}});
  return head;
}

}  // namespace

KeptResults::KeptResults(Communicator& comm, std::string folder) : comm_(comm), folder_(std::move(folder)) {
  if (folder_.empty()) return;
  comm_.on_first_rank([&] {
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    if (error) io::reject("{}: cannot be made a folder: {}", folder_, error.message());
  });
}

Json KeptResults::read(const std::string& path, const Json& head) const {
  std::string text;
  io::naming(path, [&] {
    comm_.on_first_rank([&] {
      if (std::error_code unreadable; std::filesystem::exists(path, unreadable))
        text = io::read_bytes(*open_alone(path, FileAccess::read), 0, longest_kept_file);
    });
  });
  comm_.broadcast(text, 0);
  if (text.empty()) return {};
  // A record nests only a few levels. Anything deeper is dropped, and the record then fails the comparison.
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < 8; };
  const Json record = Json::parse(text, is_shallow, false);
  if (!record.contains("result") || record != whole_record(head, record["result"]))
    io::reject(
        "{}: is damaged, or is not the result for these links and flags: remove it to measure them again",
        path);
  return record["result"];
}

Json KeptResults::find_or_measure(const Json& key, FunctionRef<Json()> measure) {
  if (folder_.empty()) return measure();
  const Json head{{"format", "quarkline-result"}, {"version", kept_version}, {"key", key}};
  const std::string path = std::filesystem::path(folder_) / (digest_of(head) + ".json");
  if (Json kept = read(path, head); !kept.is_null()) return kept;
  require_writable(comm_, path, {Overwrite::off});
  Json result = measure();
  // Another job may have measured the same links meanwhile.
  if (Json kept = read(path, head); !kept.is_null()) return kept;
  write_atomically(comm_, path, {Overwrite::off}, whole_record(head, result).dump() + '\n');
  return result;
}

}  // namespace ql::cli
