// A sum of doubles with no rounding until the end, so that the order of its terms cannot matter.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "comm/communicator.hpp"

namespace ql {

/// A fixed-point number that spans the whole range of doubles. It can take at least 2^31 terms between merges.
class ExactSum {
 public:
  void add(double term);
  void merge(const ExactSum& other);

  /// The result is accurate to one unit in the last place. It is NaN if any term was not finite.
  double value() const;

  /// Replaces each sum by its total over all ranks, in one reduction. Collective.
  static void sum_over_ranks(Communicator& comm, std::span<ExactSum> sums);

 private:
  void carry();

  /// Digit k counts units of 2^(32 k - 1074).
  static constexpr int digit_count = 68;
  std::array<std::int64_t, digit_count> digits_{};
  std::int64_t not_finite_ = 0;
};

}  // namespace ql
