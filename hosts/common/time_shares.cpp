#include "hosts/common/time_shares.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <map>
#include <utility>

namespace ql::hosts {
namespace {

using Clock = std::chrono::steady_clock;

struct Ledger {
  struct Entry {
    double seconds = 0;
    long calls = 0;
  };

  /// Closes the present stretch of time, and returns the work that it has counted for.
  std::string_view turn_to(std::string_view work) {
    const Clock::time_point now = Clock::now();
    entries[present].seconds += std::chrono::duration<double>(now - std::exchange(since, now)).count();
    return std::exchange(present, work);
  }

  ~Ledger() {
    if (!is_reported) return;
    turn_to(present);
    double total = 0;
    for (const auto& entry : entries) total += entry.second.seconds;
    fmt::print(stderr, "quarkline: {:<24}{:>10}{:>8}{:>10}\n", "work on the first rank", "seconds", "share",
               "calls");
    for (const auto& [work, entry] : entries)
      fmt::print(stderr, "quarkline: {:<24}{:>10.2f}{:>7.1f}%{:>10}\n", work, entry.seconds,
                 100 * entry.seconds / total, entry.calls > 0 ? std::to_string(entry.calls) : "");
  }

  std::map<std::string_view, Entry> entries;
  std::string_view present = "the application itself";
  Clock::time_point since = Clock::now();
  bool is_reported = false;
};

// The clock starts with the program.
Ledger ledger;

}  // namespace

TimeShare::TimeShare(std::string_view work) : outer_(ledger.turn_to(work)) { ++ledger.entries[work].calls; }

TimeShare::~TimeShare() { ledger.turn_to(outer_); }

void TimeShare::report_at_exit() {
  const char* const given = std::getenv("QUARKLINE_PROFILE");
  const std::string_view value = given != nullptr ? given : "";
  ledger.is_reported = !value.empty() && value != "off" && value != "0";
}

}  // namespace ql::hosts
