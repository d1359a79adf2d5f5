#include "measure/noise.hpp"

#include <cmath>

#include "lattice/field/random.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/gpu.hpp"

using namespace ql;
using namespace ql::test;

namespace noise_test {

using enum NoiseSettings::Kind;
using Time = Dilution::Time;

namespace {

constexpr Coord dims{4, 2, 2, 6};

Array noise_in(Lattice& lattice, const FieldShape& shape, const NoiseSettings& settings, int first = 0) {
  const Field field(lattice, shape);
  // Whatever the field held before must be gone.
  const Field wide(lattice, shape.in(Precision::f64));
  fill_gaussian(wide, 1);
  copy(field, wide);
  fill_noise(field, settings, first);
  copy(wide, field);
  return plain_numbers(wide);
}

}  // namespace

TEST_CASE("each kind of noise has its own moments, and hits and seeds are independent", "[measure][noise]") {
  struct Moments {
    NoiseSettings::Kind kind;
    /// The means of z^2, z^4 and |z|^4.
    double second, fourth, modulus;
  };
  const Moments expected =
      GENERATE(Moments{z2, 1, 1, 1}, Moments{z4, 0, -1, 1}, Moments{u1, 0, 0, 1}, Moments{gaussian, 0, 0, 2});
  Lattice lattice({8, 8, 8, 8});
  const Array eta = noise_in(lattice, {}, {.kind = expected.kind, .seed = 3});
  const auto count = static_cast<double>(eta.size());
  const double error = 1 / std::sqrt(count);
  std::array<Complex, 6> sums{};
  for (std::size_t k = 0; k < eta.size(); ++k) {
    const Complex z = eta[k];
    const std::array<Complex, 6> terms{
        z, std::norm(z), z * z, z * z * z * z, std::norm(z * z), z * std::conj(eta[(k + 1) % eta.size()])};
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i] / count;
  }
  CHECK(std::abs(sums[0]) < 4 * error);
  CHECK(std::abs(sums[1] - 1.0) < 4 * error);
  CHECK(std::abs(sums[2] - expected.second) < 6 * error);
  CHECK(std::abs(sums[3] - expected.fourth) < 20 * error);
  CHECK(std::abs(sums[4] - expected.modulus) < 20 * error);
  CHECK(std::abs(sums[5]) < 4 * error);
  for (const auto& [seed, hit] : {std::pair{3U, 1U}, std::pair{4U, 0U}})
    CHECK(std::abs(dot(eta, noise_in(lattice, {}, {.kind = expected.kind, .seed = seed, .hit = hit}))) <
          4 * error * count);
}

TEST_CASE("each number of the noise lies in exactly the diluted source that its indices name",
          "[measure][noise]") {
  const int choice = GENERATE(range(0, 24));
  const bool is_open = choice % 5 == 0;
  const Dilution dilution{.time = std::array{Time::none, Time::full, Time::interlaced}[choice / 8],
                          .interlace = choice / 8 == 2 ? 3 : 0,
                          .spin = (choice & 1) != 0,
                          .colour = (choice & 2) != 0,
                          .even_odd = (choice & 4) != 0};
  const FieldShape shape{.components = dilution.spin ? 12 : 3, .ls = choice % 3 == 0 ? 2 : 1};
  CAPTURE(choice);
  Lattice lattice(dims, lattice_with(is_open ? "time_boundary=open" : ""));
  const int times = std::array{1, is_open ? 4 : 6, 3}[choice / 8];
  const int halves = dilution.even_odd ? 2 : 1;
  const int spins = dilution.spin ? 4 : 1;
  const int colours = dilution.colour ? 3 : 1;
  const int count = times * halves * spins * colours;
  const NoiseSettings settings{.kind = gaussian, .seed = 5, .hit = 2, .dilution = dilution};
  REQUIRE(diluted_sources(lattice, shape, settings) == count);

  const Array whole = noise_in(lattice, shape, {.kind = gaussian, .seed = 5, .hit = 2});
  Array expected(count * whole.size());
  int zeros = 0;
  for (int k = 0; k < std::ssize(whole); ++k) {
    const Coord x = lexical_coord(k / (shape.ls * shape.components), dims);
    const bool on_boundary = is_open && (x[3] == 0 || x[3] == 5);
    zeros += (whole[k] == 0.0) != on_boundary ? 1 : 0;
    if (on_boundary) continue;
    const int time = (x[3] - (is_open ? 1 : 0)) % times;
    const int source =
        ((time * halves + parity_of(x) % halves) * spins + k % 12 / 3 % spins) * colours + k % 3 % colours;
    expected[source * whole.size() + k] = whole[k];
  }
  CHECK(zeros == 0);
  CHECK(noise_in(lattice, shape.with_sources(count), settings) == expected);
  CHECK(noise_in(lattice, shape, settings, count - 1) == column(expected, count - 1, count));
}

