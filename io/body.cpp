#include "io/body.hpp"

namespace ql::io {

std::int64_t Body::position(const Coord& x) const {
  return LexicalOrder(dims, axis_order).index(x) / (sites == Sites::all ? 1 : 2);
}

Coord Body::site(std::int64_t position) const {
  const LexicalOrder order(dims, axis_order);
  if (sites == Sites::all) return order.site(position);
  return order.site(2 * position + (holds(order.site(2 * position)) ? 0 : 1));
}

void for_each_run(const Body& body, const Geometry& geometry, FunctionRef<void(Range)> visit) {
  const LexicalOrder local(geometry.local, body.axis_order);
  Range run{0, 0};
  for (std::int64_t index = 0; index < volume(geometry.local); ++index) {
    const Coord x = geometry.origin + local.site(index);
    if (!body.holds(x)) continue;
    const std::int64_t position = body.position(x);
    if (position != run.end || run.end - run.begin == longest_run) {
      if (run.begin < run.end) visit(run);
      run.begin = position;
    }
    run.end = position + 1;
  }
  visit(run);
}

}  // namespace ql::io
