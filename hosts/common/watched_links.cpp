#include "hosts/common/watched_links.hpp"

#include <cstring>

#include "hosts/common/time_shares.hpp"

namespace ql::hosts {
namespace {

const std::byte* run_of(const LinkArray& array, std::int64_t index) {
  return static_cast<const std::byte*>(array.first) + index * array.stride;
}

}  // namespace

ql_gauge* WatchedLinks::follow(const LinkArray& array) {
  const TimeShare share("copies of links");
  bool differs = array.layout != layout_ || copy_.size() != array.count * array.bytes;
  for (std::int64_t i = 0; i < array.count && !differs; ++i)
    differs = std::memcmp(&copy_[i * array.bytes], run_of(array, i), array.bytes) != 0;
  if (ranks_.any(differs)) {
    check(ql_gauge_import(gauge(), array.layout, array.first));
    remember(array);
  }
  return gauge();
}

void WatchedLinks::write_to(const LinkArray& array) {
  const TimeShare share("copies of links");
  check(ql_gauge_export(gauge(), array.layout, array.first));
  remember(array);
}

void WatchedLinks::remember(const LinkArray& array) {
  layout_ = array.layout;
  copy_.resize(array.count * array.bytes);
  for (std::int64_t i = 0; i < array.count; ++i)
    std::memcpy(&copy_[i * array.bytes], run_of(array, i), array.bytes);
}

}  // namespace ql::hosts
