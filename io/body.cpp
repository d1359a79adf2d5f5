#include "io/body.hpp"

#include <cmath>
#include <limits>

#include "base/error.hpp"

namespace ql::io {
namespace {

/// Calls work(a number of the body's type, its byte order) in such a way that the compiler knows both, and so
/// takes their tests out of a loop.
template <class Work>
void with_number_format(const Body& body, const Work& work) {
  const auto in_order = [&](auto number) {
    if (body.byte_order == std::endian::big)
      return work(number, std::integral_constant<std::endian, std::endian::big>{});
    work(number, std::integral_constant<std::endian, std::endian::little>{});
  };
  if (body.real_bytes == 4) return in_order(0.F);
  in_order(0.0);
}

}  // namespace

void Body::decode_site(double* reals, const std::byte* site) const {
  with_number_format(*this, [&, count = site_reals]<class Number>(Number, auto order) {
    for (int k = 0; k < count; ++k) reals[k] = decode<Number>(site + sizeof(Number) * k, order);
  });
}

void Body::encode_site(std::byte* site, const double* reals) const {
  with_number_format(*this, [&, count = site_reals]<class Number>(Number, auto order) {
    for (int k = 0; k < count; ++k) {
      if (sizeof(Number) == 4 && std::abs(reals[k]) > std::numeric_limits<float>::max())
        refuse("{} does not fit in 32 bits", reals[k]);
      encode(site + sizeof(Number) * k, static_cast<Number>(reals[k]), order);
    }
  });
}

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