TEST_CASE("noise on one slice, one parity or in fewer bits is part of the same field", "[measure][noise]") {
  Lattice lattice(dims);
  const NoiseSettings settings{.kind = u1, .seed = 9};
  const Array whole = noise_in(lattice, {}, settings);
  for (const Sites parity : parities)
    CHECK(noise_in(lattice, {.sites = parity}, settings) == part_of(whole, dims, parity));
  CHECK(distance(noise_in(lattice, {.precision = Precision::f32}, settings), whole) < 1e-7);
  CHECK(distance(noise_in(lattice, {.precision = Precision::i16}, settings), whole) < 1e-4);

  Array slice(whole.size());
  const std::ptrdiff_t size = std::ssize(whole) / dims[3];
  std::copy_n(whole.begin() + 4 * size, size, slice.begin() + 4 * size);
  const Array spins =
      noise_in(lattice, {.sources = 4}, {.kind = u1, .seed = 9, .dilution = {.spin = true}, .slice = 4});
  CHECK(column(spins, 0, 4) + column(spins, 1, 4) + column(spins, 2, 4) + column(spins, 3, 4) == slice);

  for (const std::string& backend : cpu_backend_names()) {
    Lattice other(dims, lattice_with("threads=3 backend=" + backend));
    CHECK(noise_in(other, {}, settings) == whole);
  }
}

TEST_CASE("noise refuses what it cannot dilute, and leaves the field alone", "[measure][noise]") {
  Lattice lattice(dims, lattice_with("time_boundary=sf"));
  const auto refused = [&](const char* words, const FieldShape& shape, const NoiseSettings& settings,
                           int first = 0) {
    const Field field(lattice, shape);
    REQUIRE_ERROR(QL_INVALID_ARGUMENT, words, fill_noise(field, settings, first));
    CHECK(length(plain_numbers(field)) == 0);
  };
  refused("sources 0 to 1, but this dilution has only those from 0 to 0", {.sources = 2}, {});
  refused("sources 4 to 5", {.sources = 2}, {.dilution = {.time = Time::full}}, 4);
  refused("sources -1 to -1", {}, {}, -1);
  refused("no spin", {.components = 3}, {.dilution = {.spin = true}});
  refused("only the odd sites", {.sites = Sites::odd}, {.dilution = {.even_odd = true}});
  refused("from 1 to 5", {}, {.slice = 0});
  refused("from 1 to 5", {}, {.slice = 6});
  refused("cannot also be diluted", {}, {.dilution = {.time = Time::full}, .slice = 1});
  refused("at least 1 slice", {}, {.dilution = {.time = Time::interlaced}});
  refused("needs interlaced dilution", {}, {.dilution = {.interlace = 2}});
  refused("live on only 5", {}, {.dilution = {.time = Time::interlaced, .interlace = 6}});
}

TEST_CASE("a GPU draws the diluted noise that the CPU draws", "[gpu][needs_gpu]") {
  SKIP_UNLESS(has_gpu(), "there is no GPU");
  Lattice cpu(dims);
  Lattice gpu(dims, lattice_with(on_gpu()));
  const NoiseSettings settings{.seed = 2, .dilution = {.time = Time::full, .spin = true, .even_odd = true}};
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const FieldShape shape{.precision = precision, .sources = 3};
    CHECK(noise_in(gpu, shape, settings, 7) == noise_in(cpu, shape, settings, 7));
  }
}

}  // namespace noise_test
