// A gauge field that follows an application's array of links.
#pragma once

#include <cstddef>
#include <vector>

#include "hosts/common/ranks.hpp"

namespace ql::hosts {

/// Where an application's links lie: in `count` runs of `bytes`, which begin `stride` bytes apart.
struct LinkArray {
  const ql_layout* layout;
  void* first;
  std::size_t bytes, stride = 0;
  std::int64_t count = 1;
};

/// Applications change their links in place and do not always say so. This class therefore keeps a copy of the
/// array, and imports the links again only if the two differ. Everything here is collective.
class WatchedLinks {
 public:
  explicit WatchedLinks(const Ranks& ranks)
      : ranks_(ranks), gauge_(make(ql_gauge_create, ql_gauge_destroy, ranks.lattice(), "")) {}

  ql_gauge* gauge() const { return gauge_.get(); }
  /// Makes the gauge field hold the array's links, and returns it.
  ql_gauge* follow(const LinkArray& array);
  /// Writes the links to the array. This must follow every other change of the gauge field.
  void write_to(const LinkArray& array);

 private:
  void remember(const LinkArray& array);

  const Ranks& ranks_;
  Handle<ql_gauge> gauge_;
  const ql_layout* layout_ = nullptr;
  std::vector<std::byte> copy_;
};

}  // namespace ql::hosts
