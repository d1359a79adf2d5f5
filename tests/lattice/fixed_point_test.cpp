#include <cmath>

#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/host.hpp"

using namespace ql;
using namespace ql::test;

namespace {

constexpr Coord dims{4, 6, 2, 4};

Array through_16_bits(const std::string& backend, Array numbers) {
  LatticeSettings settings;
  settings.backend = &choose_backend(backend);
  Lattice lattice(dims, settings);
  const Field field(lattice, {Precision::i16});
  import_plain(field, numbers.data());
  export_plain(field, numbers.data());
  return numbers;
}

double largest_part(const Array& numbers) {
  double largest = 0;
  for (const Complex a : numbers) largest = std::max({largest, std::abs(a.real()), std::abs(a.imag())});
  return largest;
}

}  // namespace

TEST_CASE("16 bits round to the nearest step of each site's own scale", "[lattice][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  const int sites = static_cast<int>(volume(dims));
  Array numbers = formula_spinor(1, dims);
  for (int k = 0; k < 12 * sites; ++k) numbers[k] *= k < 12 ? 0 : std::pow(10, k / 12 % 60 - 25);
  const Array errors = through_16_bits(backend, numbers) + -1.0 * numbers;

  int too_coarse = 0;
  Complex bias;
  for (int site = 1; site < sites; ++site) {
    const double step = largest_part(column(numbers, site, sites)) / 32766;
    too_coarse += largest_part(column(errors, site, sites)) <= 0.51 * step ? 0 : 1;
    bias += dot(Array(12, 1 / step), column(errors, site, sites));
  }
  CHECK(too_coarse == 0);
  CHECK(std::abs(bias) < 4 * std::sqrt(2.0 * sites));
  CHECK(column(errors, 0, sites) == Array(12));
}

TEST_CASE("16 bits keep a site that is not finite from passing for a number", "[lattice][gpu]") {
  const std::string backend = GENERATE(from_range(backend_names()));
  Array numbers = formula_spinor(1, dims);
  numbers[5].imag(GENERATE(std::nan(""), HUGE_VAL));
  const Array stored = through_16_bits(backend, numbers);
  CHECK_FALSE(std::isfinite(std::abs(stored[5])));
  CHECK(std::abs(stored[12] - numbers[12]) < 1e-4);
}
