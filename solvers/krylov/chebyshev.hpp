// Chebyshev polynomials of a Hermitian positive matrix H. They need no reductions.
#pragma once

#include "solvers/krylov/linear_map.hpp"

namespace ql {

/// An interval of the spectrum of H. No eigenvalue may lie above `high`.
struct Interval {
  double low, high;
};

/// Whether an approximate solve leaves the residual of its solution in place of the source.
enum class Residual { dropped, kept };

/// Sets u = p(H) r, where p is the polynomial with this many terms that best approximates 1 / H on the
/// interval. p is positive from zero to the top of the interval. Overwrites r. It applies H terms - 1 times,
/// and once more if the residual is kept.
void chebyshev_inverse(LinearMap matrix, Interval interval, int terms, FieldSpan u, FieldSpan r,
                       Residual residual, Workspace& workspace);

/// Sets v = T(H) v. The polynomial T has modulus at most 1 on the interval, and below the interval it grows as
/// fast as its degree allows.
void chebyshev_filter(LinearMap matrix, Interval interval, int degree, FieldSpan v, Workspace& workspace);

/// The value of the filter polynomial T at a point below the interval. With degree 1 the point may lie
/// anywhere.
double chebyshev_value(Interval interval, int degree, double at);

/// The degree for which the filter polynomial T is about exp(gain) / 2 at zero.
int chebyshev_degree(Interval interval, double gain);

}  // namespace ql
