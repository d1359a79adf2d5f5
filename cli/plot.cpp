#include "cli/plot.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace ql::cli {
namespace {

std::string plot_script() {
  constexpr const char* name = "quarkline-plot";
  std::error_code unreadable;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", unreadable).replace_filename(name);
  return std::filesystem::exists(beside, unreadable) ? beside.string() : name;
}

/// Runs the script with `input` as its standard input. No shell sees the arguments.
void run_plot_script(std::vector<std::string> words, const std::string& input) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::tmpfile());
  if (!file || std::fputs(input.c_str(), file.get()) < 0 || std::fseek(file.get(), 0, SEEK_SET) != 0)
    fail(Status::bad_file, "the input of quarkline-plot could not be written to a temporary file");
  words.insert(words.begin(), plot_script());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(file.get()), STDIN_FILENO);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0)
    fail(Status::unsupported,
         "quarkline-plot cannot be run ({}): install it, or give the output of --json to "
         "scripts/plot_history.py",
         std::generic_category().message(cause));
  if (int status = 0; waitpid(child, &status, 0) != child || status != 0)
    fail(Status::unsupported, "quarkline-plot cannot draw {}", words.back());
}

}  // namespace

void require_drawable(Communicator& comm, const std::string& picture) {
  comm.on_first_rank([&] { run_plot_script({"--check", "--", "-", picture}, ""); });
}

void draw(Communicator& comm, const Json& result, const std::string& picture) {
  comm.on_first_rank([&] { run_plot_script({"--", "-", picture}, json_text(result)); });
}

}  // namespace ql::cli
