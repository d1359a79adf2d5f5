// The measurements of the C API, held against plain formulas that use no kernel or field of the library.
#pragma once

#include "tests/support/formulas.hpp"
#include "tests/support/host.hpp"

namespace ql::test {

/// The operator that the hosts below must have. Their links must be formula_links.
constexpr const char* measured_action = "action=wilson mass=1 boundary=-1,1,1,-1 twist=0.3,0,-0.2,0.1";

/// The covariant shift over `distance` links, with that operator's boundary. A site has `size` numbers.
Array shifted(const Coord& dims, const Array& field, int size, int direction, int distance = 1);
/// The Laplacian in space, whose forward hops have the phases of the momentum k.
Array laplacian_of(const Coord& dims, const Array& field, int size, const std::array<double, 3>& k = {},
                   int distance = 1);

// Each of these returns the largest relative error of some calls, on arrays and on resident 64-bit fields.
double shift_error(const Host& host);
double smearing_error(const Host& host);
double bilinear_error(const Host& host);
double meson_error(const Host& host);
double baryon_error(const Host& host);

}  // namespace ql::test
