// Chebyshev polynomials of a Hermitian positive matrix H. They need no reductions.
#pragma once

#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// Of the spectrum. No eigenvalue may lie above it.
struct Interval {
  double low, high;
};

/// Whether an approximate solve leaves the residual of its solution in place of the source.
enum class Residual { dropped, kept };

/// u = p(H) r, where p has this many terms and is nearest to 1 / H on the interval. p is positive from zero to
/// the top. Overwrites r. Costs terms - 1 applications, and one more to keep the residual.
void chebyshev_inverse(LinearMap matrix, Interval interval, int terms, FieldSpan u, FieldSpan r,
                       Residual residual, Workspace& workspace);

/// v = T(H) v, where T is at most 1 on the interval and grows as fast as its degree allows below it.
void chebyshev_filter(LinearMap matrix, Interval interval, int degree, FieldSpan v, Workspace& workspace);

/// That T at a value below the interval, or anywhere if it is a straight line.
double chebyshev_value(Interval interval, int degree, double at);

/// The degree at which that filter is about exp(gain) / 2 at zero.
int chebyshev_degree(Interval interval, double gain);

}  // namespace ql
