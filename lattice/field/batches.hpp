// Many sources, taken a few at a time through fields of one size.
#pragma once

#include <algorithm>
#include <vector>

namespace ql {

struct Batch {
  int first, count;
};

/// As few as can hold at most `most` sources each. The first is the largest, and none is more than one smaller.
inline std::vector<Batch> even_batches(int sources, int most) {
  std::vector<Batch> batches;
  for (int first = 0, left = (sources - 1) / most + 1; left > 0; first += batches.back().count, --left)
    batches.push_back({first, (sources - first - 1) / left + 1});
  return batches;
}

}  // namespace ql
