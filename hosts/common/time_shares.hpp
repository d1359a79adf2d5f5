// How the run's time is shared between the application and the kinds of work that an adapter does for it.
#pragma once

#include <string_view>

namespace ql::hosts {

/// The time of this object's life counts for one kind of work, apart from that of others made meanwhile.
class TimeShare {
 public:
  /// `work` must be a literal.
  explicit TimeShare(std::string_view work);
  TimeShare(const TimeShare&) = delete;
  TimeShare& operator=(const TimeShare&) = delete;
  ~TimeShare();

  /// Has the shares printed on standard error when the program ends, if QUARKLINE_PROFILE is set to anything
  /// but off or 0.
  static void report_at_exit();

 private:
  std::string_view outer_;
};

}  // namespace ql::hosts
