// Splits many sources into batches, which pass one after another through fields of the same size.
#pragma once

#include <algorithm>
#include <vector>

namespace ql {

struct Batch {
  int first, count;
};

/// Returns the fewest batches of at most `most` sources each. The first is the largest, and their sizes differ
/// by at most one.
inline std::vector<Batch> even_batches(int sources, int most) {
  std::vector<Batch> batches;
  for (int first = 0, left = (sources - 1) / most + 1; left > 0; first += batches.back().count, --left)
    batches.push_back({first, (sources - first - 1) / left + 1});
  return batches;
}

}  // namespace ql
