#include <cmath>

#include "lattice/blas/fused_blas.hpp"
#include "lattice/field/random.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "options/settings.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"

using namespace ql;
using namespace ql::test;

namespace {

LatticeSettings settings(const std::string& words) {
  return lattice_settings(Options(options::lattice, words), 0);
}

}  // namespace

TEST_CASE("a sum gives the coefficients of the next kernel, on a GPU before the CPU has read it",
          "[lattice][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  constexpr Coord dims{4, 2, 2, 4};
  Lattice lattice(dims, settings("backend=" + backend));
  const Array a = joined({formula_spinor(1, dims, 2), 0.0 * formula_spinor(1, dims)});
  const Array b = formula_spinor(2, dims, 3);
  const Field x = imported(lattice, {.sources = 3}, a);
  const Field y = imported(lattice, {.sources = 3}, b);
  const Field out(lattice, x.shape());

  const Sums sums = FusedBlas().dot(x, y).dot(x, x).run();
  const Complexes numerators{{1, 2}, -3, 5};
  const Coefficients whole = sums.dividing(numerators);
  const Coefficients real = sums.dividing_by_real_part(numerators, 0.5);
  FusedBlas().set(out, {{whole, y}, {real, x}}).run();
  CHECK((whole.numbers().on_device() != nullptr) == (lattice.device() != nullptr));

  for (int i = 0; i < 2; ++i) {
    const Complex overlap = dot(column(a, i, 3), column(b, i, 3));
    const Complex first = numerators[i] / overlap;
    const Complex second = numerators[i] / (overlap + 0.5 * dot(column(a, i, 3), column(a, i, 3))).real();
    CHECK(std::abs(whole.values()[i] / first - 1.0) < 1e-12);
    CHECK(distance(column(plain_numbers(out), i, 3), first * column(b, i, 3) + second * column(a, i, 3)) <
          1e-12);
  }
  // The last source's divisors are zero.
  CHECK(length(column(plain_numbers(out), 2, 3)) == 0);
}

TEST_CASE("fused BLAS takes a coefficient and gives a sum for each source, over all s", "[lattice][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const Coord dims = GENERATE(Coord{2, 2, 2, 2}, Coord{4, 6, 2, 4});
  const Precision precision = GENERATE(from_range(all_precisions));
  const std::string reproducible = GENERATE("off", "on");
  CAPTURE(backend, extents_text(dims), bits(precision), reproducible);
  const double tolerance = std::array{1e-14, 1e-6, 5e-5}[index_of(precision)];
  Lattice lattice(dims, settings("threads=3 backend=" + backend + " reproducible=" + reproducible));
  const FieldShape shape{.precision = precision, .sources = 3, .ls = 2};
  const Array a = formula_spinor(1, dims, 6);
  const Array b = formula_spinor(2, dims, 6);
  const Field x = imported(lattice, shape, a);
  const Field y = imported(lattice, shape, b);

  const Complexes factors{{1, 2}, 0, -3};
  const Sums sums = FusedBlas().set(y, {{factors, x}, {0.5, y}}).set(x, {{2.0, y}}).dot(x, y).run();
  const Complexes mixed = FusedBlas().dot(imported(lattice, shape, a), y).run()[0];
  for (int i = 0; i < 3; ++i) {
    const Array expected = factors[i] * column(a, i, 3) + 0.5 * column(b, i, 3);
    CHECK(distance(column(plain_numbers(y), i, 3), expected) < tolerance);
    CHECK(std::abs(sums(0, i) / dot(expected, expected) - 2.0) < tolerance);
    CHECK(std::abs(mixed[i] - dot(column(a, i, 3), expected)) < tolerance * length(a) * length(expected));
  }
}

TEST_CASE("a field whose coefficient is zero is not read", "[lattice]") {
  Lattice lattice({2, 2, 2, 2});
  const Field poison = imported(lattice, {}, Array(16 * std::size_t{12}, std::nan("")));
  const Field out(lattice, {});
  CHECK(FusedBlas().set(out, {{0.0, poison}}).dot(out, out).run()(0, 0) == 0.0);
}

TEST_CASE("conversion keeps every site in its place", "[lattice][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const Coord dims = GENERATE(Coord{2, 2, 2, 2}, Coord{6, 2, 6, 2}, Coord{8, 4, 6, 4});
  CAPTURE(backend, extents_text(dims));
  Lattice lattice(dims, settings("backend=" + backend));
  const Array numbers = formula_spinor(1, dims, 2);
  const Field wide = imported(lattice, {.sources = 2}, numbers);
  const Field narrow(lattice, wide.shape().in(Precision::f32));
  copy(narrow, wide);
  CHECK(plain_numbers(narrow) == plain_numbers(imported(lattice, narrow.shape(), numbers)));
  zero(wide);
  copy(wide, narrow);
  CHECK(plain_numbers(wide) == plain_numbers(narrow));
  CHECK(column(plain_numbers(wide[Sites::odd]), 1, 2) ==
        part_of(column(plain_numbers(wide), 1, 2), dims, Sites::odd));

  const Field fixed(lattice, wide.shape().in(Precision::i16));
  copy(fixed, wide);
  CHECK(plain_numbers(fixed) == plain_numbers(imported(lattice, fixed.shape(), numbers)));
  copy(wide, fixed);
  CHECK(plain_numbers(wide) == plain_numbers(fixed));
}

TEST_CASE("random fields depend on the seed and the site alone", "[lattice]") {
  const auto noise = [](const std::string& words, std::uint64_t seed) {
    Lattice lattice({4, 6, 4, 8}, settings(words));
    const Field field(lattice, {});
    fill_gaussian(field, seed);
    return plain_numbers(field);
  };
  const Array first = noise("threads=1 backend=scalar", 5);
  CHECK(noise("threads=3 block_z=1", 5) == first);
  const auto size = static_cast<double>(first.size());
  CHECK(std::abs(dot(first, first).real() / size - 1) < 4 / std::sqrt(size));
  CHECK(std::abs(dot(first, noise("", 6))) / size < 4 / std::sqrt(size));
}
