// A Coord is four integers in the order x, y, z, t. It is a position, a displacement or the extents of a box.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ql {

constexpr int axes = 4;
constexpr int time_axis = 3;
constexpr std::string_view axis_names = "xyzt";

struct Coord : std::array<int, axes> {};

constexpr Coord operator+(const Coord& a, const Coord& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}
constexpr Coord operator-(const Coord& a) { return {-a[0], -a[1], -a[2], -a[3]}; }
constexpr Coord operator-(const Coord& a, const Coord& b) { return a + -b; }
constexpr Coord operator*(const Coord& a, const Coord& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}

constexpr Coord along(int axis, int steps = 1) {
  Coord step{};
  step[axis] = steps;
  return step;
}

/// 0 for even, 1 for odd.
constexpr int parity_of(const Coord& x) { return (x[0] + x[1] + x[2] + x[3]) & 1; }

constexpr std::int64_t volume(const Coord& box) { return std::int64_t{box[0]} * box[1] * box[2] * box[3]; }

constexpr bool inside(const Coord& x, const Coord& box) {
  for (int axis = 0; axis < axes; ++axis)
    if (x[axis] < 0 || x[axis] >= box[axis]) return false;
  return true;
}

/// Says which periodic image of the box holds x. The box itself is the image 0,0,0,0.
constexpr Coord image_of(const Coord& x, const Coord& box) {
  Coord image{};
  for (int axis = 0; axis < axes; ++axis) {
    for (int rest = x[axis]; rest < 0; rest += box[axis]) --image[axis];
    for (int rest = x[axis]; rest >= box[axis]; rest -= box[axis]) ++image[axis];
  }
  return image;
}

constexpr Coord wrapped(const Coord& x, const Coord& box) { return x - image_of(x, box) * box; }

/// The index of x among the sites of the box, with x running fastest and t slowest.
constexpr std::int64_t lexical_index(const Coord& x, const Coord& box) {
  return x[0] + box[0] * (x[1] + box[1] * (x[2] + std::int64_t{box[2]} * x[3]));
}

constexpr Coord lexical_coord(std::int64_t index, const Coord& box) {
  Coord x{};
  for (int axis = 0; axis < axes; ++axis) {
    x[axis] = static_cast<int>(index % box[axis]);
    index /= box[axis];
  }
  return x;
}

/// Formats extents as in "16x16x16x32".
inline std::string extents_text(const Coord& box) {
  return fmt::format("{}x{}x{}x{}", box[0], box[1], box[2], box[3]);
}

/// Formats coordinates as in "1,1,3,1".
inline std::string coord_text(const Coord& x) { return fmt::format("{},{},{},{}", x[0], x[1], x[2], x[3]); }

}  // namespace ql
