// Host arrays in the plain layout, and the formulas that fill them.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "base/coord.hpp"
#include "lattice/geometry/geometry.hpp"

namespace ql::test {

using Complex = std::complex<double>;
using Array = std::vector<Complex>;

/// The k-th real is SplitMix64(seed 2^40 + k), in [-1, 1).
Array formula(std::uint64_t seed, std::int64_t size);
Array formula_spinor(std::uint64_t seed, const Coord& dims, int count = 1);
/// SU(N) matrices, by Gram-Schmidt over the rows of 2 + formula.
Array formula_matrices(std::uint64_t seed, std::int64_t count);
Array formula_links(const Coord& dims, std::uint64_t seed = 1);
Array unit_links(const Coord& dims);

Complex dot(const Array& a, const Array& b);
double length(const Array& a);
/// |a - b| / |b|, and infinite if their sizes differ or it is not a number.
double distance(const Array& a, const Array& b);
Array operator+(Array a, const Array& b);
Array operator*(Complex factor, Array a);
Array gamma5(Array spinor);
/// Field `index` of `count`.
Array column(const Array& fields, int index, int count);
Array joined(const std::vector<Array>& fields);

/// The sites of one parity, or all, that lie in a block of a whole field.
Array part_of(const Array& field, const Coord& dims, Sites sites, const Coord& origin, const Coord& extent);
Array part_of(const Array& field, const Coord& dims, Sites sites);

/// The whole field that has these numbers on one parity, and zero on the other.
Array spread_over(const Array& half, const Coord& dims, Sites sites);

/// Those usable on this machine, or the one in QUARKLINE_TEST_BACKEND.
std::vector<std::string> backend_names();
/// Those that have every family of kernels.
std::vector<std::string> cpu_backend_names();

/// The awkward shapes, then `extra` seeded random ones.
std::vector<Coord> test_shapes(int extra);

}  // namespace ql::test
