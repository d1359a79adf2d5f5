// What the tests of every operator need: random tunings, gauge rotations and plane waves.
#pragma once

#include <array>
#include <string>
#include <utility>

#include "base/function_ref.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/host.hpp"

namespace ql::test {

/// Of one application in this precision.
double tolerance_of(int bits);

/// Threads, halos, blocking and cache hints, drawn from a seed. None may change a result but by rounding.
std::string random_tuning(const Coord& dims, const std::string& backend);

/// g(x) times each colour vector of psi(x).
Array rotated(const Array& g, const Array& psi);
/// g(x) U_mu(x) g(x + mu)^dagger
Array rotated_links(const Array& g, const Array& links, const Coord& dims);

/// Checks M on the formula links, and leaves the host with rotated ones.
void check_covariance(const Host& host, const Array& psi);
/// Checks gamma5-hermiticity too.
void check_symmetries(const Host& host, const Coord& dims);

/// Checks every part and its adjoint on a whole field, in every precision, with each back end and a random
/// tuning.
void check_parts_against_scalar(const Coord& dims, const std::string& options, const Array& whole);

/// Checks that the Schur operators of both parities and forms are made of the blocks of M, and that each dagger
/// is the adjoint.
void check_composition(const Coord& dims, const std::string& options, const Array& whole);

using Momentum = std::array<double, axes>;
/// scalar + i gamma . vector
struct Symbol {
  double scalar;
  std::array<double, axes> vector;
};

/// A wave whose phase grows by pi half_turns across the lattice, and a symbol times it.
std::pair<Array, Array> plane_wave(const Coord& dims, const Momentum& half_turns,
                                   FunctionRef<Symbol(const Momentum&)> symbol_at);

}  // namespace ql::test
