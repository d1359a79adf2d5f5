// The Laplacian and its modes on each time slice.
#include <Eigen/Eigenvalues>
#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/measurements.hpp"

using namespace ql;
using namespace ql::test;

namespace slice_modes_test {
namespace {

const std::string laplacian = std::string(measured_action) + " action=laplacian mass=0";

struct Modes {
  Modes(const Host& host, int count)
      : values(std::size_t{1} * count * host.dims[3]), vectors(3 * volume(host.dims) * count) {
    ok(ql_eigensolve(host.solver("tolerance=1e-11").get(), nullptr, count, values.data(), vectors.data()));
  }

  std::vector<double> values;
  Array vectors;
};

}  // namespace

TEST_CASE("the Laplacian's modes are orthonormal, and the lowest, on each slice", "[solvers][gpu]") {
  constexpr Coord dims{4, 2, 2, 4};
  constexpr int size = 48;
  constexpr int count = 5;
  // One column of the formula serves all slices.
  std::vector matrices(dims[3], Eigen::MatrixXcd(size, size));
  for (int k = 0; k < size; ++k) {
    Array unit(std::size_t{size} * dims[3]);
    for (int t = 0; t < dims[3]; ++t) unit[t * size + k] = -1;
    const Array result = laplacian_of(dims, unit, 3);
    for (int t = 0; t < dims[3]; ++t)
      matrices[t].col(k) = Eigen::VectorXcd::Map(&result[std::size_t{size} * t], size);
  }
  for (const std::string& backend : backend_names()) {
    const Modes modes(Host(dims, "threads=2 backend=" + backend, laplacian), count);
    for (int t = 0; t < dims[3]; ++t) {
      CAPTURE(backend, t);
      Eigen::MatrixXcd v(size, count);
      Eigen::VectorXd values(count);
      for (int i = 0; i < count; ++i) {
        v.col(i) = Eigen::VectorXcd::Map(&modes.vectors[std::size_t{size} * (i * dims[3] + t)], size);
        values[i] = modes.values[i * dims[3] + t];
      }
      CHECK((values - Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(matrices[t]).eigenvalues().head(count))
                .norm() < 1e-12);
      CHECK((matrices[t] * v - v * values.asDiagonal()).colwise().norm().maxCoeff() < 12e-11);
      CHECK((v.adjoint() * v - Eigen::MatrixXcd::Identity(count, count)).norm() < 1e-13);
    }
  }
}

TEST_CASE("the free Laplacian's modes are found though their multiplet fills the subspace", "[solvers]") {
  constexpr Coord dims{6, 6, 6, 4};
  const Host host(serial_lattice(dims, "time_boundary=open"), dims, unit_links(dims), "action=laplacian");
  const Modes modes(host, 4);
  for (int i = 0; i < 4; ++i)
    for (int t = 0; t < 4; ++t) {
      const bool is_inner = t == 1 || t == 2;
      const double expected = i == 3 && is_inner ? 2 - 2 * std::cos(std::numbers::pi / 3) : 0;
      CHECK(std::abs(modes.values[4 * i + t] - expected) < 1e-12);
      CHECK(std::abs(length(column(modes.vectors, 4 * i + t, 16)) - (is_inner ? 1 : 0)) < 1e-13);
    }
}

TEST_CASE("modes are found within degenerate and nearly degenerate multiplets, whatever the mass",
          "[solvers]") {
  constexpr Coord dims{4, 4, 4, 2};
  const auto [noise, mass, count] =
      GENERATE(std::tuple{0.0, 0, 23}, std::tuple{1e-3, 0, 4}, std::tuple{1e-3, 1000, 4});
  const Array links = unit_links(dims) + noise * formula(1, 36 * volume(dims));
  const Modes modes(Host(serial_lattice(dims), dims, links, fmt::format("action=laplacian mass={}", mass)),
                    count);
  // The free levels are 0, 2 and 4, with 3, 18 and 45 modes.
  for (int i = 0; i < count; ++i)
    CHECK(std::abs(modes.values[std::size_t{2} * i] - mass - (i < 3 ? 0 : i < 21 ? 2 : 4)) < 1e-12 + 5 * noise);
}

TEST_CASE("the Laplacian is an operator like any other, and says when its modes cannot be found", "[solvers]") {
  constexpr Coord dims{4, 2, 2, 2};
  const Host host(dims, "", laplacian + " mass=0.5");
  const Array b = formula(2, 3 * volume(dims));
  const Array x = host.solve("", b).x;
  CHECK(distance(0.5 * x + -1.0 * laplacian_of(dims, x, 3), b) < 1e-10);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "at most half", Modes(host, 25));
  std::array<double, 2> values{};
  REQUIRE_ERROR(QL_NOT_CONVERGED, "max_iterations",
                ok(ql_eigensolve(host.solver("max_iterations=1").get(), nullptr, 1, values.data(), nullptr)));
}

}  // namespace slice_modes_test
