#include "kernels/abi/matrices.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/support/catch.hpp"

using namespace ql;
using namespace ql::test;

TEST_CASE("every back end multiplies matrices of any size, lane by lane", "[arch][gpu]") {
  constexpr Coord box{4, 2, 2, 2};
  LatticeSettings settings;
  settings.backend = &choose_backend(GENERATE(from_range(backend_names())));
  Lattice lattice(box, settings);
  constexpr int rows = 6;
  constexpr int inner = 9;
  constexpr int columns = 5;
  const Array left = formula(1, volume(box) * rows * inner);
  const Array right = formula(2, volume(box) * inner * columns);
  Array expected(volume(box) * rows * columns);
  for (std::size_t i = 0; i < expected.size(); ++i)
    for (std::size_t k = 0; k < inner; ++k)
      expected[i] +=
          left[i / columns * inner + k] * right[(i / columns / rows * inner + k) * columns + i % columns];

  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const auto matrices = [&](int entries) {
      return Field(lattice, {.precision = precision, .components = entries});
    };
    const std::array fields{matrices(rows * columns), matrices(rows * inner), matrices(inner * columns)};
    import_plain(fields[1], left.data());
    import_plain(fields[2], right.data());
    lattice.backend().matrices->multiply[index_of(precision)](
        {fields[0].data(), fields[1].data(), fields[2].data(), rows, columns, inner},
        {0, fields[0].tiling().vectors(Sites::all)});
    Array product(expected.size());
    export_plain(fields[0], product.data());
    CHECK(distance(product, expected) < (precision == Precision::f64 ? 1e-15 : 1e-6));
  }
}
