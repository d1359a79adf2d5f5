#include "solvers/krylov/chebyshev.hpp"

#include <algorithm>
#include <cmath>

namespace ql {

void chebyshev_inverse(LinearMap matrix, Interval interval, int terms, FieldSpan u, FieldSpan r,
                       Residual residual, Workspace& workspace) {
  const auto d = workspace.borrow(r.shape());
  const auto w = workspace.borrow(r.shape());
  const double centre = (interval.high + interval.low) / 2;
  const double radius = (interval.high - interval.low) / 2;
  double rho = radius / centre;
  // The updates that end a step are deferred, and fused into the first sweep of the next.
  FusedBlas step;
  step.set(d, {{1 / centre, r}}).set(u, {{1 / centre, r}});
  for (int term = 1; term < terms; ++term) {
    matrix(w, d, {.before = step});
    const double next = 1 / (2 * centre / radius - rho);
    step.clear()
        .set(r, {{1.0, r}, {-1.0, w}})
        .set(d, {{next * rho, d}, {2 * next / radius, r}})
        .set(u, {{1.0, u}, {1.0, d}});
    rho = next;
  }
  if (residual == Residual::kept) {
    matrix(w, d, {step, FusedBlas().set(r, {{1.0, r}, {-1.0, w}})});
  } else {
    step.run();
  }
}

void chebyshev_filter(LinearMap matrix, Interval interval, int degree, FieldSpan v, Workspace& workspace) {
  const auto other = workspace.borrow(v.shape());
  const auto w = workspace.borrow(v.shape());
  const double width = interval.high - interval.low;
  const double centre = (interval.high + interval.low) / width;
  FieldSpan latest = v;
  FieldSpan older = other;
  for (int k = 0; k < degree; ++k) {
    v.lattice().allow_interrupt();
    const double twice = k == 0 ? 1 : 2;
    matrix(w, latest,
           {.then = FusedBlas().set(older,
                                    {{twice * centre, latest}, {-2 * twice / width, w}, {1 - twice, older}})});
    std::swap(latest, older);
  }
  copy(v, latest);
}

double chebyshev_value(Interval interval, int degree, double at) {
  const double y = (interval.high + interval.low - 2 * at) / (interval.high - interval.low);
  return degree == 1 ? y : std::cosh(degree * std::acosh(std::max(y, 1.0)));
}

int chebyshev_degree(Interval interval, double gain) {
  const double growth = std::acosh((interval.high + interval.low) / (interval.high - interval.low));
  return static_cast<int>(std::ceil(gain / growth));
}

}  // namespace ql
