#include "comm/exact_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace ql {
namespace {

constexpr int digit_bits = 32;
constexpr std::uint64_t digit_mask = 0xffffffff;
constexpr int fraction_bits = 52;
constexpr int least_exponent = -1074;

}  // namespace

void ExactSum::add(double term) {
  const auto pattern = std::bit_cast<std::uint64_t>(term);
  const int exponent = static_cast<int>(pattern >> fraction_bits & 0x7ff);
  if (exponent == 0x7ff) {
    ++not_finite_;
    return;
  }
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << fraction_bits;
  const std::uint64_t mantissa = (pattern & (hidden_bit - 1)) | (exponent > 0 ? hidden_bit : 0);
  const int position = std::max(exponent - 1, 0);
  const int digit = position / digit_bits;
  const int shift = position % digit_bits;
  const std::uint64_t upper = mantissa >> (digit_bits - shift);
  const std::int64_t sign = std::signbit(term) ? -1 : 1;
  digits_[digit] += sign * static_cast<std::int64_t>(mantissa << shift & digit_mask);
  digits_[digit + 1] += sign * static_cast<std::int64_t>(upper & digit_mask);
  digits_[digit + 2] += sign * static_cast<std::int64_t>(upper >> digit_bits);
}

/// Leaves every digit but the last in [0, 2^32), which makes the representation unique.
void ExactSum::carry() {
  for (int k = 0; k + 1 < digit_count; ++k) {
    digits_[k + 1] += digits_[k] >> digit_bits;
    digits_[k] &= static_cast<std::int64_t>(digit_mask);
  }
}

void ExactSum::merge(const ExactSum& other) {
  ExactSum carried = other;
  carried.carry();
  carry();
  for (int k = 0; k < digit_count; ++k) digits_[k] += carried.digits_[k];
  not_finite_ += other.not_finite_;
}

double ExactSum::value() const {
  if (not_finite_ > 0) return std::nan("");
  ExactSum magnitude = *this;
  magnitude.carry();
  const bool negative = magnitude.digits_.back() < 0;
  if (negative) {
    for (std::int64_t& digit : magnitude.digits_) digit = -digit;
    magnitude.carry();
  }
  double total = 0;
  for (int k = 0; k < digit_count; ++k)
    if (magnitude.digits_[k] != 0)
      total += std::ldexp(static_cast<double>(magnitude.digits_[k]), digit_bits * k + least_exponent);
  return negative ? -total : total;
}

void ExactSum::sum_over_ranks(Communicator& comm, std::span<ExactSum> sums) {
  std::vector<std::int64_t> words;
  for (ExactSum& sum : sums) {
    sum.carry();
    words.insert(words.end(), sum.digits_.begin(), sum.digits_.end());
    words.push_back(sum.not_finite_);
  }
  comm.sum(words);
  auto word = words.begin();
  for (ExactSum& sum : sums) {
    for (std::int64_t& digit : sum.digits_) digit = *word++;
    sum.not_finite_ = *word++;
  }
}

}  // namespace ql
